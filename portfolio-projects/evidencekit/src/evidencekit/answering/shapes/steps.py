"""How to do something: the section that answers, in its own order, with its code."""

from collections.abc import Sequence
from dataclasses import replace

from evidencekit.answering.shapes.pieces import Piece, Shaped, pieces_of
from evidencekit.citations.check import Claim
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.language.terms import words
from evidencekit.retrieval.index import Hit, PassageIndex

_TRIED = 3  # of the best quotes
_MOST_PIECES = 24
_CLOSING = 1  # paragraphs after the last step


def steps(indexes: Sequence[PassageIndex], request: str, best: list[Evidence], characters: int) -> Shaped | None:
    """Lay out the first section, of those that `best` quotes, that has code or a numbered list."""
    for item in best[:_TRIED]:
        hits = next(filter(None, (index.hits_at(item.url) for index in indexes)), [])
        headings, pieces = _procedure(hits, item, words(request))
        pieces = _within(pieces, item, characters)
        if any(piece.kind in ("code", "step") for piece in pieces):
            shaped = Shaped()
            claims = _numbered(pieces, len(headings), shaped)
            shaped.sections.append(Section("".join(headings[-1:]) or item.title, claims))
            return shaped
    return None


def _procedure(hits: list[Hit], item: Evidence, asked: set[str]) -> tuple[list[str], list[Piece]]:
    """Return the section that a quote is in; or the one above, if that one's heading is nearer to the request."""
    headings = item.section
    parent = headings[:-1]
    if parent and len(words(parent[-1]) & asked) > max(1, len(words(headings[-1]) & asked)):
        headings = parent
    below = pieces_of([hit for hit in hits if hit.passage.section[: len(headings)] == headings])
    own = [piece for piece in below if piece.section == headings]
    is_complete = headings == item.section and any(piece.kind in ("code", "step") for piece in own)
    return headings, own if is_complete else below


def _within(pieces: list[Piece], item: Evidence, characters: int) -> list[Piece]:
    """Keep a section's beginning. If the quote lies beyond that, keep what begins with the quote."""
    quoted = next((at for at, piece in enumerate(pieces) if piece.text in item.quote or item.quote in piece.text), 0)
    kept = _fitting(pieces, characters)
    return kept if quoted < len(kept) else _fitting(pieces[quoted:], characters)


def _fitting(pieces: list[Piece], characters: int) -> list[Piece]:
    kept = []
    for piece in pieces[:_MOST_PIECES]:
        if characters < 0 and piece.kind == "text":
            break
        characters -= len(piece.text)
        kept.append(piece)
    return kept


def _numbered(pieces: list[Piece], depth: int, shaped: Shaped) -> list[Claim]:
    """What stands before the first step and after the last stays as paragraphs."""
    starts = _starts(pieces, depth)
    last = max(at for at, piece in enumerate(pieces) if piece.kind in ("code", "step") or at in starts)
    place = shaped.new("step" if len(starts) > 1 else "paragraph")
    claims = []
    for at, piece in enumerate(pieces[: last + 1 + _CLOSING]):
        number = len([start for start in starts if start <= at])
        if number == 0 or at > last or len(starts) == 1:
            claims += shaped.cite(piece, shaped.new("paragraph"))
        else:
            claims += shaped.cite(piece, replace(place, item=number, label="".join(piece.section[depth:][-1:])))
    return claims


def _starts(pieces: list[Piece], depth: int) -> list[int]:
    """Return where each step begins: at a numbered entry, or else at the words that lead to some code."""
    if numbered := [at for at, piece in enumerate(pieces) if piece.kind == "step"]:
        return numbered
    starts: list[int] = []
    for at, piece in enumerate(pieces):
        previous = pieces[at - 1] if at else None
        opens_a_heading = len(piece.section) > depth and (previous is None or previous.section != piece.section)
        follows_code = bool(starts) and previous is not None and previous.kind == "code"
        leads_to_code = any(other.kind == "code" for other in pieces[at + 1 : None if starts else at + 2])
        if opens_a_heading or (piece.kind != "code" and leads_to_code and (follows_code or not starts)):
            starts.append(at)
    return starts
