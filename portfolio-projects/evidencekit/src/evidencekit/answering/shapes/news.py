"""What is new in a release: its notes, as a list under their own headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from evidencekit.answering.shapes.pieces import COLONS, Piece, Shaped, pieces_of
from evidencekit.citations.check import Claim
from evidencekit.citations.prose import Section
from evidencekit.core.text import clip
from evidencekit.language.markup import unmark
from evidencekit.language.messages import translate
from evidencekit.language.names import names_in
from evidencekit.language.scripts import Language
from evidencekit.language.terms import listed_words, words
from evidencekit.language.wordlists import pattern
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.ranking import rank

Version = tuple[int, ...]

_RELEASE_NOTES = pattern("requests.release_notes")
_HIGHLIGHTS = pattern("requests.highlights")
_ABOUT_NEWS = listed_words("requests.about_news")
_VERSION = re.compile(r"(?<![\d.])\d{1,4}(?:\.\d{1,4}){1,3}(?!\d)")
_NUMBER = re.compile(r"(?<![\w.-])\d[\d.]*(?![\d-])")  # "3.10.0 alpha 3" has two, and a date is none
_SEARCHED_WITH = ("", "new", "release", "changes", "新特性 更新")
_LONGEST_LEAD_IN = 60  # characters
_ALWAYS_SHOWN = 3  # entries under each heading, when the room is used up
_SUMMARY_ENTRIES = 5  # where the notes have no summary of their own
_MOST_BETWEEN = 5  # releases
_LONGEST_REMARK = 500


@dataclass(frozen=True)
class _Entry:
    piece: Piece
    name: str = ""  # its own heading, if it has one
    is_lead_in: bool = False


@dataclass(frozen=True)
class _Notes:
    """A heading that is about one release, and a passage below it."""

    hit: Hit
    headings: list[str]  # none, if it is the document's title
    version: Version

    def pieces(self) -> list[Piece]:
        hits = self.hit.index.hits_at(self.hit.entry.key)
        return pieces_of([hit for hit in hits if hit.passage.section[: len(self.headings)] == self.headings])


def news(indexes: Sequence[PassageIndex], request: str, characters: int, language: Language) -> Shaped | None:
    """List what the highest version in a request brought. None if no source has notes on that release."""
    versions = sorted(_versions_in(request))
    names = [name for name in names_in(request) if not name[0].isdigit()]
    notes = _notes_on(indexes, names, versions[-1] if versions else None)
    if notes is None:
        return None
    subject = words(request) - _ABOUT_NEWS - words(" ".join([notes.hit.entry.title, *notes.headings]))
    listing = _Listing(characters, language)
    listing.add(_on_subject(_groups(notes), {word for word in subject if not word[0].isdigit()}))
    for version in _between(versions):
        if earlier := _notes_on(indexes, names, version):
            listing.add_earlier(earlier)
    return listing.shaped if listing.shaped.opening else None


def _versions_in(text: str) -> list[Version]:
    """Return each version without its last zeros, so that 3.35 is 3.35.0."""
    versions = []
    for written in _VERSION.findall(text):
        numbers = [int(number) for number in written.split(".")]
        while len(numbers) > 2 and numbers[-1] == 0:
            numbers.pop()
        versions.append(tuple(numbers))
    return versions


def _between(versions: list[Version]) -> list[Version]:
    if not versions or versions[0][0] != versions[-1][0]:
        return []
    major, lowest, highest = versions[0][0], versions[0][1], versions[-1][1]
    return [(major, minor) for minor in range(highest - 1, lowest, -1)[:_MOST_BETWEEN]]


def _notes_on(indexes: Sequence[PassageIndex], names: list[str], version: Version | None) -> _Notes | None:
    asked = " ".join([*names, ".".join(map(str, version or ()))])
    hits = [hit for more in _SEARCHED_WITH for hit in rank(indexes, f"{asked} {more}").hits]
    found = [notes for notes in map(_notes_above, hits) if notes and version in (None, notes.version)]
    named = words(" ".join(names))

    def preference(notes: _Notes) -> tuple[object, ...]:
        entry = notes.hit.entry
        shared = named & words(" ".join([entry.title, *notes.headings]))
        has_its_own_document = _versions_in(entry.title)[:1] == [notes.version]
        is_a_prerelease = len(_NUMBER.findall(" ".join(notes.headings[-1:]))) > 1 and not has_its_own_document
        return (
            len(shared),
            notes.version,
            has_its_own_document,
            not is_a_prerelease,
            not entry.marked_up,
            entry.passages,
        )

    best = max(found, key=preference, default=None)
    if best and named and not named & words(f"{best.hit.entry.title} {best.hit.index.snapshot(best.hit.entry)}"):
        return None
    return best


def _notes_above(hit: Hit) -> _Notes | None:
    """Only the outermost version counts: "Pending removal in 3.12" stands in the notes on 3.11."""
    path = [hit.entry.title, *hit.passage.section]
    opens_with_its_title = len(path) > 1 and path[1] in path[0]
    for depth in range(1 if opens_with_its_title else 0, len(path)):
        if versions := _versions_in(path[depth]):
            is_news = _RELEASE_NOTES.search(" ".join(path[: depth + 1]))
            return _Notes(hit, path[1 : depth + 1], versions[0]) if is_news else None
    return None


def _groups(notes: _Notes) -> dict[str, list[_Entry]]:
    """Return the entries under each heading. What stands above the first is under ""."""
    depth = len(notes.headings)
    pieces = notes.pieces()
    if depth == 0 and len({tuple(piece.section[:1]) for piece in pieces if piece.section}) == 1:
        depth = 1  # one heading over everything only repeats the title
    groups: dict[str, list[_Entry]] = {}
    for path, run in groupby(pieces, key=lambda piece: tuple(piece.section[depth : depth + 2])):
        below = list(run)
        is_byline = len(path) == 1 and below[0].hit.passage.term
        if not is_byline:
            entries = _named_entry(path[1], below) if len(path) == 2 else _entries(below)
            groups.setdefault("".join(path[:1]), []).extend(entries)
    return {heading: entries for heading, entries in groups.items() if entries}


def _named_entry(name: str, pieces: list[Piece]) -> list[_Entry]:
    prose = [piece for piece in pieces if piece.is_prose]
    return [_Entry(piece.opening(), name) for piece in prose[:1]]


def _entries(pieces: list[Piece]) -> list[_Entry]:
    """A list gives its entries, and prose the opening of each paragraph."""
    has_a_list = any(piece.is_entry for piece in pieces)
    entries = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=True):
        is_short = len(piece.text) <= _LONGEST_LEAD_IN
        if piece.kind == "text" and is_short and piece.text.endswith(COLONS) and following and following.is_entry:
            entries.append(_Entry(piece, is_lead_in=True))
        elif piece.is_entry or (piece.is_prose and (not has_a_list or piece is pieces[0])):
            entries.append(_Entry(piece.opening()))
    return entries


def _on_subject(groups: dict[str, list[_Entry]], subject: set[str]) -> dict[str, list[_Entry]]:
    """Keep to what is on the request's own subject, if headings of the notes name that."""
    narrowed = {}
    for heading, entries in groups.items():
        for entry in entries:
            if subject & words(heading):
                narrowed[heading] = entries
            elif subject & words(entry.name):
                hit, depth = entry.piece.hit, entry.piece.section.index(entry.name) + 1
                narrowed[entry.name] = _entries(_Notes(hit, entry.piece.section[:depth], ()).pieces())
    return narrowed or groups


class _Listing:
    def __init__(self, characters: int, language: Language) -> None:
        self.shaped = Shaped()
        self._room = characters
        self._language = language

    def add(self, groups: dict[str, list[_Entry]]) -> None:
        """The notes' own summary opens the report. Earlier headings have first call on the room."""
        highlights = next((heading for heading in groups if _HIGHLIGHTS.search(heading)), None)
        if highlights is not None:
            self.shaped.opening = self._claims([*groups.pop("", [])[:1], *groups.pop(highlights)])
        else:
            self.shaped.opening = self._claims(_take_first(groups))
        for heading, entries in groups.items():
            if entries:
                self.shaped.sections.append(Section(heading, self._as_many_as_fit(entries)))

    def add_earlier(self, notes: _Notes) -> None:
        groups = _groups(notes)
        highlights = [entries for heading, entries in groups.items() if _HIGHLIGHTS.search(heading)]
        entries = highlights[0] if highlights else _take_first(groups)
        self.shaped.sections.append(
            Section("".join(notes.headings[-1:]) or notes.hit.entry.title, self._claims(entries))
        )

    def _as_many_as_fit(self, entries: list[_Entry]) -> list[Claim]:
        size = sum(len(entry.name) + len(entry.piece.text) for entry in entries)
        if size <= self._room or len(entries) <= _ALWAYS_SHOWN + 1:
            return self._claims(entries)
        left_out = [entry for entry in entries[_ALWAYS_SHOWN:] if not entry.is_lead_in]
        names = ", ".join(entry.name for entry in left_out if entry.name)
        key = "report.more_named" if names else "report.more_listed"
        remark = translate(key, self._language, count=len(left_out), names=clip(names, _LONGEST_REMARK))
        return [*self._claims(entries[:_ALWAYS_SHOWN]), Claim(remark, [], place=self.shaped.new("remark"))]

    def _claims(self, entries: list[_Entry]) -> list[Claim]:
        claims = []
        place = self.shaped.new("bullet")
        for number, entry in enumerate(entries):
            self._room -= len(entry.name) + len(entry.piece.text)
            if not entry.is_lead_in:
                claims += self.shaped.cite(entry.piece, replace(place, item=number, label=entry.name))
            elif entry is not entries[-1]:
                claims.append(Claim(unmark(entry.piece.text), [], place=self.shaped.new("label")))
                place = self.shaped.new("bullet")
        return claims


def _take_first(groups: dict[str, list[_Entry]]) -> list[_Entry]:
    """Take the first entries out, to be the summary. They keep their heading, which may be "Removed"."""
    if len(groups) == 1:
        return groups.pop(next(iter(groups)))
    taken: list[_Entry] = []
    for heading, entries in groups.items():
        while entries and len(taken) < _SUMMARY_ENTRIES:
            entry = entries.pop(0)
            taken.append(replace(entry, name=entry.name or heading))
    return taken
