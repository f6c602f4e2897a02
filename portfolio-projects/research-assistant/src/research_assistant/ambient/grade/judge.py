"""The questions of meaning that grading asks. The local models answer them, or else the word lists."""

from dataclasses import dataclass
from typing import Literal, Protocol

from research_assistant.domain.watch import Change, News

Relation = Literal["contradicts", "adds", "rewords"]
STATED: tuple[News, ...] = ("security", "breaking", "withdrawal")  # the news that one statement can tell


@dataclass(frozen=True)
class Finding:
    """What kind of news a change is, if any, and whether that is near enough to a threshold to be in doubt."""

    news: News = ""
    doubtful: bool = False


class Judge(Protocol):
    """Answers questions about a few words at a time.

    judge.news_in("This update fixes an SQL injection.")   # Finding("security")
    """

    by_words: bool  # its verdicts are labelled so

    def news_in(self, statement: str) -> Finding:
        """Say whether a statement tells of a security fix, a breaking change or a withdrawal."""

    def is_deadline(self, change: Change) -> bool:
        """Say whether a changed date or version is when something ends or will happen, and no mere record."""

    def relation(self, change: Change) -> Relation:
        """Say how the new text of an edit stands to the old."""

    def interests(self, topic: str) -> set[News]:
        """Return the kinds of news that a topic asks for by name."""

    def nearness(self, topic: str, text: str) -> float:
        """Return how near a text is to a topic. From 1 up, it is about it."""

    def likeness(self, one: str, other: str) -> float:
        """Return how alike two changes are, from 0 to 1."""

    def fulfils(self, condition: str, change: Change) -> bool:
        """Say whether a change is what a condition in plain words waits for."""

    def is_error(self, page: str) -> bool:
        """Say whether a short page only says that the site has failed."""
