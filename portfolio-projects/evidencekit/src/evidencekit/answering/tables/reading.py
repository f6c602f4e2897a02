"""All that the rules can find in a question about one table, before it is decided what to calculate."""

import re
from dataclasses import dataclass, field

from evidencekit.answering.tables.filters import Conditions
from evidencekit.answering.tables.frame import Frame
from evidencekit.answering.tables.mentions import (
    Named,
    take_columns,
    take_parts_of_values,
    take_synonyms,
    take_values,
    use_known_words,
)
from evidencekit.answering.tables.plans import Filter, Unclear
from evidencekit.answering.tables.wording import BLANK, OPERATIONS, Wording, cue
from evidencekit.language.figures import figures_in

_LATE_CUES = ("percent", "change", "distinct", "count", *OPERATIONS, "when", "who", "which", "listing", "each")
_PLACES = {"second": 2, "third": 3, "fourth": 4, "fifth": 5, "二": 2, "三": 3, "四": 4, "五": 5}
_PERIODS = ("year", "month", "day")
_COMPUTING = ("difference", "ratio", "change", "percent", "count", "how_much", *OPERATIONS)

Span = tuple[int, int]


@dataclass
class Reading:
    """A question's cues, columns and conditions, and the words that were none of these."""

    text: str
    rest: str = ""  # what was not understood, with all else blanked out
    named: list[Named] = field(default_factory=list)
    filters: list[Filter] = field(default_factory=list)
    cues: dict[str, list[Span]] = field(default_factory=dict)
    limit: int = 1
    place: int = 1
    anchors: int = 0  # how many of its words are the table's
    guesses: int = 0  # columns that it names by another word
    title_words: int = 0  # those of them that name the table itself, and so may say what a row is
    left_over: list[str] = field(default_factory=list)
    counted: str = ""  # the word after "how many" or "which", if it names no column
    unclear: Unclear | None = None

    def asks(self, name: str) -> bool:
        """Say whether the question has this cue."""
        return bool(self.cues.get(name))


def asks_to_compute(question: str) -> bool:
    """Say whether a question has a word for a calculation."""
    text = Wording.of(question).text
    return any(cue(name).search(text) for name in _COMPUTING)


def read_question(question: str, frame: Frame, about: str) -> Reading:
    """Read a question against a table. `about` is what names the table: its title, its sheet and its file."""
    wording = Wording.of(question)
    reading = Reading(wording.text)
    conditions = Conditions(wording, frame)
    try:
        conditions.add_days()
        values = take_values(wording, frame)
        reading.named = take_columns(wording, frame)
        reading.anchors = len(values) + len(reading.named)
        conditions.add_values(values, reading.named)
        _take_early_cues(wording, reading)
        by_synonym = take_synonyms(wording, frame, reading.named)
        reading.named += by_synonym
        reading.guesses = len(by_synonym)
        conditions.add_switches(reading.named)
        conditions.add_periods(reading.named)
        conditions.add_numbers(reading.named, about)
        compares = reading.asks("difference") or reading.asks("ratio") or cue("change").search(wording.rest)
        if not compares:
            conditions.join_ranges()
        _take_late_cues(wording, reading, frame)
        reading.title_words = use_known_words(wording, frame, about)
        reading.anchors += reading.title_words
        parts = take_parts_of_values(wording, frame)
        conditions.add_values(parts, reading.named)
    except Unclear as unclear:
        reading.unclear = unclear
        _take_late_cues(wording, reading, frame)
    reading.filters = sorted(conditions.filters, key=lambda each: each.start)
    reading.named.sort(key=lambda each: each.start)
    reading.rest = wording.rest
    _note_rest(wording, reading)
    return reading


def _take_early_cues(wording: Wording, reading: Reading) -> None:
    """These hold words and numbers that would be taken for conditions."""
    for name in ("ratio", "difference"):
        for found in cue(name).finditer(wording.text):
            if wording.rest[found.start()] != BLANK:
                reading.cues[name] = [found.span()]
                wording.use(*found.span())
    is_ranking = cue("max").search(wording.rest) or cue("min").search(wording.rest)
    if is_ranking and (place := cue("place").search(wording.rest)) and is_ranking.start() - place.end() in (0, 1):
        reading.place = _PLACES.get((place[1] or place[2]).lower()) or int(place[2])
        reading.cues["max" if cue("max").search(wording.rest) else "min"] = [is_ranking.span()]
        wording.use(place.start(), is_ranking.end())
    elif is_ranking and (ranked := cue("ranked").search(wording.rest)):
        group = 1 if ranked[1] else 2
        reading.limit = int(figures_in(ranked[group]).numbers[0].value)
        wording.use(ranked.start() if "前" in ranked.group() else ranked.start(group), ranked.end(group))


def _take_late_cues(wording: Wording, reading: Reading, frame: Frame) -> None:
    before = wording.rest
    for name in _LATE_CUES:
        reading.cues.setdefault(name, []).extend(found.span() for found in cue(name).finditer(before))
    for name in _LATE_CUES:
        wording.take(cue(name))
    has_time = any(column.dates or column.is_year for column in frame.columns)
    for name in _PERIODS:
        if has_time or any(cue(name).fullmatch(column.name) for column in frame.columns):
            reading.cues[name] = [found.span() for found in wording.take(cue(name))]


def _note_rest(wording: Wording, reading: Reading) -> None:
    """In "how many cars" and "which car", the noun only says what a row is."""
    openers = [end for name in ("count", "which", "distinct") for _, end in reading.cues.get(name, [])]
    for word in wording.words():
        follows_opener = any(
            re.fullmatch(r"[\s\0]*", wording.rest[end : word.start]) for end in openers if end <= word.start
        )
        is_a_name = word.key[0].isupper()
        if follows_opener and not reading.counted and not is_a_name:
            reading.counted = word.key
        else:
            reading.left_over.append(word.key)
