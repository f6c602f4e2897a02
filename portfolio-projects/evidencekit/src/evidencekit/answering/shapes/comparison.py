"""Two things side by side: a table whose every cell is a quote. A cell that nothing clearly fills stays empty."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from evidencekit.answering.requests import Sides
from evidencekit.answering.shapes.pieces import ANSWERS, Piece, Shaped
from evidencekit.answering.shapes.sides import Side, relevance, sentences_on, side_of, whole_sentences
from evidencekit.citations.check import Claim
from evidencekit.citations.prose import Section
from evidencekit.language.messages import translate
from evidencekit.language.scripts import Language
from evidencekit.language.terms import words
from evidencekit.models.local.models import LocalModels
from evidencekit.retrieval.index import Hit, PassageIndex

_FEWEST_WORDS = 6  # a shorter paragraph is a caption, or a note on a version
_ALIKE = 0.5  # of two cells' words: such a row tells no difference
_INTRODUCTION = 6  # paragraphs at the top of a thing's own section
_JUDGED = 40  # sentences, for one cell
_MOST_ROWS = 12
_MOST_DIRECT = 5


@dataclass(frozen=True)
class _Cell:
    piece: Piece
    shown: str = ""  # of a table's row: the one value


_Row = tuple[_Cell | None, _Cell | None]


def comparison(
    indexes: Sequence[PassageIndex], sides: Sides, models: LocalModels | None, language: Language
) -> Shaped | None:
    """Build the table. None if the sources say nothing of one side."""
    first, second = side_of(indexes, sides.first, sides.second), side_of(indexes, sides.second, sides.first)
    finder = _Finder(indexes, models)
    rows = {translate("compare.what", language): (finder.definition(first), finder.definition(second))}
    rows |= _from_tables(first, second) | _from_headings(first, second, finder)
    for aspect in sides.aspects:
        if not any(words(aspect) <= words(known) for known in rows):
            rows[aspect] = (finder.best(first, second, aspect), finder.best(second, first, aspect))
    on_both = finder.on_both(first, second)
    rows[translate("compare.against", language)] = (finder.about(first, on_both), finder.about(second, on_both))
    rows = {name: row for name, row in rows.items() if any(row)}
    if not all(any(row[column] for row in rows.values()) for column in (0, 1)):
        return None
    shaped = Shaped(
        unanswered=[aspect for aspect in sides.aspects if not any(words(aspect) <= words(each) for each in rows)]
    )
    shaped.opening = _table(rows, (first, second), shaped)
    place = shaped.new("bullet")
    direct = enumerate(finder.fresh(on_both)[:_MOST_DIRECT])
    if claims := [claim for at, piece in direct for claim in shaped.cite(piece, replace(place, item=at))]:
        shaped.sections.append(Section(translate("compare.direct", language), claims))
    return shaped


@dataclass
class _Finder:
    """Chooses sentences, and none of them twice."""

    indexes: Sequence[PassageIndex]
    models: LocalModels | None
    _used: list[set[str]] = field(default_factory=list)

    def _take(self, sentences: list[Piece]) -> _Cell | None:
        self._used += [words(sentence.text) for sentence in sentences[:1]]
        return _Cell(sentences[0]) if sentences else None

    def fresh(self, sentences: list[Piece]) -> list[Piece]:
        return [sentence for sentence in sentences if words(sentence.text) not in self._used]

    def _answering(self, question: str, sentences: list[Piece]) -> list[Piece]:
        """Return those that answer, the best first. With no model to judge, their order stands."""
        scores = relevance(question, sentences[:_JUDGED], self.models)
        if not scores:
            return sentences
        judged = sorted(zip(scores, sentences, strict=False), key=lambda pair: -pair[0])
        return [sentence for score, sentence in judged if score > ANSWERS]

    def definition(self, side: Side) -> _Cell | None:
        """A writer says what a thing is where its section begins."""
        question = f"What is {side.name}?"
        top = [piece for piece in side.home if piece.kind == "text" and piece.is_prose][:_INTRODUCTION]
        opening = [piece.opening() for piece in top if len(words(piece.text)) >= _FEWEST_WORDS]
        naming = self._answering(question, [each for each in opening if side.is_named_in(each.text)])
        if naming or opening:
            return self._take(naming or opening)
        about = [each for each in self.fresh(sentences_on(self.indexes, side.name)) if side.is_subject_of(each)]
        return self._take(self._answering(question, about))

    def about(self, side: Side, sentences: list[Piece]) -> _Cell | None:
        return self._take([each for each in self.fresh(sentences) if side.is_subject_of(each)])

    def best(self, side: Side, rival: Side, aspect: str) -> _Cell | None:
        """A reranker likes any sentence that names the thing, so it must like this one more for the aspect."""
        asked = f"{side.name} {aspect}"
        at_home = whole_sentences(side.home)
        elsewhere = [each for each in sentences_on(self.indexes, asked) if side.is_subject_of(each)]
        pool = [each for each in self.fresh(whole_sentences(elsewhere + at_home)) if not rival.is_subject_of(each)]
        naming = [each for each in pool if words(aspect) <= words(" ".join([each.text, *each.section[-1:]]))]
        pool = [*naming, *(each for each in pool if each not in naming)][:_JUDGED]
        scores = zip(relevance(asked, pool, self.models), relevance(side.name, pool, self.models), pool, strict=False)
        gains = [(score - bare, each) for score, bare, each in scores if score > max(bare, ANSWERS)]
        return self._take([each for _, each in sorted(gains, key=lambda pair: -pair[0])] or naming)

    def on_both(self, first: Side, second: Side) -> list[Piece]:
        found = sentences_on(self.indexes, f"{first.name} {second.name}") + whole_sentences(first.home + second.home)
        both = [
            each for each in whole_sentences(found) if first.is_named_in(each.text) and second.is_named_in(each.text)
        ]
        question = f"What is the difference between {first.name} and {second.name}?"
        return self._answering(question, both)


def _cells(hit: Hit) -> list[tuple[str, str]]:
    cells: list[tuple[str, str]] = []
    for part in hit.passage.reading.split("; "):
        column, colon, value = part.partition(": ")
        if colon or not cells:
            cells.append((column, value) if colon else ("", part))
        else:
            cells[-1] = (cells[-1][0], f"{cells[-1][1]}; {part}")
    return cells


def _from_tables(first: Side, second: Side) -> dict[str, _Row]:
    """Take over a source's table that has the two as its rows, or as its columns."""
    ones, others = _table_values(first), _table_values(second)
    return {name: (ones[table, name], others[table, name]) for table, name in ones if (table, name) in others}


def _table_values(side: Side) -> dict[tuple[str, str], _Cell]:
    """Return a side's values, by their table and name. One that two rows give is ambiguous, and left out."""
    values: list[tuple[tuple[str, str], _Cell]] = []
    for hit in sorted((hit for hit in side.hits if hit.passage.kind == "row"), key=lambda hit: hit.id):
        (_, name), *cells = _cells(hit)
        piece = Piece(hit, "row", hit.passage.text)
        table = repr([hit.entry.key, hit.passage.section])
        for column, value in cells:
            if _is_name_of(side, name):
                values.append(((table, column), _Cell(piece, value)))
            elif _is_name_of(side, column):
                values.append(((table, name), _Cell(piece, value)))
    counts = Counter(key for key, _ in values)
    return {key: cell for key, cell in values if counts[key] == 1}


def _is_name_of(side: Side, text: str) -> bool:
    return bool(words(text) & side.own) and words(text) <= words(side.name)


def _from_headings(first: Side, second: Side, finder: _Finder) -> dict[str, _Row]:
    """Where both sections have a heading of the same name, that is a row."""
    ones, others = _openings(first), _openings(second)
    rows: dict[str, _Row] = {}
    for name in [name for name in ones if name in others]:
        one, other = ones[name].piece, others[name].piece
        shared, together = words(one.text) & words(other.text), words(one.text) | words(other.text)
        if finder.fresh([one, other]) and len(shared) < _ALIKE * len(together):
            rows[name] = (ones[name], others[name])
    return rows


def _openings(side: Side) -> dict[str, _Cell]:
    openings: dict[str, _Cell] = {}
    for piece in side.home:
        if piece.kind != "code" and piece.section and not piece.hit.passage.term:
            openings.setdefault(piece.section[-1], _Cell(piece.opening()))
    return openings


def _table(rows: dict[str, _Row], sides: tuple[Side, Side], shaped: Shaped) -> list[Claim]:
    table = shaped.new("cell")
    claims = []
    for number, (name, row) in enumerate(list(rows.items())[:_MOST_ROWS]):
        for column, (side, cell) in enumerate(zip(sides, row, strict=True), 1):
            if cell:
                place = replace(table, item=number, label=name, column=column, column_name=side.name, cell=cell.shown)
                claims += shaped.cite(cell.piece, place)
    return claims
