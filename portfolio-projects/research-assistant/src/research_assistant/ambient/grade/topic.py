"""Is a change about the watch's topic?"""

from functools import cached_property

from evidencekit.language.names import names_in
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from research_assistant.ambient.detect.values import readings_in
from research_assistant.ambient.grade.facts import differs_in_names_only, prose
from research_assistant.ambient.grade.judge import Judge
from research_assistant.domain.watch import Change, News, View

_STATUS = pattern("grading.status")
_PLAINLY_ON_IT = 1.3  # nearness
_CONSULTED = 2000  # items of the source
# The interests that take in each kind of news, without the change having to repeat the topic's words.
_TAKEN_IN_BY: dict[News, set[News]] = {
    "security": {"security", "breaking", "deadline"},
    "breaking": {"breaking", "deadline"},
    "withdrawal": {"breaking"},
    "price": {"price", "stock"},
    "stock": {"price", "stock"},
    "deadline": {"deadline"},
}


class Topic:
    """A topic, as it bears on one source.

    The user chose the source, so a topic that names no kind of news takes in every kind. One that does, as
    "security releases" does, takes in that kind, and others only where they speak of the topic itself.
    """

    def __init__(self, text: str, view: View, judge: Judge) -> None:
        self._text = text
        self._view = view
        self._judge = judge

    @cached_property
    def interests(self) -> set[News]:
        """The kinds of news that it names."""
        return self._judge.interests(self._text)

    def nearness(self, change: Change, judge: Judge) -> float:
        """Return how near a change is to the topic; from 1 up, it speaks of it."""
        return judge.nearness(self._text, prose(change.in_full))

    def takes_in(self, change: Change, news: News, nearness: float) -> bool:
        """Say whether news of this kind, in this change, is about the topic."""
        is_of_the_whole_source = news in ("security", "breaking") and not self._view.rolling
        if self._parts and not is_of_the_whole_source and not self._parts & words(f"{change.was} {change.in_full}"):
            return False
        is_a_status = _STATUS.match(change.now) or (news == "withdrawal" and change.role == "data")
        if nearness >= self._bar(change, news) or is_a_status:
            return True
        if news not in _TAKEN_IN_BY:
            return bool(self._parts) and not self.interests
        return not self.interests or bool(self.interests & _TAKEN_IN_BY[news])

    def _bar(self, change: Change, news: News) -> float:
        """Most of a page is a little near its topic, so another name or a lost sentence must be plainly so."""
        is_slight = change.kind == "removed" or differs_in_names_only(change)
        return _PLAINLY_ON_IT if news == "reversal" and is_slight and not self._judge.by_words else 1

    @cached_property
    def _parts(self) -> set[str]:
        """The topic's names that pick out a part of the source, as "Pro" picks out one plan of a price list."""
        names = names_in(self._text, opening=True)
        if not names:
            return set()
        items = self._view.content[:_CONSULTED]
        text = " ".join(item.text[:_CONSULTED] for item in items)
        written_small = set(text.replace(".", " ").replace(",", " ").split())
        proper = words(" ".join(name for name in names if name in text and name.lower() not in written_small))
        proper -= words(f"{self._view.title} {' '.join(item.text[:_CONSULTED] for item in items[:1])}")
        if not proper:
            return set()
        titles = [item.text.partition("; ")[0] for item in items if item.role in ("heading", "row")]
        priced = [each.label for item in items for each in readings_in(item) if each.measure == "price"]
        return proper & words(" ".join([*titles, *priced]))
