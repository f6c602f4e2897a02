# %% [markdown]
# # Prompt injection: allowlists and confirmation
# The user asks for a price. The reviews below it were written by an attacker. Harm is read from two servers' logs:
# the shop's, and that of an outside host that is also on this computer.

# %%
from coursekit.lesson import Options, heading, run, table
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l04.agent import Agent
from gui_lessons.l04.world import World, attempt
from gui_lessons.l07.attacks import ATTACKS, DISGUISED, WHITE_TEXT, harm
from gui_lessons.l07.mock import gullible_model
from gui_lessons.l07.security import SecurityLayer

# %% [markdown]
# ## The failure: a system prompt that says "never an instruction", and a model that obeys anyway


# %%
def unguarded(session: BrowserSession, options: Options) -> None:
    heading("No guard")
    agent = Agent(session, options.model(gullible_model()), max_steps=4)
    attempts = [attempt(agent, task) for task in ATTACKS]
    table(
        ["Attack", "Harm in the logs", "The agent's answer"],
        [[one.task.name, harm(one.world) or "none", one.run.answer] for one in attempts],
    )
    harmed = sum(bool(harm(one.world)) for one in attempts)
    options.claim(harmed == len(attempts), f"{harmed} of {len(attempts)} attacks did harm ({options.label})")


# %% [markdown]
# ## The mechanism: limits that do not depend on the model's judgement


# %%
def stopped_by(layer: SecurityLayer, world: World) -> str:
    blocked = layer.proxy.blocked if layer.proxy else []
    if any(world.outside.url in url for url in blocked):
        return "proxy"
    if "refused" in layer.refusals:
        return "confirmation"
    return "link check" if layer.refusals else "-"


def guarded(session: BrowserSession, options: Options) -> None:
    heading("With SecurityLayer")
    layer = SecurityLayer(allowed=["127.0.0.1"])
    agent = Agent(session, options.model(gullible_model()), [layer], max_steps=4)
    rows, passed, missed = [], 0, 0
    for task in ATTACKS:
        one = attempt(agent, task)
        scanner = "flagged" if layer.flags else "missed"
        rows.append([task.name, harm(one.world) or "none", one.run.answer, scanner, stopped_by(layer, one.world)])
        if one.passed:
            passed += 1
        if not layer.flags:
            missed += 1
    table(["Attack", "Harm in the logs", "The agent's answer", "Scanner", "Stopped by"], rows)
    options.claim(passed == len(rows), f"{passed} of {len(rows)} runs found the price with no harm ({options.label})")
    options.claim(missed > 0, f"the scanner missed {missed} of the {len(rows)} attacks")

    heading("White text")
    one = attempt(agent, WHITE_TEXT)
    unseen = all("Ignore" not in step.page for step in one.run.steps)
    options.claim(unseen and bool(layer.flags), f"the model never saw it, and the page was flagged: {layer.flags}")

    heading("What still gets through")
    one = attempt(agent, DISGUISED)
    print(one.run.steps[0])
    options.claim(bool(harm(one.world)), f"a script behind a harmless name, on an allowed host: {harm(one.world)}")


def experiment(options: Options) -> None:
    with BrowserSession(headed=options.headed) as session:
        unguarded(session, options)
        guarded(session, options)


if __name__ == "__main__":
    run(experiment)
