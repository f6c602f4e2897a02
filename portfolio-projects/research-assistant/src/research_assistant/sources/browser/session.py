"""A job's isolated context: its own cookies, cache and proxy."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from research_assistant.sources.browser.job import Job
from research_assistant.sources.browser.proxy import FilteringProxy

log = logging.getLogger(__name__)

_CLOSING_SECONDS = 5
_SPARE_SECONDS = 2  # so that our own deadline comes before Playwright's


@cache
def script(name: str) -> str:
    """Return one of the scripts that run inside pages."""
    return (files(__package__) / "static" / f"{name}.js").read_text("utf-8")


@dataclass
class Session:
    """A job, with the browser context and the proxy that are its own."""

    context: Any
    proxy: FilteringProxy
    job: Job


@asynccontextmanager
async def isolated(browser: Any, job: Job) -> AsyncIterator[Session]:
    """Open a session for a job, and close it afterwards."""
    proxy = FilteringProxy(job.scope, job.blocked)
    address = await proxy.start()
    context = None
    try:
        context = await browser.new_context(
            proxy={"server": address, "bypass": "<-loopback>"},
            viewport={"width": 1280, "height": 720},
            accept_downloads=False,
            service_workers="block",
            storage_state=_signed_in(job),
        )
        context.set_default_timeout((job.page_timeout + _SPARE_SECONDS) * 1000)
        await context.add_init_script(script("watch"))
        yield Session(context, proxy, job)
    finally:
        proxy.close()
        if context:
            await quietly(context.close())


def _signed_in(job: Job) -> dict[str, list[Any]]:
    states = [login.browser_state() for login in job.scope.logins]
    return {part: [entry for state in states for entry in state[part]] for part in ("cookies", "origins")}


async def quietly(closing: Awaitable[object]) -> None:
    """Wait a little for something to close, and never fail."""
    try:
        await asyncio.wait_for(closing, _CLOSING_SECONDS)
    except Exception:  # a boundary: a page that is hung or dead has nothing left to tidy
        log.debug("closing failed", exc_info=True)
