"""Wait for something that `settle` cannot see coming. Check it with `python run.py check gui/01`."""

from gui_lessons.l01.session import BrowserSession


def wait_for_text(session: BrowserSession, text: str, seconds: float) -> bool:
    """Return True as soon as `text` is visible in the current tab, and False if `seconds` pass first.

    The page is updated by `setInterval`, which `settle` takes for a clock and ignores.
    `text` may be there already, may be part of a longer sentence, and may hold quotation marks.
    Text in a hidden element does not count.
    """
    raise NotImplementedError("write wait_for_text(): page.wait_for_function takes a condition, an arg and a timeout")
