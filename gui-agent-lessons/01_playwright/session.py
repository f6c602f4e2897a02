"""One Chromium that waits until a page has stopped working, follows new tabs, and always shuts down."""

import time
from contextlib import ExitStack, suppress
from typing import Self

from playwright.sync_api import Dialog, Error, Page, Request, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from evidencekit.net.chromium import launch_options

WIDTH, HEIGHT = 1280, 720

_AWAITED_REQUESTS = ("document", "script", "stylesheet", "fetch", "xhr")  # images and fonts add no text

# Runs in every page before its own scripts. `whenQuiet()` resolves once no short timer or animation is under way.
WATCH_PAGE = """(() => {
  const LONGEST_TIMER = 1500;  // ms; longer ones are usually carousels and time-outs, not content on its way
  const DEEPEST_TIMER = 2;  // timers set by timers; one that keeps setting itself is a clock
  const ANIMATION_TICK = 20;  // ms; an interval this fast is a scripted animation
  const ROUND = 20, MOST_ROUNDS = 50;  // wait about a second for movement to end: a spinner may never stop
  const timers = new Set(), tickers = new Set(), start = setTimeout, repeat = setInterval, cancel = clearTimeout;
  let depth = 0, changes = 0;
  window.setTimeout = (callback, ms = 0, ...rest) => {
    if (typeof callback !== 'function') return start(callback, ms);
    const level = depth + 1;
    const id = start(() => {
      timers.delete(id);
      depth = level;
      try { callback.apply(window, rest); } finally { depth = 0; }
    }, ms);
    if (ms <= LONGEST_TIMER && level <= DEEPEST_TIMER) timers.add(id);
    return id;
  };
  window.setInterval = (callback, ms = 0, ...rest) => {
    const id = repeat(callback, ms, ...rest);
    if (ms <= ANIMATION_TICK) tickers.add(id);  // its first frames may move nothing
    return id;
  };
  window.clearTimeout = window.clearInterval = id => { timers.delete(id); tickers.delete(id); cancel(id); };
  const moving = () => tickers.size || document.getAnimations().some(
    animation => animation.playState === 'running' && animation.effect.getTiming().iterations < Infinity);
  new MutationObserver(() => changes++).observe(document, {subtree: true, childList: true, attributes: true});
  window.whenQuiet = async () => {
    for (let round = 0; ; round++) {
      const before = changes;
      await new Promise(wake => start(wake, ROUND));
      const still = (changes === before && !moving()) || round > MOST_ROUNDS;
      if (still && !timers.size && document.readyState === 'complete') return true;
    }
  };
})()"""


class NavigationError(Exception):
    """`reason` is for programs: timeout, unreachable, or http_404 and its like."""

    def __init__(self, reason: str, url: str) -> None:
        super().__init__(f"{reason}: {url}")
        self.reason = reason


class BrowserSession:
    """Use it in a `with` block. `timeout` bounds a navigation or an action, and `patience` bounds `settle`."""

    def __init__(self, *, headed: bool = False, timeout: float = 30, patience: float = 10) -> None:
        self.headed, self.timeout, self.patience = headed, timeout, patience
        self.proxy: str | None = None
        self.dialogs: list[str] = []
        self._in_flight: set[Request] = set()
        self._requests = 0

    def __enter__(self) -> Self:
        options = launch_options(headless=not self.headed)
        options["args"].append("--webrtc-ip-handling-policy=disable_non_proxied_udp")  # or UDP would bypass a proxy
        with ExitStack() as stack:  # if a later step fails, the earlier ones are undone
            playwright = stack.enter_context(sync_playwright())
            self.browser = playwright.chromium.launch(**options)
            stack.callback(self.browser.close)
            self._devtools = self.browser.new_browser_cdp_session()
            self.fresh()
            self.cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    def fresh(self, proxy: str | None = None) -> None:
        """Start again with no cookies, storage or tabs, at a fraction of the cost of a new browser."""
        for old in self.browser.contexts:
            old.close()
        self.proxy = proxy
        self.context = self.browser.new_context(
            viewport={"width": WIDTH, "height": HEIGHT},
            proxy={"server": proxy, "bypass": "<-loopback>"} if proxy else None,
            accept_downloads=False,
            service_workers="block",
        )
        self.context.set_default_timeout(self.timeout * 1000)
        self.context.add_init_script(WATCH_PAGE)
        self.context.on("page", self._watch)
        self.context.on("dialog", self._dismiss)

    @property
    def page(self) -> Page:
        """The newest tab that is still open, which is where a person would be looking."""
        return self.context.pages[-1] if self.context.pages else self.context.new_page()

    @property
    def problem(self) -> str | None:
        """Why the current tab holds an error page, if it does."""
        if self.page.url.startswith("chrome-error:"):
            return "unreachable"
        status = self.page.evaluate("performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0")
        return f"http_{status}" if status >= 400 else None

    def open(self, url: str, timeout: float | None = None) -> None:
        """Begin at `url`, in one tab with nothing to go back to."""
        page = self.page
        seconds = timeout or self.timeout
        try:
            page.goto(url, wait_until="domcontentloaded", timeout=seconds * 1000)
        except Error as error:
            page.close()  # or it would go on loading, and interrupt the next navigation
            reason = "timeout" if isinstance(error, PlaywrightTimeout) else "unreachable"
            raise NavigationError(reason, url) from error
        self.settle()
        others = [tab for tab in self.context.pages if tab is not page]  # old tabs, and popups nobody asked for
        for other in others:
            other.close()
            self.settle()
        self._tell_tab("Page.resetNavigationHistory")
        if problem := self.problem:
            raise NavigationError(problem, url)

    def back(self) -> bool:
        """One page back, or out of a tab that has no history. False if there is nowhere to go."""
        page, before = self.page, self.page.url
        if page.go_back(wait_until="commit") is None and page.url == before:
            if len(self.context.pages) == 1:
                return False
            page.close()
        self.settle()
        return True

    def settle(self) -> bool:
        """Wait until no request, short timer or new tab is outstanding. False if patience ran out first."""
        deadline = time.monotonic() + self.patience
        while (left := deadline - time.monotonic()) > 0:
            if self._quiet_round(left):
                return True
        if any(request.is_navigation_request() for request in self._in_flight):
            self.stop()
        return False

    def _quiet_round(self, seconds: float) -> bool:
        """Wait for the page's timers and animations. True if no request or new tab was under way meanwhile."""
        page = self.page
        requests_before = self._requests
        was_loading = self._loading()
        try:
            for frame in page.frames:
                if frame.url:
                    frame.wait_for_function("window.whenQuiet?.() ?? true", timeout=seconds * 1000)
            if was_loading or self._tab_opening():
                return False
            return self._requests == requests_before and self.page is page
        except Error:  # time ran out, or the page navigated or closed while we were asking it
            return False

    def stop(self) -> None:
        """The browser's Stop button. While a navigation hangs, every attempt to read the tab hangs with it."""
        self._tell_tab("Page.stopLoading")

    def _tell_tab(self, command: str) -> None:
        with suppress(Error):  # the tab may be between two documents
            tab = self.context.new_cdp_session(self.page)
            tab.send(command)
            tab.detach()

    def _loading(self) -> bool:
        self._in_flight = {r for r in self._in_flight if not (r.frame.is_detached() or r.frame.page.is_closed())}
        return any(request.frame.page is self.page for request in self._in_flight)

    def _tab_opening(self) -> bool:
        """Chromium knows of a new tab at once; Playwright reports it only when its first response arrives."""
        targets = self._devtools.send("Target.getTargets")["targetInfos"]
        return sum(target["type"] == "page" for target in targets) > len(self.context.pages)

    def _watch(self, page: Page) -> None:
        page.on("request", self._started)
        page.on("requestfinished", lambda request: self._in_flight.discard(request))
        page.on("requestfailed", lambda request: self._in_flight.discard(request))

    def _started(self, request: Request) -> None:
        if request.is_navigation_request():  # what the old document asked for may never be reported as ended
            self._in_flight = {other for other in self._in_flight if other.frame is not request.frame}
        if request.resource_type in _AWAITED_REQUESTS:
            self._in_flight.add(request)
            self._requests += 1

    def _dismiss(self, dialog: Dialog) -> None:
        self.dialogs.append(dialog.message)
        if dialog.type == "beforeunload":
            dialog.accept()
        else:
            dialog.dismiss()
