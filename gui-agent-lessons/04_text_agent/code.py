# %% [markdown]
# # The agent loop and its history
# The loop is short. What decides whether it works, and what it costs, is what each prompt keeps of the past.

# %%
import tempfile
from collections.abc import Sequence
from pathlib import Path

from coursekit.lesson import Options, heading, run, table
from coursekit.mock import Message
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Observation
from gui_lessons.l04.agent import Agent, Run, Step, fenced, trimmed_prompt
from gui_lessons.l04.mock import literal_model
from gui_lessons.l04.replay import load, replay, save
from gui_lessons.l04.shop import BLURB, LAMPS, shop

TASK = "Which lamp is the cheapest?"
CHEAPEST = min(LAMPS, key=LAMPS.__getitem__)


# %% [markdown]
# ## The failure: keep nothing, or keep everything


# %%
def keep_nothing(task: str, steps: Sequence[Step], obs: Observation) -> list[Message]:
    return trimmed_prompt(task, [], obs)


def keep_everything(task: str, steps: Sequence[Step], obs: Observation) -> list[Message]:
    earlier: list[Message] = []
    for step in steps:
        earlier.append({"role": "user", "content": fenced(step.page)})
        earlier.append({"role": "assistant", "content": step.reply})
    return [*earlier, *keep_nothing(task, steps, obs)]


def shop_with(agent: Agent) -> Run:
    with shop() as server:
        return agent.run(TASK, f"{server.url}/1")


def failures(session: BrowserSession, options: Options) -> Run:
    heading("Keep nothing, or everything")
    model = options.model(literal_model())
    forgetful = shop_with(Agent(session, model, prompt=keep_nothing))
    hoarding = shop_with(Agent(session, model, prompt=keep_everything))
    table(
        ["History", "Answer", "Its price in the shop", "Steps", f"Tokens ({options.label})"],
        [
            [name, one.answer, LAMPS.get(one.answer, "?"), len(one.steps), one.tokens]
            for name, one in (("nothing", forgetful), ("every page", hoarding))
        ],
    )
    options.claim(CHEAPEST not in forgetful.answer, "with no history, it names the cheapest lamp of the last page")
    return hoarding


# %% [markdown]
# ## The mechanism: one line for each past step, and a trace that can be played again


# %%
def trimmed(session: BrowserSession, options: Options, hoarding: Run) -> Run:
    heading("A trimmed history")
    result = shop_with(Agent(session, options.model(literal_model())))
    for number, step in enumerate(result.steps, 1):
        print(f"{number}. {step}")
    options.claim(CHEAPEST in result.answer, f"the answer is the shop's cheapest lamp, {CHEAPEST}")
    cost = f"it took {result.tokens} tokens, and keeping every page took {hoarding.tokens} ({options.label})"
    options.claim(result.tokens < hoarding.tokens, cost)
    return result


def replayed(session: BrowserSession, options: Options, result: Run) -> None:
    heading("Replay")
    with tempfile.TemporaryDirectory() as folder:
        save(result, Path(folder, "trace.json"))
        recorded = load(Path(folder, "trace.json"))
    agent = Agent(session, literal_model())
    with shop() as server:
        same = replay(recorded, agent, f"{server.url}/1")
    options.claim(same.answer == result.answer and not agent.model.usage.calls, "the trace replays with no model call")
    with shop({**LAMPS, "Hazel": 9}) as server:
        changed = replay(recorded, agent, f"{server.url}/1")
    print(f"after a price cut: {changed.ending}, having taken {len(changed.steps)} of {len(recorded.steps)} steps")
    print(changed.answer.replace(f" | {BLURB}", ""))
    options.claim(
        changed.ending == "diverged" and not server.requests("/4"), "after a price cut, it stops at that page"
    )


def experiment(options: Options) -> None:
    with BrowserSession(headed=options.headed) as session:
        hoarding = failures(session, options)
        result = trimmed(session, options, hoarding)
        replayed(session, options, result)


if __name__ == "__main__":
    run(experiment)
