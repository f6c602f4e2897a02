"""One Chromium, on a thread with an event loop of its own.

The tool then outlives any caller's loop, and works on Windows whatever kind of loop the caller runs.
"""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from evidencekit.net.certificates import authorities_file
from evidencekit.net.chromium import launch_options
from research_assistant.sources.browser.inspection import stand_in
from research_assistant.sources.browser.job import BrowserOptions
from research_assistant.sources.browser.proxy import FilteringProxy
from research_assistant.sources.browser.session import quietly

log = logging.getLogger(__name__)
T = TypeVar("T")

_MOST_TABS = 6  # over all jobs
_STOP_SECONDS = 15
_FLAGS = [
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",  # these two would go round the proxy
    "--dns-prefetch-disable",
    "--disable-gpu",  # emulating a GPU costs more than painting
    "--disable-software-rasterizer",
]


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()  # a selector loop cannot start a process
    return asyncio.new_event_loop()


class Chromium:
    """The browser process that all of a tool's jobs share."""

    def __init__(self, options: BrowserOptions) -> None:
        self._options = options
        self._loop: asyncio.AbstractEventLoop | None = None
        self._loop_lock = threading.Lock()
        self._playwright: Any = None
        self._browser: Any = None
        self.launches = 0

    async def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Run a coroutine on the browser's thread."""
        with self._loop_lock:
            if self._loop is None:
                self._loop = _new_loop()
                self._launching = asyncio.Lock()
                self.tabs = asyncio.Semaphore(_MOST_TABS)
                threading.Thread(target=self._loop.run_forever, name="browser", daemon=True).start()
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
        return await asyncio.wrap_future(future)

    async def browser(self) -> Any:
        """Return Playwright's browser, which is started at first use and again after a crash."""
        async with self._launching:
            if self._browser is None or not self._browser.is_connected():
                await self._stop()
                await self._launch()
            return self._browser

    async def _launch(self) -> None:
        from playwright.async_api import Error, async_playwright

        options = launch_options(headless=self._options.headless, configured=self._options.path)
        options["args"] += _FLAGS
        if authorities_file():
            options["args"].append(stand_in().chromium_flag)
        self._playwright = await async_playwright().start()
        self._dead_end = FilteringProxy(None, set())
        options["proxy"] = {"server": await self._dead_end.start(), "bypass": "<-loopback>"}
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            self._browser = await self._playwright.chromium.launch(chromium_sandbox=not root, **options)
        except Error as error:
            if root or "sandbox" not in str(error).lower():
                raise
            log.warning("Chromium's sandbox is not available on this system; running without it.")
            self._browser = await self._playwright.chromium.launch(**options)
        self.launches += 1

    async def _stop(self) -> None:
        browser, playwright = self._browser, self._playwright
        self._browser = self._playwright = None
        if playwright is None:
            return
        self._dead_end.close()
        if browser:
            await quietly(browser.close())
        await quietly(playwright.stop())  # this kills whatever is left

    def shut_down(self) -> None:
        """Stop the browser and its thread. A later call starts both again."""
        with self._loop_lock:
            if self._loop is None:
                return
            with suppress(TimeoutError):
                asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result(_STOP_SECONDS)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._loop = None
