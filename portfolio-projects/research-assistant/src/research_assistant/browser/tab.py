"""One page in a job's isolated context: open it, read it, act on it. Every wait is bounded."""

import asyncio
import base64
import hashlib
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from html import escape
from typing import Any, TypeVar

from evidencekit.core.clock import stamp, system_clock
from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.core.text import clip, squeeze
from evidencekit.documents import Block, Document
from evidencekit.documents.html import read_html
from evidencekit.documents.walls import prose_of, wall
from evidencekit.language.injection import scan_injection
from evidencekit.net.policy import host_of, in_domains
from research_assistant.browser.proxy import REFUSED
from research_assistant.browser.safety import is_sensitive_url
from research_assistant.browser.session import Session, quietly, script

T = TypeVar("T")
MAX_TEXT = 3_000_000
_TOO_LARGE = Failure("too_large", "the page is too large to read")


class Tab:
    def __init__(self, session: Session) -> None:
        self._session, self.job = session, session.job
        self.page: Any = None
        self._response: Any = None
        self._refused: Failure | None = None
        self._target = ""
        self._navigating = False

    async def close(self) -> None:
        if self.page:
            await quietly(self.page.close())
        self.page = None

    async def bounded(self, work: Callable[[], Awaitable[T]]) -> T | Failure:
        """Whatever goes wrong with a page becomes a named reason."""
        from playwright.async_api import Error
        from playwright.async_api import TimeoutError as PageTimeout

        try:
            return await asyncio.wait_for(work(), self.job.page_timeout)
        except UnreadableError as error:
            return error.failure
        except (TimeoutError, PageTimeout):
            await self.close()  # its renderer may be in a busy loop
            late = Failure("timeout", f"the page did not finish in {self.job.page_timeout:g} s")
            return _TOO_LARGE if self._oversized() else late
        except Error as error:
            said = clip(squeeze(error.message.split("\n")[0]), 120)
            if "closed" in said or "crash" in said.lower() or not self._session.context.browser.is_connected():
                return Failure("crashed", "the browser crashed or was killed", transient=True)
            named = {"CERT": "tls", "SSL": "tls", "Download is starting": "sensitive", "REDIRECTS": "redirect_loop"}
            reason = next((reason for sign, reason in named.items() if sign in said), "connection")
            reason = "blocked" if "TUNNEL" in said and host_of(self._target) in self.job.blocked else reason
            return self._refused or (_TOO_LARGE if self._oversized() else Failure(reason, said))

    def _oversized(self) -> bool:
        target = self._target
        return (host_of(target) if target.startswith("https") else target) in self._session.proxy.oversized

    async def _create(self) -> None:
        context = self._session.context
        self.page = page = await context.new_page()
        page.on("popup", lambda popup: quietly(popup.close()))
        page.on("framenavigated", self._note_arrival)
        page.on("response", self._note_response)
        self._devtools = await context.new_cdp_session(page)
        self._devtools.on("Fetch.requestPaused", self._judge)
        # Not `route`: that turns the cache off and misses redirects. The proxy remains the boundary.
        patterns = [{"resourceType": kind} for kind in ("Document", "XHR", "Fetch", "Ping", "Media")]
        patterns += [{"urlPattern": f"*{host}*"} for host in self.job.scope.cdn_hosts]
        await self._devtools.send("Fetch.enable", {"patterns": patterns})
        self._frame = (await self._devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]

    def _note_arrival(self, frame: Any) -> None:
        self._navigating = self._navigating and frame.parent_frame is not None

    def _note_response(self, response: Any) -> None:
        if self.page and response.request.is_navigation_request() and response.frame == self.page.main_frame:
            self._response = response

    async def _judge(self, event: dict[str, Any]) -> None:
        url, method, kind = event["request"]["url"], event["request"]["method"], event["resourceType"]
        scope, host = self.job.scope, host_of(url)
        refusal = scope.refusal(url)
        if refusal and in_domains(host, scope.cdn_hosts) and method == "GET" and kind in ("Script", "Stylesheet"):
            self._session.proxy.granted.add(host)
            refusal = None
        # Scripts often read by POST, but a page that is sent by POST is a submitted form.
        reads = (
            ("GET", "HEAD", "OPTIONS")
            if kind == "Document" and not re.search(r"/search\b", url)
            else ("GET", "HEAD", "OPTIONS", "POST")
        )
        if not refusal and method not in reads:
            refusal = Failure("sensitive", "the page tried to submit a form")
        if refusal:
            self.job.blocked.add(url.partition("?")[0] if is_sensitive_url(url) else host)
        if kind == "Document" and event["frameId"] == self._frame:
            self._refused, self._target, self._navigating = refusal, url, not refusal
        answer = {"requestId": event["requestId"]}
        if refusal or kind in ("Ping", "Media"):
            await quietly(self._devtools.send("Fetch.failRequest", {**answer, "errorReason": "Aborted"}))
        else:
            await quietly(self._devtools.send("Fetch.continueRequest", answer))

    async def open(self, url: str) -> Document | Failure:
        async def go() -> None:
            if self.page is None:
                await self._create()
            await self.page.goto(url, wait_until="commit")

        self._target = url
        return self.job.scope.refusal(url) or await self.after(go)

    async def after(self, action: Callable[[], Awaitable[object]]) -> Document | Failure:
        """Act, wait for the page's scripts to finish, and read what can be seen."""

        async def work() -> Document | Failure:
            self._refused = None
            await action()
            await self._settle()
            return await self._read()

        document = await self.bounded(work)
        return await self._checked(document) if isinstance(document, Document) else document

    async def _settle(self) -> None:
        from playwright.async_api import Error

        patience = min(5000, self.job.page_timeout * 400)
        for _ in range(8):  # a script or a meta refresh may move on to another page meanwhile
            try:
                await self._parsed()
                refreshing = await self.page.evaluate("limit => window.__settled?.(limit)", patience)
                if self._refused or not (refreshing or self._navigating):
                    return
                await asyncio.sleep(0.3)
            except Error as error:
                if "context was destroyed" not in error.message:
                    raise

    async def _parsed(self) -> None:
        """A navigation that is refused half-way through parsing ends the page with no event at all."""
        from playwright.async_api import TimeoutError as PageTimeout

        while not self._refused:
            with suppress(PageTimeout):
                await self.page.wait_for_load_state("domcontentloaded", timeout=500)
                return

    async def _read(self) -> Document | Failure:
        response, url = self._response, self.page.url
        if self._oversized():
            return _TOO_LARGE
        if response is not None and (reason := response.headers.get(REFUSED)):
            return Failure(
                reason, "the address was refused" if reason == "blocked" else "the server could not be reached"
            )
        if response is not None and response.status >= 400:
            return Failure(f"http_{response.status}", f"the server answered {response.status}", response.status >= 500)
        if refusal := self.job.scope.refusal(url):
            return self._refused or refusal
        main, *frames = [await frame.evaluate(script("visible"), MAX_TEXT) for frame in self._frames()]
        if main is None:
            return _TOO_LARGE
        document = await asyncio.to_thread(_document, url, main, [frame for frame in frames if frame])
        return self._refused if self._refused and len(prose_of(document)) < 200 else document

    def _frames(self) -> list[Any]:
        main = self.page.main_frame
        own = [f for f in main.child_frames if f.url.startswith("about:srcdoc") or self.job.scope.reaches(f.url)]
        return [main, *own[:5]]

    async def _checked(self, document: Document) -> Document | Failure:
        if "injection" in document.traits:
            self.job.flagged.append(document.url)
        refusal = wall(document, rendered=True)
        if (
            len(prose_of(document)) < 40
            and document.traits & {"canvas", "img"}
            and (not refusal or refusal.reason == "empty")
        ):
            if self.job.see is None:
                return refusal or document
            picture = await self.bounded(self._capture)
            text = picture if isinstance(picture, Failure) else await self.job.see(picture)
            if isinstance(text, Failure):
                return Failure("empty", f"it has no text, and the vision model failed ({text.reason})")
            blocks = [Block("text", squeeze(line)) for line in text.split("\n") if line.strip()]
            return Document(
                document.url,
                document.title,
                blocks,
                traits={"model_read"},
                via="browser",
                accessed_at=document.accessed_at,
            )
        interactive = refusal is not None and refusal.reason == "empty"  # a search box alone is still a place to start
        return document if interactive else refusal or document

    async def _capture(self) -> bytes:
        shot = await self._devtools.send("Page.captureScreenshot", {"format": "png", "optimizeForSpeed": True})
        return base64.b64decode(shot["data"])

    async def photograph(self, quote: str) -> str | None:
        """Save a screenshot with the quote highlighted, and give its path."""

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


def _document(url: str, main: dict[str, str], frames: list[dict[str, str]]) -> Document:
    parts = [
        read_html(f"<title>{escape(part['title'])}</title>{part['html']}", url, whole=True) for part in [main, *frames]
    ]
    blocks = [block for part in parts for block in part.blocks]
    document = Document(url, clip(parts[0].title, 200) or url, blocks, links=parts[0].links, traits=parts[0].traits)
    document.via, document.accessed_at = "browser", stamp(system_clock())
    if scan_injection("\n".join([document.text, *(part["hidden"] for part in [main, *frames])])):
        document.traits.add("injection")
    return document
