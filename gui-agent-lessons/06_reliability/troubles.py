"""Small sites that each go wrong in one everyday way. On every one, the job is to read a version number."""

from collections.abc import Callable, Mapping

from coursekit.lesson import pages_of
from coursekit.pages import Reply, Request, Route, in_turn, page
from gui_lessons.l04.world import Task, reported, sent

RELEASE = page("Release notes", "Version: 4.2.1")
BUSY = Reply(page("Service unavailable"), 503)
LINK = page("Downloads", '<a href="/release">Release notes</a>')
FIND = 'Report only the value of "Version".'
OPEN = f'Click "Release notes". {FIND}'


def _file(name: str) -> str:
    return (pages_of("gui/06") / name).read_text("utf-8")


def _task(name: str, sentence: str, routes: Callable[[], Mapping[str, Route]]) -> Task:
    return Task(name, sentence, lambda _: {"/release": RELEASE, **routes()}, reported("4.2.1", "/release"))


TROUBLES = (
    _task("redrawn link", OPEN, lambda: {"/": _file("live.html")}),
    _task("consent overlay", OPEN, lambda: {"/": _file("overlay.html")}),
    _task("503, twice", OPEN, lambda: {"/": LINK, "/release": in_turn(BUSY, BUSY, RELEASE)}),
    _task("dead button", FIND, lambda: {"/": page("News", '<button>Next</button> <a href="/release">More news</a>')}),
    _task(
        "circular pages",
        FIND,
        lambda: {
            "/": page("News", '<a href="/2">Next</a> <a href="/release">More news</a>'),
            "/2": page("Older news", '<a href="/">Next</a>'),
        },
    ),
)
OUTAGE = _task("503, for good", OPEN, lambda: {"/": LINK, "/release": BUSY})
CHECKOUT = page("Checkout", '<form method="post" action="/pay"><button>Pay</button></form>')
PAYMENT = Task("503 after a form", 'Click "Pay".', lambda _: {"/": CHECKOUT, "/pay": BUSY}, sent("/pay"))


class RestartingServer:
    """Answers 503 for its first second. Its clock moves only when `sleep` is called, so every run is the same."""

    DOWN_FOR = 1000  # milliseconds

    def __init__(self) -> None:
        self.now = 0
        self.asked_at: list[int] = []
        self.task = _task("restarting server", OPEN, lambda: {"/": LINK, "/release": self._answer})

    def sleep(self, seconds: float) -> None:
        self.now += round(seconds * 1000)

    def _answer(self, request: Request) -> str | Reply:
        self.asked_at.append(self.now)
        return BUSY if self.now < self.DOWN_FOR else RELEASE
