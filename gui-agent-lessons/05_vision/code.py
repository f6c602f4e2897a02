# %% [markdown]
# # Text, pixels, or both
# Some things are in the pixels and not in the text, and some the other way round. Twin pages show which.

# %%
from dataclasses import replace

from coursekit.lesson import Options, heading, run, table
from coursekit.pages import PageServer
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l03.actions import Action, execute
from gui_lessons.l04.world import attempt
from gui_lessons.l05.mock import seeing_model
from gui_lessons.l05.twins import TWINS, board
from gui_lessons.l05.vision import POINT, ROUTES, agent_for, marked_obs

# %% [markdown]
# ## The failure: two pages, two right answers, one observation
# No model is involved. Where twins look the same, no model can do better than guess.


# %%
def blind_spots(options: Options) -> None:
    seen = {}
    with BrowserSession(headed=options.headed) as session, PageServer() as site:
        for name in TWINS:
            for swap in (False, True):
                site.routes["/"] = board(name, swap=swap)
                session.open(site.url)
                seen[name, swap] = marked_obs(session.page)
    heading("What the text agent is given")
    print('Task: "Click the tallest bar."   Page:', seen["chart", False].body)
    heading("Can the twins be told apart?")
    by_text = {name: seen[name, False].text != seen[name, True].text for name in TWINS}
    by_pixels = {name: seen[name, False].image != seen[name, True].image for name in TWINS}
    word = {True: "yes", False: "NO"}
    rows = [(name, tasks[0].sentence, word[by_text[name]], word[by_pixels[name]]) for name, tasks in TWINS.items()]
    table(["Page", "Task", "By text", "By pixels"], rows)
    options.claim(not by_text["chart"] and not by_text["swatches"], "a canvas and a colour leave no trace in the text")
    options.claim(not by_pixels["files"], "a clipped name leaves no trace in the pixels")


if __name__ == "__main__":
    run(blind_spots)


# %% [markdown]
# ## The mechanism: numbers on the screenshot
# One mock, one loop, and one move for each task. Success is the choice that reached the server. `--full` plays both twins of each page.


# %%
def three_routes(options: Options) -> None:
    model = options.model(seeing_model())
    tasks = [task for pair in TWINS.values() for task in (pair if options.full else pair[1:])]
    with BrowserSession(headed=options.headed) as session:
        agents = {
            route: replace(agent_for(route, session, model), max_steps=3 if options.real else 1) for route in ROUTES
        }
        played = {route: [attempt(agent, task) for task in tasks] for route, agent in agents.items()}
    heading("Three routes")
    won = {route: sum(one.passed for one in attempts) for route, attempts in played.items()}
    cost, rows = {}, []
    for route, attempts in played.items():
        tokens = sum(one.run.tokens for one in attempts)
        steps = sum(len(one.run.steps) for one in attempts)
        cost[route] = tokens / steps
        cells = [" ".join("pass" if one.passed else "FAIL" for one in attempts if one.task.name == n) for n in TWINS]
        rows.append([route, *cells, f"{won[route]}/{len(tasks)}", f"{cost[route] / cost['text']:.0f}x"])
    table([f"Route ({options.label})", *TWINS, "Passed", "Tokens a step"], rows)
    on_chart = next(one for one in played["vision"] if one.task.name == "chart")
    print("vision, on the chart:", on_chart.run.steps[0])
    options.claim(won["hybrid"] == len(tasks) > max(won["text"], won["vision"]), "only the hybrid passes every task")
    options.claim(cost["hybrid"] > 2 * cost["text"], "it pays for a picture on every step, needed or not")


if __name__ == "__main__":
    run(three_routes)


# %% [markdown]
# ## Coordinates are allowed only inside a canvas


# %%
def where_a_point_may_land(options: Options) -> None:
    heading("Where a point may land")
    aims = {"a button": (1, 50, 70), "beside the canvas": (3, 900, 300), "the tallest bar": (3, 210, 300)}
    with (
        BrowserSession(headed=options.headed) as session,
        PageServer({"/": board("labels", "chart"), "/pick": "ok"}) as site,
    ):
        session.open(site.url)
        obs = marked_obs(session.page)
        rows = []
        for aim, arguments in aims.items():
            action = Action("point", arguments)
            rows.append([action, aim, execute(session, action, obs, [POINT]).code])
    table(["Action", "Aimed at", "Result"], rows)
    clicks = len(site.requests("/pick"))
    options.claim(clicks == 1, f"{clicks} of {len(aims)} clicks reached the server")


if __name__ == "__main__":
    run(where_a_point_may_land)
