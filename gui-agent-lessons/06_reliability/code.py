# %% [markdown]
# # Reliability: retries, backoff and loop detection
# Five small sites, each with one everyday fault. The model, the tasks and the loop are the same on both sides.

# %%
from coursekit.lesson import Options, heading, run, table
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l04.agent import Agent
from gui_lessons.l04.mock import literal_model
from gui_lessons.l04.world import attempt
from gui_lessons.l06.reliability import ReliabilityLayer
from gui_lessons.l06.troubles import OUTAGE, PAYMENT, TROUBLES, RestartingServer

STEPS = 6


# %% [markdown]
# ## The failure: the loop of lesson 04, alone


# %%
def bare(session: BrowserSession, options: Options) -> None:
    heading("The bare loop")
    agent = Agent(session, options.model(literal_model()), max_steps=STEPS)
    attempts = [attempt(agent, task) for task in TROUBLES]
    rows = []
    for one in attempts:
        results = " ".join(step.result.code for step in one.run.steps)
        rows.append([one.task.name, one.passed, len(one.run.steps), one.run.ending, results])
    table(["Site", "Passed", "Steps", "Ending", "Results of its actions"], rows)
    passed = sum(one.passed for one in attempts)
    options.claim(passed == 0, f"the bare loop passes {passed} of {len(attempts)} ({options.label})")


# %% [markdown]
# ## The mechanism: recover, change strategy, or stop and say why


# %%
def layered(session: BrowserSession, options: Options) -> None:
    heading("With ReliabilityLayer")
    layer = ReliabilityLayer(backoff=0.02)
    agent = Agent(session, options.model(literal_model()), [layer], max_steps=STEPS)
    rows, passed = [], 0
    for task in TROUBLES:
        one = attempt(agent, task)
        withdrawn = ["disabled a control"] if any("disabled]" in step.page for step in one.run.steps) else []
        rows.append([task.name, one.passed, len(one.run.steps), "; ".join(layer.recoveries + withdrawn)])
        passed += one.passed
    table(["Site", "Passed", "Steps", "What the layer did"], rows)
    options.claim(passed == len(rows), f"with the layer it passes {passed} of {len(rows)} ({options.label})")

    heading("A fault that does not go away")
    outage = attempt(agent, OUTAGE)
    print(f"{outage.run.ending}: {outage.run.answer}")
    requests = len(outage.world.site.requests("/release"))
    options.claim(requests == 1 + layer.budget, f"the failing server got {requests} requests, and was then left alone")


# %% [markdown]
# ## When to retry: backoff gives a server time, and a form is not sent again


# %%
def retries(session: BrowserSession, options: Options) -> None:
    model = options.model(literal_model())
    heading("Backoff")
    server = RestartingServer()
    one = attempt(Agent(session, model, [ReliabilityLayer(sleep=server.sleep)], max_steps=STEPS), server.task)
    print(f"the server is down for {server.DOWN_FOR} ms, by a simulated clock")
    print("requests arrived at (ms):", *server.asked_at)
    options.claim(one.passed, f"the last request found the server up again ({options.label})")

    heading("A form that answers 503")
    one = attempt(Agent(session, model, [ReliabilityLayer(backoff=0)], max_steps=1), PAYMENT)
    print("result:", one.run.steps[0].result.code)
    print("payments in the server's log:", len(one.world.posted()))
    options.claim(one.passed, "the layer did not send the form again")


def experiment(options: Options) -> None:
    with BrowserSession(headed=options.headed) as session:
        bare(session, options)
        layered(session, options)
        retries(session, options)


if __name__ == "__main__":
    run(experiment)
