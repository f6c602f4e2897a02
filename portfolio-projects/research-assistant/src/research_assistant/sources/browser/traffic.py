"""Judge each request of one page before it goes out, and remember where its main frame is heading."""

import re
from typing import Any

from evidencekit.core.outcomes import Failure
from evidencekit.net.addresses import host_of, in_domains, origin_of
from evidencekit.net.logins import does_harm
from research_assistant.sources.browser.safety import is_sensitive_url
from research_assistant.sources.browser.session import Session, quietly

_READING = ("GET", "HEAD", "OPTIONS")
_JUDGED = ("Document", "XHR", "Fetch", "Ping", "Media")
_NEVER_NEEDED = ("Ping", "Media")
_SEARCH_PATH = re.compile(r"/search\b")


class Traffic:
    """Watches a page's requests, to name refusals and stop forms. The proxy remains the boundary."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._job = session.job
        self._page: Any = None
        self._asked: dict[str, str] = {}  # each request's address, by its id
        self.devtools: Any = None
        self.target = ""  # of the latest navigation
        self.refused: Failure | None = None  # why that was stopped
        self.navigating = False
        self.has_acted = False  # on this page, by pressing or typing
        self.response: Any = None  # to the latest navigation

    async def attach(self, page: Any) -> None:
        """Start watching a new page."""
        self._page = page
        page.on("popup", lambda popup: quietly(popup.close()))
        page.on("framenavigated", self._note_arrival)
        page.on("response", self._note_response)
        # Not Playwright's `route`: that turns the cache off and misses redirects.
        self.devtools = await self._session.context.new_cdp_session(page)
        self.devtools.on("Fetch.requestPaused", self._judge)
        patterns = [{"resourceType": kind} for kind in _JUDGED]
        patterns += [{"urlPattern": f"*{host}*"} for host in self._job.scope.cdn_hosts]
        patterns += [{"urlPattern": f"*{host_of(login.origin)}*"} for login in self._job.scope.logins]
        await self.devtools.send("Fetch.enable", {"patterns": patterns})
        frames = await self.devtools.send("Page.getFrameTree")
        self._main_frame = frames["frameTree"]["frame"]["id"]

    @property
    def is_oversized(self) -> bool:
        """Whether the proxy cut the page off. Of a tunnel, it knows only the host."""
        known_as = host_of(self.target) if self.target.startswith("https") else self.target
        return known_as in self._session.proxy.oversized

    def _note_arrival(self, frame: Any) -> None:
        if frame.parent_frame is None:
            self.navigating = False

    def _note_response(self, response: Any) -> None:
        if response.request.is_navigation_request() and response.frame == self._page.main_frame:
            self.response = response

    async def _judge(self, event: dict[str, Any]) -> None:
        url, kind = event["request"]["url"], event["resourceType"]
        refusal = self._refusal(url, event["request"]["method"], kind) or self._misused_login(event)
        if refusal:
            self._job.blocked.add(url.partition("?")[0] if is_sensitive_url(url) else host_of(url))
        if kind == "Document" and event["frameId"] == self._main_frame:
            self.target = url
            self.refused = refusal
            self.navigating = refusal is None
        request = {"requestId": event["requestId"]}
        if refusal or kind in _NEVER_NEEDED:
            await quietly(self.devtools.send("Fetch.failRequest", {**request, "errorReason": "Aborted"}))
        else:
            await quietly(self.devtools.send("Fetch.continueRequest", request | self._with_login(event["request"])))

    def _misused_login(self, event: dict[str, Any]) -> Failure | None:
        """Chromium adds cookies itself, by host alone. So a request that must not carry them is stopped."""
        url = self._asked[event["requestId"]] = event["request"]["url"]
        origins = [login.origin for login in self._job.scope.logins if host_of(login.origin) == host_of(url)]
        if not origins:
            return None
        if does_harm(url):
            return Failure("sensitive", "with your login, the address could sign out or delete")
        if self.has_acted and event["request"]["method"] not in _READING:
            return Failure("sensitive", "with your login, what was pressed could change something")
        redirected_from = self._asked.get(event.get("redirectedRequestId", ""), url)
        if origin_of(url) not in origins or origin_of(redirected_from) != origin_of(url):
            return Failure("blocked", f"your login for {origins[0]} is not sent to another port or across a redirect")
        return None

    def _with_login(self, request: dict[str, Any]) -> dict[str, Any]:
        """Only the site's own pages get its headers. Chromium drops them at a redirect, which is judged anew."""
        login = self._job.scope.policy.login_for(request["url"])
        if login is None or not login.headers or origin_of(self.target) != login.origin:
            return {}
        headers = {**request["headers"], **login.headers}
        return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}

    def _refusal(self, url: str, method: str, kind: str) -> Failure | None:
        scope = self._job.scope
        if refusal := scope.refusal(url):
            is_library = method == "GET" and kind in ("Script", "Stylesheet")
            if not is_library or not in_domains(host_of(url), scope.cdn_hosts):
                return refusal
            self._session.proxy.granted.add(host_of(url))
        # Scripts often read by POST, but a page that is sent by POST is a submitted form.
        may_post = kind != "Document" or _SEARCH_PATH.search(url)
        if method in _READING or (method == "POST" and may_post):
            return None
        return Failure("sensitive", "the page tried to submit a form")
