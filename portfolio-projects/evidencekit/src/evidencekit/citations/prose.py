"""A model's Markdown as sections of sentences, each with the sources that it cites."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from evidencekit.citations.check import Claim, overlap
from evidencekit.citations.layout import Place
from evidencekit.citations.outline import Piece, outline
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import has_words, squeeze
from evidencekit.language.markup import URL
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from evidencekit.models.fence import unfenced

_APPARATUS = pattern("drafts.apparatus")
_COVERED = 0.6  # of a sentence's words, for a later sentence's marker to count for it too
_LONGEST_RANGE = 50
LONGEST_LABEL = 4  # words that carry meaning: so short a heading or lead-in only names what follows

MARKER = re.compile(
    r"(?P<code>`[^`]*`)"  # in code, [1] is an index
    r"|[\[【]\^?(?:source\s*)?(?P<numbers>\d{1,6}(?:\s*[,，、–-]\s*\d{1,6})*)[\]】](?:\((?P<target>[^()\s]*)\))?",
    re.I,
)
_RANGE = re.compile(r"(\d+)(?:\s*[–-]\s*(\d+))?")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(\s*<?([^()\s<>]*)[^()]*\)")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_SPACE_BEFORE_STOP = re.compile(r" +([.,;:!?。，：])(?= |$)")

# While a paragraph is cut into sentences, each marker is held between two private-use characters.
_OPEN, _CLOSE = "\ue000", "\ue001"
_HELD = re.compile(f"{_OPEN}([^{_CLOSE}]*){_CLOSE}")
_HELD_AFTER_STOP = re.compile(f'([.!?。！？]["”’)]?)((?: ?{_OPEN}[^{_CLOSE}]*{_CLOSE})+)')


@dataclass
class Section:
    """A heading of a draft, and the sentences below it."""

    heading: str
    claims: list[Claim] = field(default_factory=list)


class _Sentence(NamedTuple):
    text: str
    markers: list[int]


def read_prose(markdown: str, evidence: Mapping[int, Evidence]) -> list[Section]:
    """Return a draft's sentences, cells and code, not yet checked. Its own references go: code builds those."""
    sections = []
    for part in outline(unfenced(markdown).replace(_OPEN, "").replace(_CLOSE, "")):
        section = Section(part.heading)
        for piece in part.pieces:
            section.claims += _read_piece(piece, part.pieces, evidence)
        if section.claims and not _APPARATUS.fullmatch(part.heading):
            sections.append(section)
    return sections


def _read_piece(piece: Piece, around: list[Piece], evidence: Mapping[int, Evidence]) -> list[Claim]:
    if piece.place.shape == "code":
        return [_unchecked(piece.text, [], piece.place)]
    if piece.place.shape == "cell":
        row = [other for other in around if _row_of(other) == _row_of(piece)]
        return _read_cell(piece, row)
    return _read_paragraph(piece, evidence)


def _unchecked(text: str, markers: list[int], place: Place) -> Claim:
    return Claim(text, markers, ["unchecked: it has only been read"], place=place)


def _row_of(piece: Piece) -> tuple[int, int]:
    return piece.place.block, piece.place.item


def _read_cell(piece: Piece, row: list[Piece]) -> list[Claim]:
    """A cell says nothing alone, so its claim names its row and its column. The first cell is that row's name."""
    is_alone = not any(_cited_sentences(other.text) for other in row[1:])
    if piece.place.column == 0 and not is_alone:
        return []
    label = "" if is_alone else _without_markers(piece.place.label)
    column = _without_markers(piece.place.column_name)
    corner = _without_markers(piece.place.corner)
    place = replace(piece.place, label=label, column_name=column, corner="" if URL.search(corner) else corner)
    named = ", ".join(filter(None, [label, column]))
    claims = []
    for sentence in _cited_sentences(piece.text):
        markers = sentence.markers or _markers_in(piece.text) or _markers_in(" ".join(other.text for other in row))
        text = f"{named}: {sentence.text}" if named else sentence.text
        claims.append(_unchecked(text, markers, replace(place, cell=sentence.text)))
    return claims


def _without_markers(text: str) -> str:
    return " ".join(sentence.text for sentence in _cited_sentences(text))


def _markers_in(text: str) -> list[int]:
    numbers = [number for marker in MARKER.finditer(text) for number in marked_numbers(marker["numbers"] or "")]
    return list(dict.fromkeys(numbers))


def _read_paragraph(piece: Piece, evidence: Mapping[int, Evidence]) -> list[Claim]:
    found = _cited_sentences(piece.text)
    claims = []
    for at, sentence in enumerate(found):
        markers = sentence.markers
        if not markers and piece.place.shape != "step":  # a step often opens with an order, which no source states
            markers = _borrowed_markers(sentence.text, found[at:], evidence)
        if piece.place.shape == "paragraph" and sentence is found[-1] and _is_lead_in(sentence):
            claims.append(_unchecked(sentence.text, [], replace(piece.place, shape="label")))
        else:
            claims.append(_unchecked(sentence.text, markers, piece.place))
    return claims


def _is_lead_in(sentence: _Sentence) -> bool:
    is_short = len(words(sentence.text)) <= LONGEST_LABEL
    return is_short and not sentence.markers and sentence.text.endswith((":", "："))


def _borrowed_markers(text: str, following: list[_Sentence], evidence: Mapping[int, Evidence]) -> list[int]:
    """One marker often closes several sentences. It covers those that clearly draw on it."""
    markers = next((sentence.markers for sentence in following if sentence.markers), [])
    grounds = "\n".join(evidence[number].grounds for number in markers if number in evidence)
    return markers if overlap(text, grounds) >= _COVERED else []


def _cited_sentences(paragraph: str) -> list[_Sentence]:
    text = MARKER.sub(_hold, paragraph)
    text = _LINK.sub(r"\1 (\2)", text)  # a link's target stays, so that it is checked
    text = _BOLD.sub(r"\1", text)
    text = _HELD_AFTER_STOP.sub(r"\2\1", text)  # a marker after the full stop belongs to the sentence before
    found = []
    for sentence in sentences(text):
        markers = [number for group in _HELD.findall(sentence) for number in marked_numbers(group)]
        bare = _SPACE_BEFORE_STOP.sub(r"\1", squeeze(_HELD.sub("", sentence)))
        if has_words(bare):
            found.append(_Sentence(bare, list(dict.fromkeys(markers))))
    return found


def _hold(marker: re.Match[str]) -> str:
    if marker["code"]:
        return marker["code"]
    target = f" ({marker['target']})" if marker["target"] else ""
    return f"{target}{_OPEN}{marker['numbers']}{_CLOSE}"


def marked_numbers(group: str) -> list[int]:
    """Read "1, 3-5" as 1, 3, 4 and 5."""
    numbers: list[int] = []
    for written_first, written_last in _RANGE.findall(group):
        first = int(written_first)
        last = max(first, int(written_last or first))
        numbers += range(first, min(last, first + _LONGEST_RANGE) + 1)
    return numbers
