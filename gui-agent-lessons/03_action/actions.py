"""Six verbs. Each is checked against the observation before it touches the page, and fails with advice."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any

from playwright.sync_api import ElementHandle, Error

from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element, Observation, quoted
from gui_lessons.l03.grammar import Action, ActionError, parse

__all__ = ["VERBS", "Action", "ActionError", "Result", "Verb", "execute", "manual", "parse", "reach", "target_of"]

# What a page may add to an error message is capped, since that message goes into every later prompt.
_MOST_OPTIONS = 50
_LONGEST_DIALOG = 120  # characters
_LONGEST_ERROR = 200  # characters

COVERED_BY = """node => {
  node.scrollIntoViewIfNeeded();
  const box = [...node.getClientRects()].find(box => box.width && box.height);
  const top = box && node.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  const ours = !top || node.contains(top) || top.contains(node) || top.closest('label')?.control === node;
  return ours ? null : (top.innerText ?? '').replace(/\\s+/g, ' ').trim().slice(0, 60);
}"""
SCROLL = """(node, sign) => {
  const box = node ?? document.scrollingElement, before = box.scrollTop;
  box.scrollBy({top: sign * Math.min(box.clientHeight, innerHeight) * 0.9, behavior: 'instant'});
  return box.scrollTop !== before;
}"""


@dataclass(frozen=True)
class Result:
    code: str = "ok"
    message: str = ""

    @property
    def ok(self) -> bool:
        return self.code == "ok"

    def __str__(self) -> str:
        return f"{self.code}: {self.message}" if self.message else self.code


@dataclass(frozen=True)
class Verb:
    """`run` takes the session and then the arguments, each annotated as Element, int or str."""

    name: str
    usage: str
    run: Callable[..., None]

    def bind(self, action: Action, obs: Observation) -> list[Any]:
        parameters = list(signature(self.run).parameters.values())[1:]
        required = sum(parameter.default is Parameter.empty for parameter in parameters)
        if not required <= len(action.args) <= len(parameters):
            raise ActionError("arguments", f"Write it as {self.usage}")
        bound: list[Any] = []
        for value, parameter in zip(action.args, parameters, strict=False):
            is_element = parameter.annotation in (Element, Element | None)
            wanted_type = int if is_element else parameter.annotation
            if not isinstance(value, wanted_type):
                raise ActionError("arguments", f"Write it as {self.usage}")
            if is_element and value not in obs.elements:
                raise ActionError("no_element", f"There is no [{value}]. Use a number from the current page.")
            bound.append(obs.elements[int(value)] if is_element else value)
        return bound


def reach(element: Element, *roles: str) -> ElementHandle:
    """The node, if it is of one of these roles and a person could use it now."""
    if roles and element.role not in roles:
        instead = {"select": "select", "textbox": "type"}.get(element.role, "click")
        raise ActionError("wrong_element", f"[{element.id}] is a {element.role}. Use {instead} on it.")
    if element.state.get("disabled"):
        raise ActionError("disabled", f"[{element.id}] is disabled. Something else has to be done first.")
    node = element.handle()
    if node is None or not node.is_visible():
        raise ActionError("stale", f"The page has replaced [{element.id}] since you saw it. Look again.")
    cover = node.evaluate(COVERED_BY)
    if cover is not None:
        raise ActionError("covered", f"[{element.id}] is behind {quoted(cover)}. Close that first.")
    return node


def _click(session: BrowserSession, element: Element) -> None:
    if element.role == "select":
        raise ActionError("wrong_element", f"[{element.id}] is a select. Use select on it.")
    reach(element).click()


def _type(session: BrowserSession, element: Element, text: str) -> None:
    node = reach(element, "textbox", "password", "date", "combobox")
    if not node.is_editable():
        raise ActionError("disabled", f"[{element.id}] is read-only. Try clicking it.")
    if element.role == "date" and not re.fullmatch(r"\d{4}-\d\d-\d\d|", text):
        raise ActionError("arguments", "Write a date as YYYY-MM-DD.")
    node.fill(text)


def _select(session: BrowserSession, element: Element, option: str) -> None:
    node = reach(element, "select")
    offered = node.evaluate("list => [...list.options].filter(o => !o.matches(':disabled')).map(o => o.label)")
    if option not in offered:
        choices = ", ".join(quoted(label) for label in offered[:_MOST_OPTIONS])
        raise ActionError("no_option", f"Choose one of: {choices}.")
    kept = node.evaluate("list => list.multiple ? [...list.selectedOptions].map(o => o.label) : []")
    node.select_option(label=[*kept, option])


def _scroll(session: BrowserSession, direction: str, pane: Element | None = None) -> None:
    if direction not in ("up", "down"):
        raise ActionError("arguments", 'The direction is "up" or "down".')
    sign = 1 if direction == "down" else -1
    node = reach(pane) if pane else None
    frame = node.content_frame() if node else session.page.main_frame
    moved = False
    if frame:
        moved = frame.evaluate(f"sign => ({SCROLL})(null, sign)", sign)
    elif node:
        moved = node.evaluate(SCROLL, sign)
    if not moved:
        raise ActionError("at_end", f"There is nothing further {direction}.")


def _back(session: BrowserSession) -> None:
    if not session.back():
        raise ActionError("at_end", "This is the first page.")


def _finish(session: BrowserSession, answer: str) -> None:
    """Nothing happens to the page; the loop ends on seeing this verb succeed."""


VERBS = (
    Verb("click", "click(3)", _click),
    Verb("type", 'type(3, "text"), which replaces what the field holds', _type),
    Verb("select", 'select(3, "option"), which in a multiple list adds to the selection', _select),
    Verb("scroll", 'scroll("down") or scroll("up"); inside a pane or frame, scroll("down", 3)', _scroll),
    Verb("back", "back()", _back),
    Verb("finish", 'finish("the answer, or why the task cannot be done")', _finish),
)


def manual(verbs: Sequence[Verb] = VERBS) -> str:
    """For the prompt. It comes from the table that `execute` uses, so the two cannot disagree."""
    return "\n".join(f"- {verb.usage}" for verb in verbs)


def target_of(action: Action, obs: Observation) -> Element | None:
    """The element that a click, type or select is aimed at."""
    if action.verb not in ("click", "type", "select") or not action.args:
        return None
    number = action.args[0]
    return obs.elements.get(number) if isinstance(number, int) else None


def execute(session: BrowserSession, action: Action, obs: Observation, verbs: Sequence[Verb] = VERBS) -> Result:
    """Check an action, carry it out and wait for the page. A failure is returned, not raised."""
    verb = next((verb for verb in verbs if verb.name == action.verb), None)
    if verb is None:
        return Result("unknown_verb", f"Use one of: {', '.join(verb.name for verb in verbs)}.")
    dialogs = len(session.dialogs)
    try:
        arguments = verb.bind(action, obs)
        before = (session.page.url, session.problem)
        verb.run(session, *arguments)
        if action.verb == "finish":
            return Result()
        settled = session.settle()
        problem = session.problem
    except ActionError as error:
        return Result(error.code, str(error))
    except Error as error:  # a boundary: whatever the browser objects to, the model gets one line and another turn
        session.stop()
        first_line = error.message.partition("\n")[0]
        return Result("browser", first_line[:_LONGEST_ERROR])
    if problem and (session.page.url, problem) != before:
        return Result(problem, "That led to an error page. Use back().")
    notes = [f"A dialog said {quoted(text[:_LONGEST_DIALOG])} and was dismissed." for text in session.dialogs[dialogs:]]
    if not settled:
        notes.append("The page is still loading.")
    return Result("ok", " ".join(notes))
