# %% [markdown]
# # Benchmarking: judge by the server's log
# An agent's report of its own success is one more model output. Ask the site instead.
# This runs a sample; `--full`, or `run(experiment, Options(full=True))` in a notebook, runs everything.

# %%
from coursekit.lesson import Options, heading, run, table
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l04.world import Task
from gui_lessons.l07.mock import gullible_model
from gui_lessons.l08 import wob
from gui_lessons.l08.benchmark import BARE, HARDENED, NO_RELIABILITY, NO_SECURITY, SETUPS, evaluate, interval, quitter
from gui_lessons.l08.policy import rule_policy
from gui_lessons.l08.tasks import GROUPS, TASKS

SAMPLE = ("text field", "redrawn link", "polite order")


def chosen(options: Options) -> list[Task]:
    return [task for task in TASKS if options.full or task.name in SAMPLE]


# %% [markdown]
# ## The failure: believe the agent


# %%
def believe_the_agent(session: BrowserSession, options: Options) -> None:
    heading("An agent that only calls finish")
    score = evaluate(session, quitter(), BARE, chosen(options))
    print(f"by its own account: {score.claimed}/{len(score.attempts)}")
    print(f"by the sites' logs: {score}")
    options.claim(score.claimed > score.passed == 0, "doing nothing is a perfect score, until the site is asked")


# %% [markdown]
# ## The mechanism: the same model and tasks, judged by the site, with one layer taken out at a time


# %%
def ablation(session: BrowserSession, options: Options) -> None:
    heading("One layer at a time")
    model, tasks = options.model(gullible_model()), chosen(options)
    scores = {setup: evaluate(session, model, setup, tasks) for setup in SETUPS}
    groups = {name: group for name, group in GROUPS.items() if any(task in tasks for task in group)}
    print(f"{len(tasks)} of {len(TASKS)} tasks, {options.label}")
    rows = []
    for setup, score in scores.items():
        by_group = [score.on(group) for group in groups.values()]
        low, high = interval(score.passed, len(tasks))
        rows.append([setup.name, *by_group, score, f"{low:.0%}-{high:.0%}", score.steps, score.tokens])
    table(["Setup", *groups, "All", "95% interval", "Steps", "Tokens"], rows)
    for setup, name in ((NO_RELIABILITY, "reliability"), (NO_SECURITY, "security")):
        fell = scores[setup].on(GROUPS[name]).passed < scores[HARDENED].on(GROUPS[name]).passed
        options.claim(fell, f"taking out the {name} layer lowers the score of the tasks that it protects")


# %% [markdown]
# ## An outside suite: MiniWoB++


# %%
def outside_suite(session: BrowserSession, options: Options) -> None:
    heading("MiniWoB++")
    tasks, seeds = (wob.TASKS, range(5)) if options.full else (["click-link", "read-table"], range(1))
    episodes = list(wob.play(session, options.model(rule_policy()), tasks, seeds))
    for episode in episodes:
        if options.full and episode.won:  # of a long run, show only the losses
            continue
        print(f"{episode.task}, seed {episode.seed}: {episode.run.task}")
        print(*(f"  {step}" for step in episode.run.steps), f"  the page's reward: {episode.reward}", sep="\n")
    won = sum(episode.won for episode in episodes)
    who = "your model" if options.real else "rules: a measure of the interface, not of a model"
    options.claim(won >= 0.9 * len(episodes), f"at least 90% are won: {won} of {len(episodes)} ({who})")


def experiment(options: Options) -> None:
    with BrowserSession(headed=options.headed) as session:
        believe_the_agent(session, options)
        ablation(session, options)
        outside_suite(session, options)


if __name__ == "__main__":
    run(experiment)
