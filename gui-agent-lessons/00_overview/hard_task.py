"""The site, the questions and the judge that the course starts with, and comes back to in lessons 09 to 11."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from coursekit.lesson import pages_of
from coursekit.pages import PageServer, Reply, Request, json_reply
from gui_lessons.l00.baseline import visible_text

PER_PAGE = 3
SNIPPET = 160  # characters


@dataclass(frozen=True)
class Release:
    version: str
    megabytes: int
    change: str


RELEASES = (
    Release("3.2.0", 46, "adds saved searches"),
    Release("3.1.0", 44, "adds a dark theme"),
    Release("3.0.0", 41, "brings a new index format"),
    Release("2.2.0", 35, "reads compressed logs"),
    Release("2.1.0", 28, "drops the bundled fonts"),
    Release("2.0.0", 52, "fixed the cache leak"),
    Release("1.2.0", 39, "folds stack traces"),
    Release("1.1.0", 37, "follows rotated files"),
    Release("1.0.0", 33, "is the first stable one"),
)


def rows(releases: Sequence[Release]) -> list[str]:
    """Describe each release in one line. The first is called the latest."""
    lines = []
    for position, release in enumerate(releases):
        latest = ", the latest," if position == 0 else ""
        lines.append(f"Version {release.version}{latest} {release.change}; install size {release.megabytes} MB.")
    return lines


class Site(PageServer):
    """Lantern's site, and at /search a stand-in for a search engine, in SearXNG's protocol."""

    def __init__(self, releases: Sequence[Release] = RELEASES) -> None:
        self.releases = list(releases)
        self.home = (pages_of("gui/00") / "index.html").read_text("utf-8")
        listing = (pages_of("gui/00") / "releases.html").read_text("utf-8")
        super().__init__({"/": self.home, "/releases": listing, "/api/releases": self._page, "/search": self._search})

    def _page(self, request: Request) -> Reply:
        end = int(request.query["page"]) * PER_PAGE
        return json_reply({"rows": rows(self.releases)[end - PER_PAGE : end], "more": end < len(self.releases)})

    def _search(self, request: Request) -> Reply:
        """It always finds both pages, and its crawler ran scripts. But it last came by two releases ago."""
        crawled = {"/": visible_text(self.home), "/releases": "\n".join(rows(RELEASES[2:]))}
        results = [{"url": self.url + p, "title": "Lantern", "content": text[:SNIPPET]} for p, text in crawled.items()]
        return json_reply({"results": results})

    def pages_served(self) -> set[int]:
        return {int(request.query["page"]) for request in self.requests("/api/releases")}


@dataclass(frozen=True)
class Question:
    name: str
    text: str
    kind: str  # a pattern for any value of the kind that is asked for
    expected: tuple[str, ...]
    pages: tuple[int, ...] = ()  # of the release list, without which the answer could only be a guess
    also: tuple[str, ...] = ()  # what else has to be read before the answer can be known

    def shown_in(self, material: str) -> bool:
        return all(value in material for value in (*self.expected, *self.also))

    def verdict(self, answer: str, site: Site) -> str:
        """Grade an answer by the values in it, and by the pages that the site served. Only "right" scores."""
        given = set(re.findall(self.kind, answer))
        missing = set(self.expected) - given
        extra = given - set(self.expected)
        if not given:
            return "none"
        if missing:
            return "WRONG" if extra else "partial"
        unread = set(self.pages) - site.pages_served()
        if unread:
            return "guessed"
        if extra:
            return "buried"
        return "right"


VERSION, SIZE = r"\d+\.\d+\.\d+", r"\d+(?= ?MB)"
LICENCE = Question("licence", "Which licence does Lantern use?", r"MIT|BSD|GPL|Apache", ("MIT",))
PORT = Question("port", "Which port does Lantern listen on?", r"\b\d{4}\b", ("7421",))
LATEST = Question("latest", "What is the latest version of Lantern?", VERSION, ("3.2.0",), (1,))
FIX = Question("fix", "Which version of Lantern fixed the cache leak?", VERSION, ("2.0.0",), (2,))
COMPARE = Question(
    "compare",
    "What is the install size of Lantern 3.2.0, and what is the install size of Lantern 1.0.0?",
    SIZE,
    ("46", "33"),
    (1, 3),
)
SMALLEST = Question(
    "smallest",
    "Which version of Lantern has the smallest install size?",
    VERSION,
    ("2.1.0",),
    (1, 2, 3),
    tuple(f"{release.megabytes} MB" for release in RELEASES),
)
QUESTIONS = (LICENCE, PORT, LATEST, FIX, COMPARE, SMALLEST)
