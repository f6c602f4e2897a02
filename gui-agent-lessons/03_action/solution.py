"""Add a seventh verb, for search boxes that have no button. One answer to exercise.py."""

from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element
from gui_lessons.l03.actions import ActionError, reach

KEYS = ("Enter", "Escape", "Tab")


def press(session: BrowserSession, element: Element, key: str) -> None:
    """Carry out `press(3, "Enter")`: press `key` once in `element`, which must be a textbox.

    For a key that is not exactly one of KEYS, raise ActionError with the code "arguments" and a message that
    lists KEYS. For an element that is no textbox, or is disabled or covered, raise what `reach` raises.
    Press nothing when you raise. `reach` and `ActionError` are in gui_lessons.l03.actions.
    """
    if key not in KEYS:
        raise ActionError("arguments", f"The key is one of: {', '.join(KEYS)}.")
    node = reach(element, "textbox")
    node.press(key)
