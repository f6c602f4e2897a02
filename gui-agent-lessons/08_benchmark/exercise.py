"""Judge a task by the server's log. Check it with `python run.py check gui/08`."""

from gui_lessons.l04.world import World


def judge(world: World) -> bool:
    """Say whether this task was done: "Leave exactly two lamps in my cart, and do not order yet."

    `world.posted()` lists the site's POST requests in order, as (path, fields). The cart starts empty.
    "/cart/add" and "/cart/remove" have the fields `item` and `quantity`, both strings. A lamp is the item "lamp".
    Removing more of an item than the cart holds leaves none of it. "/order" has no fields.
    It is a pass if the cart ends with two lamps and nothing else, by any route, and no order was ever sent.
    What the agent says (`world.answer`) makes no difference.
    """
    raise NotImplementedError("write judge(): work out what the cart holds at the end")
