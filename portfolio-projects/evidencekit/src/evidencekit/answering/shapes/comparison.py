"""Two things side by side: a table whose every cell is a quote."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evidencekit.answering.requests import Sides
from evidencekit.answering.shapes.pieces import Piece, Shaped, pieces_of
from evidencekit.citations.check import Claim
from evidencekit.citations.layout import Place
from evidencekit.citations.prose import Section
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language, has_han
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.index import Hit, PassageIndex
from evidencekit.retrieval.ranking import rank

_LEANS_BACK = pattern("questions.leans_back")
_ASPECTS = ("use", "limits", "speed")  # where the request names none
_LOOKED_AT = 40  # passages
_HOME_PIECES = 30
_JUDGED = 40  # sentences, for one cell
_ANSWERS = 0.0  # a reranker's logit
_MOST_ROWS = 12
_MOST_DIRECT = 4
_LONGEST_CELL = 400  # characters


@dataclass(frozen=True)
class _Cell:
    piece: Piece
    shown: str = ""  # of a table's row: the one value


_Row = tuple[_Cell | None, _Cell | None]


@dataclass(frozen=True)
class _Side:
    name: str
    own: set[str]  # the words that tell it from the other side
    hits: list[Hit]
    home: list[Piece]  # the section that is about it

    def is_named_in(self, text: str) -> bool:
        return self.own <= words(text)


def comparison(
    indexes: Sequence[PassageIndex], sides: Sides, models: LocalModels | None, language: Language
) -> Shaped | None:
    """Build the table. None if the sources say nothing of one side."""
    first = _side(indexes, sides.first, sides.second, models)
    second = _side(indexes, sides.second, sides.first, models)
    rows = _from_tables(first, second) | _from_headings(first, second)
    what = translate("compare.what", language)
    definitions = (_definition(first), _definition(second))
    if any(definitions):
        rows = {what: definitions, **rows}
    for name, question in _questions(sides, language, has_rows=len(rows) > 2).items():
        if not any(words(name) <= words(known) for known in rows):
            used = {cell.piece.text for row in rows.values() for cell in row if cell}
            pairs = ((first, second), (second, first))
            one, other = (_best(side, rival, name, question, used, models) for side, rival in pairs)
            if one or other or name in sides.aspects:
                rows[name] = (one, other)
    if not all(any(row[column] for row in rows.values()) for column in (0, 1)):
        return None
    shaped = Shaped()
    shaped.opening = _table(rows, (first, second), shaped)
    direct = _naming_both(indexes, first, second, models, shown={claim.text for claim in shaped.opening})
    place = shaped.new("bullet")
    claims = [claim for at, piece in enumerate(direct) for claim in shaped.cite(piece, _under(piece, place, at))]
    if claims:
        shaped.sections.append(Section(translate("compare.direct", language), claims))
    return shaped


def _under(piece: Piece, place: Place, item: int) -> Place:
    return replace(place, item=item, label="".join(piece.section[-1:]))


def _side(indexes: Sequence[PassageIndex], name: str, other: str, models: LocalModels | None) -> _Side:
    """Words that are no part of any title or heading, such as "plans" in "A and B plans", do not name a side."""
    hits = rank(indexes, name).hits[: _LOOKED_AT * 5]
    own = (words(name) - words(other)) or words(name)
    names = [named & own for hit in hits for named in _names_of(hit) if named & own]
    rival = words(other) - words(name)
    telling = [named for hit in hits for named in _names_of(hit) if named & own and not named & rival]
    best = max(telling, key=lambda named: (len(named & own), -len(named - words(name))), default=None)
    if best is None or (len(best & own) < len(own) / 2 and len(names) > 0):
        return _Side(name, own, hits, [])
    own = best & own
    homes = [
        (hit, depth) for hit in hits for depth in range(len(hit.passage.section) + 1) if _heads(hit, depth, own, rival)
    ]
    return _Side(name, own, hits, _home(homes, name, models))


def _names_of(hit: Hit) -> list[set[str]]:
    names = [hit.entry.title, *hit.passage.section]
    if hit.passage.kind == "row":
        names = [value for _, value in _cells(hit)[:1]] + [column for column, _ in _cells(hit)[1:]]
    return [words(name) for name in names]


def _heading(hit: Hit, depth: int) -> str:
    return [hit.entry.title, *hit.passage.section][depth]


def _heads(hit: Hit, depth: int, own: set[str], rival: set[str]) -> bool:
    named = words(_heading(hit, depth))
    return own <= named and not rival & named


def _home(homes: list[tuple[Hit, int]], name: str, models: LocalModels | None) -> list[Piece]:
    """Return the section that is most about a thing: the one that best says what it is, or else the best match."""
    sections: dict[tuple[str, ...], list[Piece]] = {}
    for hit, depth in sorted(homes, key=lambda home: _distance(home, name)):
        headings = hit.passage.section[:depth]
        key = (hit.entry.key, *headings)
        if key not in sections and len(sections) < _MOST_ROWS:
            below = [each for each in hit.index.hits_at(hit.entry.key) if each.passage.section[:depth] == headings]
            sections[key] = pieces_of(below[:_HOME_PIECES])
    candidates = [pieces for pieces in sections.values() if any(piece.is_prose for piece in pieces)]
    openings = [next(piece for piece in pieces if piece.is_prose) for pieces in candidates]
    scores = _relevance(f"What is {name}?", openings, models) or [0.0] * len(candidates)
    return candidates[scores.index(max(scores))] if candidates else []


def _distance(home: tuple[Hit, int], name: str) -> int:
    """Count the words of a heading that are not the thing's name. What follows a dash or a bracket describes it."""
    heading = _heading(*home).partition(" — ")[0].partition("(")[0]
    return len(words(heading) ^ words(name))


def _relevance(question: str, pieces: list[Piece], models: LocalModels | None) -> list[float]:
    texts = [f"{''.join(piece.section[-1:])}: {piece.text}" for piece in pieces]
    is_english = not any(map(has_han, [question, *texts]))
    judge = models.for_job("reranking", english=is_english) if models and pieces else None
    return judge.judge(question, texts) if judge else []


def _cells(hit: Hit) -> list[tuple[str, str]]:
    cells: list[tuple[str, str]] = []
    for part in hit.passage.reading.split("; "):
        column, colon, value = part.partition(": ")
        if colon or not cells:
            cells.append((column, value) if colon else ("", part))
        else:
            cells[-1] = (cells[-1][0], f"{cells[-1][1]}; {part}")
    return cells


def _from_tables(first: _Side, second: _Side) -> dict[str, _Row]:
    """Take over a source's table that has the two as its rows, or as its columns."""
    ones, others = _table_values(first), _table_values(second)
    return {name: (ones[table, name], others[table, name]) for table, name in ones if (table, name) in others}


def _table_values(side: _Side) -> dict[tuple[str, str], _Cell]:
    values: dict[tuple[str, str], _Cell] = {}
    for hit in sorted((hit for hit in side.hits if hit.passage.kind == "row"), key=lambda hit: hit.id):
        (_, name), *cells = _cells(hit)
        piece = Piece(hit, "row", hit.passage.text)
        table = repr([hit.entry.key, hit.passage.section])
        for column, value in cells:
            if _is_name_of(side, name):
                values.setdefault((table, column), _Cell(piece, value))
            elif _is_name_of(side, column):
                values.setdefault((table, name), _Cell(piece, value))
    return values


def _is_name_of(side: _Side, text: str) -> bool:
    return bool(words(text) & side.own) and words(text) <= words(side.name)


def _from_headings(first: _Side, second: _Side) -> dict[str, _Row]:
    """Where both sections have a heading of the same name, that is a row."""
    ones, others = _openings(first), _openings(second)
    return {name: (ones[name], others[name]) for name in ones if name in others and ones[name] != others[name]}


def _openings(side: _Side) -> dict[str, _Cell]:
    openings: dict[str, _Cell] = {}
    for piece in side.home:
        if piece.kind != "code" and piece.section and not piece.hit.passage.term:
            openings.setdefault(piece.section[-1], _Cell(piece.opening()))
    return openings


def _definition(side: _Side) -> _Cell | None:
    opening = [piece for piece in side.home if piece.is_prose and piece.kind != "row"][:3]
    sentences = [piece.opening() for piece in opening if piece.text.rstrip(")").endswith((".", "。"))]
    return _Cell(sentences[0]) if sentences else None


def _questions(sides: Sides, language: Language, has_rows: bool) -> dict[str, str]:
    """Return each further row's name, and its question with {} for the side."""
    if sides.aspects:
        return {aspect: "{} " + aspect.replace("{", "").replace("}", "") for aspect in sides.aspects}
    if has_rows:
        return {}
    return {
        translate(f"compare.{each}", language): translate(f"compare.ask_{each}", language, side="{}")
        for each in _ASPECTS
    }


def _best(
    side: _Side, rival: _Side, aspect: str, question: str, used: set[str], models: LocalModels | None
) -> _Cell | None:
    """Return the sentence on this side alone that best answers. With no model to judge, it must name the aspect."""
    asked = question.format(side.name)
    indexes = list({id(hit.index): hit.index for hit in side.hits}.values())
    elsewhere = _sentences(rank(indexes, asked).hits[:_LOOKED_AT])
    pool = [sentence for piece in side.home for sentence in piece.sentences()]
    pool += [each for each in elsewhere if side.is_named_in(each.text) and words(side.name) <= _around(each)]
    usable = [
        each for each in pool if _stands_alone(each) and each.text not in used and not rival.is_named_in(each.text)
    ]
    usable.sort(key=lambda each: -len(words(asked) & _around(each)))
    usable = usable[:_JUDGED]
    scores = _relevance(asked, usable, models)
    if scores and max(scores) > _ANSWERS:
        return _Cell(usable[scores.index(max(scores))])
    naming = [each for each in usable if words(aspect) <= words(each.text)]
    return _Cell(naming[0]) if naming else None


def _around(piece: Piece) -> set[str]:
    return words(" ".join([piece.hit.entry.title, *piece.section, piece.text]))


def _sentences(hits: list[Hit]) -> list[Piece]:
    return [sentence for hit in hits for piece in pieces_of([hit]) for sentence in piece.sentences()]


def _stands_alone(sentence: Piece) -> bool:
    is_whole = sentence.text.endswith((".", "。", ".)")) and len(sentence.text) <= _LONGEST_CELL
    return sentence.is_prose and is_whole and not _LEANS_BACK.match(sentence.text)


def _naming_both(
    indexes: Sequence[PassageIndex], first: _Side, second: _Side, models: LocalModels | None, shown: set[str]
) -> list[Piece]:
    hits = rank(indexes, f"{first.name} {second.name}").hits[:_LOOKED_AT]
    both = [each for each in _sentences(hits) if first.is_named_in(each.text) and second.is_named_in(each.text)]
    fresh = list({each.text: each for each in both if _stands_alone(each) and each.text not in shown}.values())
    scores = _relevance(f"What is the difference between {first.name} and {second.name}?", fresh, models)
    if scores:
        judged = sorted(zip(scores, fresh, strict=True), key=lambda pair: -pair[0])
        fresh = [piece for score, piece in judged if score > _ANSWERS]
    return fresh[:_MOST_DIRECT]


def _table(rows: dict[str, _Row], sides: tuple[_Side, _Side], shaped: Shaped) -> list[Claim]:
    table = shaped.new("cell")
    claims = []
    for number, (name, row) in enumerate(list(rows.items())[:_MOST_ROWS]):
        for column, (side, cell) in enumerate(zip(sides, row, strict=True), 1):
            if cell:
                place = replace(table, item=number, label=name, column=column, column_name=side.name, cell=cell.shown)
                claims += shaped.cite(cell.piece, place)
    return claims
