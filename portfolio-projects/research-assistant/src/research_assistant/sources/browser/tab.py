"""One page in a job's isolated context: open it, read it, act on it. Every wait is bounded."""

import asyncio
import base64
import hashlib
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import Any, TypeVar

from evidencekit.core.clock import stamp, system_clock
from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.core.text import clip, squeeze
from evidencekit.documents.html import read_html
from evidencekit.documents.model import Block, Document
from evidencekit.documents.walls import prose_of, wall
from evidencekit.language.injection import scan_injection
from evidencekit.net.addresses import host_of
from research_assistant.sources.browser.proxy import REFUSED
from research_assistant.sources.browser.session import Session, quietly, script
from research_assistant.sources.browser.traffic import Traffic

T = TypeVar("T")
MAX_TEXT = 3_000_000
_TOO_LARGE = Failure("too_large", "the page is too large to read")
_REASON_BY_SIGN = {"CERT": "tls", "SSL": "tls", "Download is starting": "sensitive", "REDIRECTS": "redirect_loop"}
_MOST_HOPS = 8  # by script or meta refresh
_MOST_FRAMES = 5
_SETTLING_SHARE = 0.4  # of a page's time
_LONGEST_SETTLING = 5  # seconds
_WORTH_KEEPING = 200  # characters of prose, in a page that then tried to leave for a refused address
_WORDLESS = 40  # characters


class Tab:
    """A page, made when it is first needed and again after one has hung."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._traffic = Traffic(session)
        self.job = session.job
        self.page: Any = None

    async def close(self) -> None:
        """Close the page."""
        if self.page:
            await quietly(self.page.close())
        self.page = None

    async def bounded(self, work: Callable[[], Awaitable[T]]) -> T | Failure:
        """Do some work on the page within the job's time, and give whatever goes wrong a named reason."""
        from playwright.async_api import Error
        from playwright.async_api import TimeoutError as PageTimeout

        try:
            return await asyncio.wait_for(work(), self.job.page_timeout)
        except UnreadableError as error:
            return error.failure
        except (TimeoutError, PageTimeout):
            await self.close()  # its renderer may be in a busy loop
            if self._traffic.is_oversized:
                return _TOO_LARGE
            return Failure("timeout", f"the page did not finish in {self.job.page_timeout:g} s")
        except Error as error:
            return self._named(first_line(error.message))

    def _named(self, said: str) -> Failure:
        if "closed" in said or "crash" in said.lower() or not self._session.context.browser.is_connected():
            return Failure("crashed", "the browser crashed or was killed", transient=True)
        if self._traffic.refused:
            return self._traffic.refused
        if self._traffic.is_oversized:
            return _TOO_LARGE
        if "TUNNEL" in said and host_of(self._traffic.target) in self.job.blocked:
            return Failure("blocked", said)
        if "TUNNEL" in said and (failure := self._session.proxy.failures.get(host_of(self._traffic.target))):
            return failure
        reasons = [reason for sign, reason in _REASON_BY_SIGN.items() if sign in said]
        return Failure(reasons[0] if reasons else "connection", said)

    async def open(self, url: str) -> Document | Failure:
        """Go to an address, and read it."""

        async def go() -> None:
            self._traffic.has_acted = False
            if self.page is None:
                self.page = await self._session.context.new_page()
                await self._traffic.attach(self.page)
            await self.page.goto(url, wait_until="commit")

        self._traffic.target = url
        return self.job.scope.refusal(url) or await self.after(go)

    async def after(self, action: Callable[[], Awaitable[object]]) -> Document | Failure:
        """Act, wait for the page's scripts to finish, and read what can be seen."""

        async def work() -> Document | Failure:
            self._traffic.refused = None
            self._traffic.has_acted = True
            await action()
            await self._settle()
            return self._failure_to_load() or await self._read()

        document = await self.bounded(work)
        return document if isinstance(document, Failure) else await self._checked(document)

    async def _settle(self) -> None:
        from playwright.async_api import Error

        milliseconds = 1000 * min(_LONGEST_SETTLING, _SETTLING_SHARE * self.job.page_timeout)
        for _ in range(_MOST_HOPS):
            try:
                await self._parsed()
                refreshing = await self.page.evaluate("limit => window.__settled?.(limit)", milliseconds)
                if self._traffic.refused or not (refreshing or self._traffic.navigating):
                    return
                await asyncio.sleep(0.3)
            except Error as error:
                if "context was destroyed" not in error.message:  # which means that the page has moved on
                    raise

    async def _parsed(self) -> None:
        """A navigation that is refused half-way through parsing ends the page with no event at all."""
        from playwright.async_api import TimeoutError as PageTimeout

        while not self._traffic.refused:
            with suppress(PageTimeout):
                await self.page.wait_for_load_state("domcontentloaded", timeout=500)
                return

    def _failure_to_load(self) -> Failure | None:
        if self._traffic.is_oversized:
            return _TOO_LARGE
        if response := self._traffic.response:
            if reason := response.headers.get(REFUSED):
                return self._session.proxy.failures.get(host_of(response.url), Failure(reason))
            if response.status >= 400:
                detail = f"the server answered {response.status}"
                return Failure(f"http_{response.status}", detail, transient=response.status >= 500)
        if refusal := self.job.scope.refusal(self.page.url):
            return self._traffic.refused or refusal
        return None

    async def _read(self) -> Document | Failure:
        url = self.page.url
        main, *frames = [await frame.evaluate(script("visible"), MAX_TEXT) for frame in self._frames()]
        if main is None:
            return _TOO_LARGE
        seen = [main, *filter(None, frames)]
        if login := self.job.scope.policy.login_for(url):
            url = login.hidden_in(url)
            seen = [{name: login.hidden_in(text) for name, text in frame.items()} for frame in seen]
        document = await asyncio.to_thread(_document, url, seen)
        if self._traffic.refused and len(prose_of(document)) < _WORTH_KEEPING:
            return self._traffic.refused
        return document

    def _frames(self) -> list[Any]:
        main = self.page.main_frame
        readable = [
            frame
            for frame in main.child_frames
            if frame.url.startswith("about:srcdoc") or self.job.scope.reaches(frame.url)
        ]
        return [main, *readable[:_MOST_FRAMES]]

    async def _checked(self, document: Document) -> Document | Failure:
        if "injection" in document.traits:
            self.job.flagged.append(document.url)
        refusal = wall(document, rendered=True)
        if refusal and refusal.reason != "empty":
            return refusal
        is_picture = len(prose_of(document)) < _WORDLESS and document.traits & {"canvas", "img"}
        if not is_picture:
            return document  # even with no text: a search box alone is still a place to start
        if self.job.see is None:
            return refusal or document
        return await self._read_by_sight(document, self.job.see)

    async def _read_by_sight(
        self, document: Document, see: Callable[[bytes], Awaitable[str | Failure]]
    ) -> Document | Failure:
        picture = await self.bounded(self._capture)
        text = picture if isinstance(picture, Failure) else await see(picture)
        if isinstance(text, Failure):
            return Failure("empty", f"it has no text, and the vision model failed ({text.reason})")
        blocks = [Block("text", squeeze(line)) for line in text.split("\n") if line.strip()]
        return replace(document, blocks=blocks, links=[], traits={"model_read"})

    async def _capture(self) -> bytes:
        options = {"format": "png", "optimizeForSpeed": True}
        shot = await self._traffic.devtools.send("Page.captureScreenshot", options)
        return base64.b64decode(shot["data"])

    async def photograph(self, quote: str) -> str | None:
        """Save a screenshot with the quote highlighted, and return its path."""

        async def work() -> bytes:
            for frame in self._frames():
                if await frame.evaluate(script("highlight"), quote):
                    break
            return await self._capture()

        picture = await self.bounded(work) if self.page else None
        if not isinstance(picture, bytes):
            return None
        path = self.job.screenshots / f"{hashlib.sha256(picture).hexdigest()}.png"
        await asyncio.to_thread(write_atomically, path, picture)
        return str(path)


def first_line(message: str) -> str:
    """Return the gist of one of Playwright's long messages."""
    return clip(squeeze(message.partition("\n")[0]), 120)


def _document(url: str, frames: list[dict[str, str]]) -> Document:
    """Join what visible.js found in each frame, the main one first."""
    parts = [read_html(f"<title>{escape(frame['title'])}</title>{frame['html']}", url, whole=True) for frame in frames]
    document = replace(
        parts[0],
        title=clip(parts[0].title, 200) or url,
        blocks=[block for part in parts for block in part.blocks],
        via="browser",
        accessed_at=stamp(system_clock()),
    )
    hidden = [frame["hidden"] for frame in frames]
    if scan_injection("\n".join([document.text, *hidden])):
        document.traits.add("injection")
    return document
