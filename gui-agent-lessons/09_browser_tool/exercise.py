"""A lazy singleton that survives threads and failures. Check it with `python run.py check gui/09`."""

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
    raise NotImplementedError("write shared(): keep the browser and a threading.Lock in a closure")
