"""Wait for something that `settle` cannot see coming. One answer to exercise.py."""

from playwright.sync_api import TimeoutError as PlaywrightTimeout

from gui_lessons.l01.session import BrowserSession


def wait_for_text(session: BrowserSession, text: str, seconds: float) -> bool:
    """Return True as soon as `text` is visible in the current tab, and False if `seconds` pass first.

    The page is updated by `setInterval`, which `settle` takes for a clock and ignores.
    `text` may be there already, may be part of a longer sentence, and may hold quotation marks.
    Text in a hidden element does not count.
    """
    is_visible = "text => document.body.innerText.includes(text)"
    try:
        session.page.wait_for_function(is_visible, arg=text, timeout=seconds * 1000)
    except PlaywrightTimeout:
        return False
    return True
