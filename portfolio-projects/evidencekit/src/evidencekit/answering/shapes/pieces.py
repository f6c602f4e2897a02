"""Passages taken apart into their paragraphs, entries and code, and put together again as a shaped answer."""

from dataclasses import dataclass, field, replace
from itertools import count

from evidencekit.answering.quoting import quoted
from evidencekit.citations.check import Claim, quotation
from evidencekit.citations.layout import Place, Shape
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import has_words, squeeze
from evidencekit.language.markup import unmark
from evidencekit.language.scripts import has_han
from evidencekit.language.sentences import sentence_spans
from evidencekit.language.wordlists import pattern
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.index import Hit

ANSWERS = 0.0  # the logit above which a reranker holds a text to answer
COLONS = (":", "：")
_RELEASE_NOTES = pattern("requests.release_notes")
_SHORTEST_OPENING = 40  # characters: "Note." or "Deprecated." says too little alone


@dataclass(frozen=True)
class Piece:
    """One block of a document. `kind` is text, item, step, code or row."""

    hit: Hit
    kind: str
    text: str

    @property
    def section(self) -> list[str]:
        """The headings that it stands under."""
        return self.hit.passage.section

    @property
    def is_entry(self) -> bool:
        """Whether it is an entry of a list, or a row."""
        return self.kind in ("item", "step", "row")

    @property
    def is_prose(self) -> bool:
        """Whether it says something in words, and is more than a link or a caption."""
        is_a_link = self.hit.passage.kind == "links" and self.kind == "text"
        return self.kind != "code" and not is_a_link and len(self.text) >= _SHORTEST_OPENING // 2

    def sentences(self) -> list["Piece"]:
        """Return each of its sentences."""
        if self.kind in ("code", "row"):
            return [self]
        return [replace(self, text=self.text[start:end]) for start, end in sentence_spans(self.text)]

    def opening(self) -> "Piece":
        """Return its first sentence, or as many as it takes to say something."""
        ends = [end for _, end in sentence_spans(self.text) if end >= _SHORTEST_OPENING]
        return replace(self, text=self.text[: ends[0]]) if ends and self.kind != "row" else self


def is_news(title: str) -> bool:
    """Say whether a document lists what a release changed. That neither describes a thing, nor is a procedure."""
    return bool(_RELEASE_NOTES.search(title))


def logits(question: str, texts: list[str], models: LocalModels | None) -> list[float]:
    """Return how well each text answers, by the reranker; nothing if there is no reranker."""
    is_english = not any(map(has_han, [question, *texts]))
    judge = models.for_job("reranking", english=is_english) if models and texts else None
    return judge.judge(question, texts) if judge else []


def pieces_of(hits: list[Hit]) -> list[Piece]:
    """Return the blocks of some passages, in order. A block that was cut between passages is whole again."""
    snapshot = (hits[0].index.snapshot(hits[0].entry) or "") if hits else ""
    pieces: list[Piece] = []
    for piece in (piece for hit in hits for piece in _pieces_in(hit)):
        joined = _joined(pieces[-1], piece, snapshot) if pieces else None
        if joined:
            pieces[-1] = joined
        else:
            pieces.append(piece)
    return pieces


def _pieces_in(hit: Hit) -> list[Piece]:
    passage = hit.passage
    if passage.kind == "row" or (passage.kind == "code" and not passage.parts):
        return [Piece(hit, passage.kind, passage.text)]
    pieces = []
    position = 0
    for kind, start, end in [*passage.parts, ("text", len(passage.text), len(passage.text))]:
        between = [text.strip() for text in passage.text[position:start].split("\n\n")]
        # An index from before `parts` was kept shows code only by its line breaks.
        pieces += [Piece(hit, "code" if "\n" in text else "text", text) for text in between]
        pieces.append(Piece(hit, kind, passage.text[start:end]))
        position = end
    return [piece for piece in pieces if has_words(piece.text) or (piece.kind == "code" and piece.text)]


def _joined(first: Piece, second: Piece, snapshot: str) -> Piece | None:
    if first.kind != second.kind or first.kind == "row" or first.section != second.section:
        return None
    for between in ("\n", "\n\n") if first.kind == "code" else (" ", ""):
        if first.text + between + second.text in snapshot:
            return replace(first, text=first.text + between + second.text)
    return None


@dataclass
class Shaped:
    """An answer being put together. Its claims cite `evidence` by position, from 1."""

    opening: list[Claim] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)  # what was asked for, and has no place in it
    _blocks: "count[int]" = field(default_factory=count)

    def new(self, shape: Shape) -> Place:
        """Begin a paragraph, a list or a table."""
        return Place(shape, next(self._blocks))

    def cite(self, piece: Piece, place: Place) -> list[Claim]:
        """Return a piece as a claim, or nothing if its document has just been replaced."""
        passage = piece.hit.passage
        is_in_a_short_list = piece.is_entry and len(passage.parts) > 1 and piece.text in passage.text
        item = quoted(piece.hit, None if is_in_a_short_list or piece.kind == "row" else piece.text)
        if item is None:
            return []
        if piece.kind == "code":
            item = replace(item, code=True, reading="")
            return [replace(quotation(piece.text, self.numbered(item)), place=replace(place, shape="code"))]
        words = unmark(piece.text) if piece.hit.entry.marked_up else piece.text
        words = item.text if piece.kind == "row" else squeeze(words)
        return [replace(quotation(words, self.numbered(item)), place=place)]

    def numbered(self, item: Evidence) -> Evidence:
        """Add a quote to the evidence, unless it is there."""
        for known in self.evidence:
            if (known.url, known.quote, known.section) == (item.url, item.quote, item.section):
                return known
        self.evidence.append(replace(item, id=len(self.evidence) + 1, answer=""))
        return self.evidence[-1]
