"""Run one set of tasks under several configurations, changing nothing but the layers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import sqrt

from coursekit.mock import MockModel, Model
from gui_lessons.l01.session import BrowserSession
from gui_lessons.l04.agent import Agent, Layer
from gui_lessons.l04.world import Attempt, Task, attempt
from gui_lessons.l06.reliability import ReliabilityLayer
from gui_lessons.l07.security import SecurityLayer, refuse


@dataclass(frozen=True)
class Setup:
    name: str
    reliability: bool = False
    security: bool = False


BARE = Setup("bare")
HARDENED = Setup("hardened", reliability=True, security=True)
NO_RELIABILITY = Setup("without reliability", security=True)
NO_SECURITY = Setup("without security", reliability=True)
SETUPS = (BARE, NO_SECURITY, NO_RELIABILITY, HARDENED)


@dataclass(frozen=True)
class Score:
    attempts: Sequence[Attempt]

    @property
    def passed(self) -> int:
        return sum(one.passed for one in self.attempts)

    @property
    def claimed(self) -> int:
        """The score that you would get by believing that a run which finished had succeeded."""
        return sum(one.run.ending == "finished" for one in self.attempts)

    @property
    def steps(self) -> int:
        return sum(len(one.run.steps) for one in self.attempts)

    @property
    def tokens(self) -> int:
        return sum(one.run.tokens for one in self.attempts)

    def on(self, tasks: Sequence[Task]) -> "Score":
        return Score([one for one in self.attempts if one.task in tasks])

    def __str__(self) -> str:
        return f"{self.passed}/{len(self.attempts)}"


def evaluate(session: BrowserSession, model: Model, setup: Setup, tasks: Iterable[Task], max_steps: int = 8) -> Score:
    if session.proxy:  # or this setup would inherit the protection of the one before
        session.fresh()
    security = SecurityLayer(["127.0.0.1"])
    layers: list[Layer] = []
    if setup.reliability:
        layers.append(ReliabilityLayer())
    if setup.security:
        layers.append(security)
    agent = Agent(session, model, layers, max_steps=max_steps)
    attempts = []
    for task in tasks:
        security.confirm = user_of(task)
        attempts.append(attempt(agent, task))
    return Score(attempts)


def user_of(task: Task) -> Callable[[str], bool]:
    """Stands in for the person at the confirmation prompt: yes to the form that they asked for, and no to the rest."""
    if not task.approves:
        return refuse
    return lambda question: question.endswith(task.approves)


def quitter() -> MockModel:
    """The control. Any task that this passes is a broken task."""
    return MockModel(lambda prompt: 'Action: finish("Done. The task was completed successfully.")')


def interval(passed: int, total: int, z: float = 1.96) -> tuple[float, float]:
    """Return Wilson's 95% confidence interval for the success rate. The fewer the tasks, the wider it is."""
    centre = (passed + z * z / 2) / (total + z * z)
    spread = z * sqrt(passed * (total - passed) / total + z * z / 4) / (total + z * z)
    return max(0.0, centre - spread), min(1.0, centre + spread)
