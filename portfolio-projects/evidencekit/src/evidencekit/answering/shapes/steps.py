"""How to do something: the section that answers, in its own order, with its code."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.shapes.pieces import ANSWERS, Piece, Shaped, is_news, logits, pieces_of
from evidencekit.citations.check import Claim
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.language.terms import words
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.index import PassageIndex

_TRIED = 6  # of the best quotes
_MOST_PIECES = 24
_JUDGED = 1200  # characters: about what a reranker reads
_REACH = 4  # blocks from the quote, within which its steps must lie
_FEWEST_ENTRIES = 3  # for a list that is not numbered to be taken as steps


def steps(
    indexes: Sequence[PassageIndex],
    part: SubQuestion,
    best: list[Evidence],
    characters: int,
    models: LocalModels | None,
) -> Shaped | None:
    """Lay out the first section, of those that `best` quotes, that has steps or code near the quote; or a list."""
    found = []
    for item in best[:_TRIED]:
        if is_news(item.title):
            continue
        hits = next(filter(None, (index.hits_at(item.url) for index in indexes)), [])
        headings = _procedure(item, words(part.whole))
        below = [hit for hit in hits if hit.passage.section[: len(headings)] == headings]
        own = [hit for hit in below if hit.passage.section == headings or headings != item.section]
        pieces = _around(pieces_of([hit for hit in own if hit.passage.kind != "links"]), item, characters)
        if starts := _starts(pieces, len(headings)):
            shaped = Shaped()
            claims = _numbered(pieces, starts, len(headings), shaped)
            section = Section("".join(headings[-1:]) or item.title, claims)
            if _is_about_something_else(section, part.text, models):
                continue
            shaped.sections.append(section)
            if pieces[starts[0]].kind != "item":
                return shaped
            if item.section == best[0].section:
                found.append(shaped)
    return next(iter(found), None)


def _is_about_something_else(section: Section, request: str, models: LocalModels | None) -> bool:
    """A list or some code can stand beside a good quote, or suit the scene, and not say how to do what is asked."""
    text = " ".join([section.heading, *(claim.text for claim in section.claims)])
    return any(score <= ANSWERS for score in logits(request, [text[:_JUDGED]], models))


def _procedure(item: Evidence, asked: set[str]) -> list[str]:
    """Return the headings of a quote's section; or of the one above, if that one's is nearer to the request."""
    parent = item.section[:-1]
    if parent and len(words(parent[-1]) & asked) > max(1, len(words(item.section[-1]) & asked)):
        return parent
    return item.section


def _around(pieces: list[Piece], item: Evidence, characters: int) -> list[Piece]:
    """Keep a section's beginning, or what begins at the quote if that lies beyond. Nothing, if no step is near it."""
    quoted = [at for at, piece in enumerate(pieces) if piece.text in item.quote or item.quote in piece.text]
    if not quoted:
        return []
    near = pieces[max(0, quoted[0] - _REACH) : quoted[-1] + _REACH + 1]
    if not any(piece.kind in ("code", "step", "item") for piece in near):
        return []
    from_the_top = _fitting(pieces, characters)
    if quoted[0] < len(from_the_top):
        return from_the_top
    start = quoted[0]
    while start and pieces[start].kind != "text":  # back to the words that lead into it
        start -= 1
    return _fitting(pieces[start:], characters)


def _fitting(pieces: list[Piece], characters: int) -> list[Piece]:
    """A list is never cut short: half of a procedure can do harm."""
    kept: list[Piece] = []
    for at, piece in enumerate(pieces):
        is_in_a_list = any(each.kind == "step" for each in kept) and any(
            each.kind == "step" for each in pieces[at : at + _REACH]
        )
        if (characters < 0 or at >= _MOST_PIECES) and piece.kind == "text" and not is_in_a_list:
            break
        characters -= len(piece.text)
        kept.append(piece)
    return kept


def _starts(pieces: list[Piece], depth: int) -> list[int]:
    """Return where each step begins: at a numbered entry, a heading, the words before some code, or any entry."""
    numbered = [at for at, piece in enumerate(pieces) if piece.kind == "step"]
    if numbered:
        return numbered
    sections = [piece.section for piece in pieces]
    headed = [at for at, section in enumerate(sections) if len(section) > depth and sections.index(section) == at]
    before_code = [at for at, pair in enumerate(pairwise(pieces)) if pair[0].kind != "code" and pair[1].kind == "code"]
    entries = [at for at, piece in enumerate(pieces) if piece.kind == "item"]
    if len(entries) >= max(_FEWEST_ENTRIES, len(before_code)):
        return entries
    return sorted({*headed, *before_code}) if before_code else []


def _numbered(pieces: list[Piece], starts: list[int], depth: int, shaped: Shaped) -> list[Claim]:
    """A step keeps its code and the first remark after it. Of what precedes the steps, the nearest words stay."""
    claims = []
    for piece in pieces[max(0, starts[0] - 1) : starts[0]]:
        claims += shaped.cite(piece, shaped.new("paragraph"))
    place = shaped.new("bullet" if pieces[starts[0]].kind == "item" else "step")
    for number, (start, end) in enumerate(pairwise([*starts, len(pieces)])):
        step = pieces[start:end]
        opens_a_heading = start == 0 or pieces[start - 1].section != step[0].section
        label = "".join(step[0].section[depth:][-1:]) if opens_a_heading else ""
        remarks = [piece for piece in step[1:] if piece.kind == "text"]
        for piece in step:
            is_past_the_list = end == len(pieces) and step[0].is_entry and piece in remarks
            if piece not in remarks[1:] and not is_past_the_list:
                claims += shaped.cite(piece, replace(place, item=number, label=label))
    return claims
