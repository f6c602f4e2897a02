"""Tables whose cells are boxed by drawn lines. Where a line is missing, two cells are one."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from evidencekit.documents.geometry import Cell, Rule, Rules, area_of, lines_of, wrapped_text
from evidencekit.documents.grid import Merge, Row, is_figure, merge_cells

_TOUCHING = 2.5  # points
_MOST_RULES = 500  # in one direction; more is a drawing

Spot = tuple[int, int]  # row, column


@dataclass
class RuledTable:
    """A table's rows, and the cells of the page that it took."""

    rows: list[Row]
    cells: list[Cell]


def joined(rules: Iterable[Rule]) -> tuple[Rule, ...]:
    """Join the pieces of each line: many programs draw a table cell by cell."""
    pieces = sorted(rules)
    places = _distinct(rule.at for rule in pieces)
    whole: list[Rule] = []
    for rule in sorted(rule._replace(at=places[bisect(places, rule.at) - 1]) for rule in pieces):
        if whole and whole[-1].at == rule.at and rule.start - whole[-1].end < _TOUCHING:
            whole[-1] = whole[-1]._replace(end=max(whole[-1].end, rule.end))
        else:
            whole.append(rule)
    return tuple(whole) if len(whole) <= _MOST_RULES else ()


def _distinct(places: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for place in sorted(places):
        if not kept or place - kept[-1] > _TOUCHING:
            kept.append(place)
    return kept


def _reaches(rule: Rule, place: float) -> bool:
    return rule.start - _TOUCHING <= place <= rule.end + _TOUCHING


def _frames(rules: Rules) -> list[Rules]:
    """Group the lines that touch each other."""
    groups: list[tuple[set[Rule], set[Rule]]] = []
    for upright in rules.upright:
        levels = {rule for rule in rules.level if _reaches(rule, upright.at) and _reaches(upright, rule.at)}
        uprights = {upright}
        for group in [group for group in groups if group[0] & levels]:
            groups.remove(group)
            levels |= group[0]
            uprights |= group[1]
        groups.append((levels, uprights))
    return [Rules(tuple(levels), tuple(uprights)) for levels, uprights in groups if len(levels) > 1]


def ruled_tables(cells: list[Cell], rules: Rules) -> list[RuledTable]:
    """Find a page's ruled tables."""
    tables = []
    for frame in _frames(rules):
        if table := _Grid(frame).filled(cells):
            tables.append(table)
            taken = set(map(id, table.cells))
            cells = [cell for cell in cells if id(cell) not in taken]
    return tables


class _Grid:
    def __init__(self, frame: Rules) -> None:
        self._frame = frame
        sides = [min(rule.start for rule in frame.level), max(rule.end for rule in frame.level)]
        ends = [min(rule.start for rule in frame.upright), max(rule.end for rule in frame.upright)]
        self._xs = _distinct([*(rule.at for rule in frame.upright), *sides])
        self._ys = _distinct([*(rule.at for rule in frame.level), *ends])

    def filled(self, cells: list[Cell]) -> RuledTable | None:
        xs, ys = self._xs, self._ys
        inside = [cell for cell in cells if xs[0] < _anchor(cell) < xs[-1] and ys[0] < cell.middle < ys[-1]]
        if len(xs) < 3 or len(inside) < 2:
            return None
        unruled = self._unruled_edges(inside)
        ys = self._ys = sorted([*ys, *unruled])
        owners = self._owners(unruled)
        contents: dict[Spot, list[Cell]] = defaultdict(list)
        for cell in inside:
            contents[owners[bisect(ys, cell.middle) - 1, bisect(xs, _anchor(cell)) - 1]].append(cell)
        if any(map(_holds_a_table, contents.values())):
            return None
        rows = []
        for row, (top, bottom) in enumerate(pairwise(ys)):
            texts = [wrapped_text(contents.get((row, column), [])) for column in range(len(xs) - 1)]
            rows.append(Row(texts, box=(xs[0], top, xs[-1], bottom)))
        last = {owner: spot for spot, owner in owners.items() if spot != owner}
        merge_cells(rows, [Merge(*first, *end) for first, end in last.items()])
        return RuledTable(rows, inside) if any(row.filled > 1 for row in rows) else None

    def _unruled_edges(self, cells: list[Cell]) -> list[float]:
        """Return where rows meet that have no line between them, as in a table that rules only its columns."""
        edges = []
        for top, bottom in pairwise(self._ys):
            lines = lines_of(cell for cell in cells if top < cell.middle < bottom)
            starts = [line for line in lines if len(line) > 1 and _anchor(line[0]) < self._xs[1]]
            with_figures = [line for line in starts if any(is_figure(cell.text) for cell in line)]
            is_whole_body = len(self._ys) <= 3 and len(starts) == len(lines) > 2
            if is_whole_body or len(with_figures) > 1:
                edges += [area_of(line)[1] for line in (starts if is_whole_body else with_figures) if line != lines[0]]
        return edges

    def _owners(self, unruled: list[float]) -> dict[Spot, Spot]:
        """Return, for each spot of the grid, the first spot of the cell that covers it."""
        owners: dict[Spot, Spot] = {}
        ruled_at = {x: [rule for rule in self._frame.upright if abs(rule.at - x) <= _TOUCHING] for x in self._xs}
        for row, (top, bottom) in enumerate(pairwise(self._ys)):
            above = [rule for rule in self._frame.level if abs(rule.at - top) <= _TOUCHING]
            for column, (left, right) in enumerate(pairwise(self._xs)):
                has_top = top in unruled or any(_reaches(rule, (left + right) / 2) for rule in above)
                has_side = any(_reaches(rule, (top + bottom) / 2) for rule in ruled_at[left])
                if column and not has_side:
                    owners[row, column] = owners[row, column - 1]
                elif row and not has_top:
                    owners[row, column] = owners[row - 1, column]
                else:
                    owners[row, column] = (row, column)
        return owners


def _anchor(cell: Cell) -> float:
    """A cell belongs where it begins: a long word may run over its box."""
    return min(cell.centre, cell.left + cell.size)


def _holds_a_table(cells: list[Cell]) -> bool:
    """Say whether one box holds several columns of figures, so that its lines are only a frame."""
    return any(len([cell for cell in line if is_figure(cell.text)]) > 1 for line in lines_of(cells))
