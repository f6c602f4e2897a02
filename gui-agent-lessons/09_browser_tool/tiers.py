"""Search first, a browser only where it pays, and an answer whatever becomes of the browser."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

from playwright.sync_api import Error

from evidencekit.core.outcomes import UsageError
from gui_lessons.l00.baseline import Source
from gui_lessons.l01.session import BrowserSession, NavigationError
from gui_lessons.l02.observation import page_to_obs
from gui_lessons.l07.security import SecurityLayer

CHANGES = re.compile(r"(?i)\b(versions?|latest|current|prices?|size|dates?|status)\b|版本|最新|价格|日期|状态")
WHOLE_PAGE = 100_000  # pixels of margin: no model is steering, so there is nobody to scroll
ATTEMPTS = 2  # the first, and one more in a new browser


def route(question: str, usable: Sequence[str]) -> tuple[bool, str]:
    """Decide whether a question is worth a browser, and say why. Rules cost no model call."""
    if not usable:
        return False, "no link that the browser may open"
    if not CHANGES.search(question):
        return False, "nothing asked for goes stale"
    return True, "it asks for a detail that changes"


class LazyBrowser:
    """Started by the first question that needs it, and shared by the rest."""

    def __init__(self, launch: Callable[[], BrowserSession] = BrowserSession) -> None:
        self._launch, self._stack = launch, ExitStack()
        self._session: BrowserSession | None = None
        self.launches = 0

    def get(self) -> BrowserSession:
        if self._session is None:
            self.launches += 1
            self._session = self._stack.enter_context(self._launch())
        return self._session

    def close(self) -> None:
        self._session = None
        with suppress(Error):  # it may be dead already
            self._stack.close()


@dataclass
class Findings:
    sources: list[Source]
    notes: list[str] = field(default_factory=list)  # for the reader; a failure is never mixed into the sources


class Tiers:
    """The browser is off unless one is given. No argument turns the security layer off."""

    def __init__(self, allowed: Sequence[str], browser: LazyBrowser | None = None, max_pages: int = 2) -> None:
        self._security, self._browser, self._max_pages = SecurityLayer(allowed), browser, max_pages

    def deepen(self, question: str, snippets: list[Source]) -> Findings:
        """Replace each snippet with its page as it is now, where that is worthwhile and possible."""
        if self._browser is None:
            return Findings(snippets)
        allowed = [hit.url for hit in snippets if self._security.allows(hit.url)]
        usable = allowed[: self._max_pages]
        worthwhile, why = route(question, usable)
        if not worthwhile:
            return Findings(snippets, [f"skipped: {why}"])

        notes = [f"opened: {why}"]
        for _ in range(ATTEMPTS):
            try:
                pages = self._read_all(self._browser.get(), usable, notes)
                return Findings([pages.get(hit.url, hit) for hit in snippets], notes)
            except UsageError:  # level 3: there is no browser, and trying again will not install one
                notes.append("no browser is installed")
                break
            except Error:  # level 2: it crashed or would not start, so try once in a new one
                notes.append("the browser failed")
                self._browser.close()
        return Findings(snippets, notes)

    def _read_all(self, session: BrowserSession, urls: list[str], notes: list[str]) -> dict[str, Source]:
        self._security.start(session)
        pages = {}
        for url in urls:
            try:
                session.open(url)
            except NavigationError as error:  # level 1: this page is lost, and the others go on
                if not session.browser.is_connected():
                    raise Error("the browser has gone") from error
                notes.append(str(error))
                continue
            obs = self._security.observe(page_to_obs(session.page, WHOLE_PAGE))
            pages[url] = Source(obs.url, obs.body, "browser")
        notes += [f"a page addresses the agent: {phrase}" for phrase in self._security.flags]
        return pages
