"""MiniWoB++, an outside suite: pages that we did not write, which hand out their own reward."""

import importlib.util
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from coursekit.mock import Model
from coursekit.pages import PageServer
from evidencekit.core.outcomes import UsageError
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Observation
from gui_lessons.l04.agent import Agent, Layer, Run, Stop

TASKS = """click-test click-test-2 click-button click-link click-checkboxes click-option click-dialog click-dialog-2
click-tab click-tab-2 click-collapsible click-collapsible-2 choose-list click-scroll-list focus-text enter-text
enter-text-dynamic enter-password login-user enter-date read-table search-engine use-autocomplete
simple-arithmetic""".split()
BEGIN = """seed => {
  Math.seedrandom(seed);
  core.EPISODE_MAX_TIME = 600000;
  core.startEpisodeReal();
  return core.getUtterance();
}"""


@dataclass(frozen=True)
class Episode:
    task: str
    seed: int
    run: Run
    reward: float

    @property
    def won(self) -> bool:
        return self.reward == 1  # some tasks give part of the reward for part of the work; that is not a win


def pages() -> Path:
    """Found without importing the package, which would load Selenium and Gymnasium."""
    spec = importlib.util.find_spec("miniwob")
    if spec is None or spec.origin is None:
        raise UsageError("the MiniWoB++ pages are missing: run `python run.py setup`, or `pip install miniwob`")
    return Path(spec.origin).parent / "html"


class Referee(Layer):
    """Ends the run when the page ends the episode. It tells the model nothing."""

    def start(self, session: BrowserSession) -> None:
        self.session = session

    def observe(self, obs: Observation) -> Observation:
        if self.session.page.evaluate("window.WOB_DONE_GLOBAL"):
            raise Stop("episode_over")
        return obs


def play(session: BrowserSession, model: Model, tasks: Iterable[str], seeds: Sequence[int]) -> Iterator[Episode]:
    agent = Agent(session, model, [Referee()])
    with PageServer(folder=pages()) as server:
        for task in tasks:
            for seed in seeds:
                session.open(f"{server.url}/miniwob/{task}.html")
                sentence = session.page.evaluate(BEGIN, str(seed))
                session.settle()
                run = agent.run(sentence)
                reward = session.page.evaluate("window.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : 0")
                yield Episode(task, seed, run, reward)
