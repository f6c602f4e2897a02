"""A quote counts only if it was on the page, and comes with what someone else needs to check it later."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from coursekit.mock import MockModel, Prompt
from gui_lessons.l01.session import BrowserSession, NavigationError
from gui_lessons.l02.observation import Observation
from gui_lessons.l03.actions import Action, ActionError, Result, Verb, target_of
from gui_lessons.l04.agent import Act, Agent, Layer, Stop


@dataclass(frozen=True)
class Move:
    """An action with its control's label, because a number means nothing on tomorrow's page."""

    action: Action
    label: str = ""

    def __str__(self) -> str:
        return f"{self.action.verb} {self.label}" if self.label else str(self.action)


@dataclass(frozen=True)
class Evidence:
    quote: str
    url: str
    accessed_at: datetime
    snapshot: str
    sha256: str
    start: str  # where `moves` begin
    moves: tuple[Move, ...]


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def holds(text: str, quote: str) -> bool:
    """Say whether the text contains the quote, however either is spaced. An empty quote does not count."""
    wanted = " ".join(quote.split())
    return bool(wanted) and wanted in " ".join(text.split())


def _cite(session: BrowserSession, quote: str) -> None:
    raise ActionError("unknown_verb", "There is no notebook to write in.")


CITE = Verb("cite", 'cite("exact words from this page"), for each fact that your answer will rest on', _cite)


class Notebook(Layer):
    """The model chooses the quote. Everything else is written down by code, from what the browser showed."""

    def __init__(self, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self.clock = clock
        self.evidence: list[Evidence] = []

    def start(self, session: BrowserSession) -> None:
        self.evidence, self._start, self._moves = [], "", list[Move]()

    def observe(self, obs: Observation) -> Observation:
        if not self._start:
            self._start = obs.url
        self._seen_at = self.clock()
        return obs

    def act(self, action: Action, obs: Observation, proceed: Act) -> Result:
        if action.verb == "cite":
            return self._record(action, obs)
        target = target_of(action, obs)
        result = proceed(action, obs)
        if result.ok:
            self._moves.append(Move(action, target.label if target else ""))
        return result

    def _record(self, action: Action, obs: Observation) -> Result:
        try:
            (quote,) = CITE.bind(action, obs)
        except ActionError as error:
            return Result(error.code, str(error))
        if not holds(obs.body, quote):
            return Result("not_on_page", "Copy the words exactly, from the page that you are on.")
        moves = tuple(self._moves)
        self.evidence.append(Evidence(quote, obs.url, self._seen_at, obs.body, digest(obs.body), self._start, moves))
        return Result()


def with_notebook(agent: Agent, notebook: Notebook) -> Agent:
    """First in the list: citing touches no page, so the other layers need never hear of it."""
    return replace(agent, layers=[notebook, *agent.layers], verbs=(*agent.verbs, CITE))


class Retrace(Layer):
    """Stands in for the model, and makes the recorded moves again."""

    def __init__(self, moves: tuple[Move, ...]) -> None:
        self.waiting = list(moves)

    def observe(self, obs: Observation) -> Observation:
        self.obs = obs
        if not self.waiting:
            raise Stop("arrived", obs.body)
        return obs

    def reply(self, prompt: Prompt) -> str:
        move = self.waiting.pop(0)
        if not move.label:
            return f"Action: {move.action}"
        matches = [element.id for element in self.obs.elements.values() if element.label == move.label]
        if len(matches) != 1:
            raise Stop("lost", f"{len(matches)} controls match {move.label}")
        renumbered = Action(move.action.verb, (matches[0], *move.action.args[1:]))
        return f"Action: {renumbered}"

    def act(self, action: Action, obs: Observation, proceed: Act) -> Result:
        result = proceed(action, obs)
        if not result.ok:
            raise Stop("lost", result.code)
        return result


def verify(item: Evidence, agent: Agent | None = None) -> str:
    """Check the quote against its snapshot. Given an agent, also replay the moves and check the live page."""
    if digest(item.snapshot) != item.sha256 or not holds(item.snapshot, item.quote):
        return "tampered"
    if agent is None:
        return "was there"
    guide = Retrace(item.moves)
    again = replace(agent, model=MockModel(guide.reply), layers=[guide, *agent.layers], max_steps=len(item.moves) + 1)
    try:
        run = again.run("Go back to the quote.", item.start)
    except NavigationError:
        return "unreadable"
    if run.ending != "arrived":
        return "unreadable"
    return "still there" if holds(run.answer, item.quote) else "changed"
