"""Recover from what a page does to a correct action, steer out of loops, and stop when neither works."""

import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from playwright.sync_api import Error

from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element, Observation, page_to_obs
from gui_lessons.l03.actions import Action, Result, target_of
from gui_lessons.l04.agent import Act, Layer, Stop

# Never "Accept" or "OK": agreeing to something is the user's decision, not a way to clear the screen.
DECLINES = re.compile(r"(?i)reject( all)?|decline|no,? thanks|not now|close|dismiss|[x×✕]|全部拒绝|拒绝|关闭|以后再说")
IN_OVERLAY = """node => {
  for (; node; node = node.parentElement)
    if (node.matches('dialog, [role=dialog]') || getComputedStyle(node).position === 'fixed') return true;
  return false;
}"""
TEMPORARY = ("http_502", "http_503", "http_504", "unreachable")  # transient: the same request may work later


def find_again(element: Element, before: Observation, now: Observation) -> Element | None:
    """Find the same control on a redrawn page, unless that would mean guessing between several."""

    def alike(obs: Observation) -> list[Element]:
        return [other for other in obs.elements.values() if (other.label, other.href) == (element.label, element.href)]

    if now.url != before.url:
        return None
    matches = alike(now)
    if len(alike(before)) != 1 or len(matches) != 1:
        return None
    return matches[0]


def _with_disabled(obs: Observation, element: Element | None) -> Observation:
    if element is None:
        return obs
    disabled = replace(element, state={**element.state, "disabled": True})
    return replace(obs, parts=tuple(disabled if part is element else part for part in obs.parts))


class ReliabilityLayer(Layer):
    """`budget` is the number of recoveries in one run. `repeats` is how often one move may be made on one page.

    `backoff` is the first wait before a reload, in seconds. `sleep` does the waiting, so a test can replace it.
    """

    def __init__(
        self,
        budget: int = 4,
        repeats: int = 2,
        backoff: float = 0.1,
        fingerprint: Callable[[Observation], str] = lambda obs: obs.fingerprint,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self.budget, self.repeats, self.backoff, self.fingerprint = budget, repeats, backoff, fingerprint
        self._sleep = sleep
        self.recoveries: list[str] = []

    def start(self, session: BrowserSession) -> None:
        self.session, self.recoveries = session, []
        self._tried: Counter[tuple[str, Action]] = Counter()
        self._here = ""

    def observe(self, obs: Observation) -> Observation:
        """Show a control that leads nowhere as disabled, so that the model has to pick another."""
        self._here = self.fingerprint(obs)
        notices = list(obs.notices)
        for (page, action), times in self._tried.items():
            if page != self._here or times < self.repeats:
                continue
            notices.append(f"{action} keeps leading back to this page. Find another way.")
            if action.verb == "click":
                obs = _with_disabled(obs, target_of(action, obs))
        return replace(obs, notices=tuple(notices))

    def act(self, action: Action, obs: Observation, proceed: Act) -> Result:
        move = (self._here, action)
        if self._tried[move] >= self.repeats:
            self._spend(f"refused to repeat {action}")
            return Result("loop", "You have tried that here already. Do something else, or finish.")
        self._tried[move] += 1

        element = target_of(action, obs)
        if element is None:
            return proceed(action, obs)
        result = self._act_on(element, action, obs, proceed)
        # A link sends a GET, which is idempotent. A form may have been processed before the 503 came back.
        is_link = bool(element.href)
        if is_link and result.code in TEMPORARY:
            return self._reload(result)
        return result

    def _act_on(self, element: Element, action: Action, obs: Observation, proceed: Act) -> Result:
        """Carry out the action, and again if its element had been redrawn or was under an overlay."""
        result = proceed(action, obs)
        while result.code in ("stale", "covered"):
            if result.code == "covered" and not self._dismiss_overlay(proceed):
                break
            now = page_to_obs(self.session.page)
            again = find_again(element, obs, now)
            if again is None:
                break
            if result.code == "stale":
                self._spend(f"found {element.label} again")
            renumbered = Action(action.verb, (again.id, *action.args[1:]))
            result = proceed(renumbered, now)
        return result

    def _dismiss_overlay(self, proceed: Act) -> bool:
        now = page_to_obs(self.session.page)
        for button in now.elements.values():
            if not DECLINES.fullmatch(button.name):
                continue
            node = button.handle()
            if node and node.evaluate(IN_OVERLAY):
                self._spend(f"closed an overlay with {button.label}")
                if proceed(Action("click", (button.id,)), now).ok:
                    return True
        return False

    def _reload(self, result: Result) -> Result:
        """Reload for as long as the failure is transient, with exponential backoff."""
        problem: str | None = result.code
        while problem in TEMPORARY:
            delay = self.backoff * 2 ** len(self.recoveries)
            self._spend(f"reloaded after {problem}")
            self._sleep(delay)
            with suppress(Error):  # a failed reload shows up as the page's problem
                self.session.page.reload(wait_until="commit")
            self.session.settle()
            problem = self.session.problem
        return replace(result, code=problem) if problem else Result()

    def _spend(self, what: str) -> None:
        if len(self.recoveries) >= self.budget:
            raise Stop("stuck", f"gave up after {self.budget} recoveries; the next would have been: {what}")
        self.recoveries.append(what)
