"""Add a seventh verb, for search boxes that have no button. Check it with `python run.py check gui/03`."""

from gui_lessons.l01.session import BrowserSession
from gui_lessons.l02.observation import Element

KEYS = ("Enter", "Escape", "Tab")


def press(session: BrowserSession, element: Element, key: str) -> None:
    """Carry out `press(3, "Enter")`: press `key` once in `element`, which must be a textbox.

    For a key that is not exactly one of KEYS, raise ActionError with the code "arguments" and a message that
    lists KEYS. For an element that is no textbox, or is disabled or covered, raise what `reach` raises.
    Press nothing when you raise. `reach` and `ActionError` are in gui_lessons.l03.actions.
    """
    raise NotImplementedError("write press(): check the key, then see how _type gets hold of its node")
