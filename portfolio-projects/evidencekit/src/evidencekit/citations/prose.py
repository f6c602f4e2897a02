"""A model's Markdown as sections of sentences, each with the sources that it cites."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evidencekit.citations.check import Claim, overlap
from evidencekit.citations.outline import outline
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import has_words, squeeze
from evidencekit.language.sentences import sentences
from evidencekit.language.wordlists import pattern

_APPARATUS = pattern("drafts.apparatus")
_COVERED = 0.6  # of a sentence's words, for a later sentence's marker to count for it too
_LONGEST_RANGE = 50

MARKER = re.compile(
    r"(?P<code>`[^`]*`)"  # in code, [1] is an index
    r"|[\[【]\^?(?:source\s*)?(?P<numbers>\d{1,6}(?:\s*[,，、–-]\s*\d{1,6})*)[\]】](?:\((?P<target>[^()\s]*)\))?",
    re.I,
)
_RANGE = re.compile(r"(\d+)(?:\s*[–-]\s*(\d+))?")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(\s*<?([^()\s<>]*)[^()]*\)")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_SPACE_BEFORE_STOP = re.compile(r" +([.,;!?。，])(?= |$)")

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
    """Return a draft's sentences, not yet checked. Its own references and limitations go: code builds those."""
    sections = []
    for part in outline(markdown.replace(_OPEN, "").replace(_CLOSE, "")):
        section = Section(part.heading)
        for paragraph in part.paragraphs:
            section.claims += _read_paragraph(paragraph, evidence)
        if section.claims and not _APPARATUS.fullmatch(part.heading):
            sections.append(section)
    return sections


def _read_paragraph(paragraph: str, evidence: Mapping[int, Evidence]) -> list[Claim]:
    found = _cited_sentences(paragraph)
    claims = []
    for at, sentence in enumerate(found):
        is_lead_in = not sentence.markers and sentence.text.endswith((":", "："))
        if not is_lead_in:
            markers = sentence.markers or _borrowed_markers(sentence.text, found[at:], evidence)
            claims.append(Claim(sentence.text, markers, ["unchecked: it has only been read"]))
    return claims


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
