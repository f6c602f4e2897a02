"""A lazy singleton that survives threads and failures. One answer to exercise.py."""

import threading
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def shared(launch: Callable[[], T], alive: Callable[[T], bool]) -> Callable[[], T]:
    """Return a function `get` that gives every caller the same live browser.

    `launch()` starts a browser and returns it. `alive(browser)` says whether that one still works.
    Nothing is launched before the first `get()`. A browser that is no longer alive is replaced by the next `get()`.
    Threads that call `get` at the same moment cause one launch between them, and all receive its browser.
    If `launch` raises, `get` raises that error, and the next call tries again.
    Each call of `shared` has a browser of its own.
    """
    lock = threading.Lock()
    browser: T | None = None

    def get() -> T:
        nonlocal browser
        with lock:  # the check too: two threads that both saw None would both launch
            if browser is None or not alive(browser):
                browser = launch()
            return browser

    return get
