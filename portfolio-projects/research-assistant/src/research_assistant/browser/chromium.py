"""One Chromium, on a thread with an event loop of its own.

The tool then outlives any caller's loop, and works on Windows whatever kind of loop the caller runs.
"""

import asyncio
import os
import sys
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from evidencekit.net.chromium import launch_options
from research_assistant.browser.job import BrowserOptions
from research_assistant.browser.proxy import FilteringProxy

T = TypeVar("T")


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.ProactorEventLoop()  # a selector loop cannot start a process
    return asyncio.new_event_loop()


class Chromium:
    def __init__(self, options: BrowserOptions) -> None:
        self._options = options
        self._loop: asyncio.AbstractEventLoop | None = None
        self._loop_lock = threading.Lock()
        self._playwright: Any = None
        self._browser: Any = None
        self.launches = 0

    async def call(self, work: Coroutine[Any, Any, T]) -> T:
        with self._loop_lock:
            if self._loop is None:
                self._loop = _new_loop()
                self._launching = asyncio.Lock()
                self.tabs = asyncio.Semaphore(6)
                threading.Thread(target=self._loop.run_forever, name="browser", daemon=True).start()
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
        return await asyncio.wrap_future(future)

    async def browser(self) -> Any:
        """Started at first use, and again after a crash."""
        async with self._launching:
            if self._browser is None or not self._browser.is_connected():
                await self._stop()
                await self._launch()
            return self._browser

    async def _launch(self) -> None:
        from playwright.async_api import Error, async_playwright

        options = launch_options(headless=self._options.headless, configured=self._options.path)
        options["args"] += ["--webrtc-ip-handling-policy=disable_non_proxied_udp", "--dns-prefetch-disable"]
        options["args"] += [
            "--disable-gpu",
            "--disable-software-rasterizer",
        ]  # emulating a GPU costs more than painting
        self._playwright = await async_playwright().start()
        self._dead_end = FilteringProxy(None, set())
        options["proxy"] = {"server": await self._dead_end.start(), "bypass": "<-loopback>"}
        root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            self._browser = await self._playwright.chromium.launch(chromium_sandbox=not root, **options)
        except Error as error:
            if root or "sandbox" not in str(error).lower():
                raise
            print("Chromium's sandbox is not available on this system; running without it.", file=sys.stderr)
            self._browser = await self._playwright.chromium.launch(**options)
        self.launches += 1

    async def _stop(self) -> None:
        browser, playwright, self._browser, self._playwright = self._browser, self._playwright, None, None
        if playwright:
            self._dead_end.close()
            for stop in [*([browser.close] if browser else []), playwright.stop]:
                with suppress(Exception):  # it may be dead already; stopping the driver kills what is left
                    await asyncio.wait_for(stop(), 5)

    def shut_down(self) -> None:
        with self._loop_lock:
            loop, self._loop = self._loop, None
            if loop:
                with suppress(TimeoutError):
                    asyncio.run_coroutine_threadsafe(self._stop(), loop).result(15)
                loop.call_soon_threadsafe(loop.stop)
