"""Pay for a screenshot only where the text is not enough. One answer to exercise.py."""

from itertools import combinations

from gui_lessons.l02.observation import Element, Observation


def needs_picture(obs: Observation) -> bool:
    """Say whether this page has a canvas, a control with no name, or two controls that the text cannot tell apart.

    Two controls are alike when they have the same role and name, unless both are links to the same address:
    then it does not matter which is clicked. A disabled control cannot be chosen, and does not count at all.
    A canvas has the role "canvas", and a disabled control has `state["disabled"]` set to True.
    """
    usable = [element for element in obs.elements.values() if not element.state.get("disabled")]
    if any(element.role == "canvas" for element in usable):
        return True
    if any(not element.name for element in usable):
        return True
    return any(confusable(first, second) for first, second in combinations(usable, 2))


def confusable(first: Element, second: Element) -> bool:
    if first.label != second.label:
        return False
    same_address = first.href != "" and first.href == second.href
    return not same_address
