"""Tables that show only in how their text is aligned. Distances are in multiples of the font's size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from evidencekit.documents.geometry import Cell, Line, Rule, area_of, merged, wrapped_text
from evidencekit.documents.grid import Row, is_figure, is_name

_CAPTION = re.compile(r"(?:Table|表)\s*\d")
_ROW_GAP = 1.6  # at most, between two rows of one table
_PADDED_ROW_GAP = 2.5  # the same, for rows of as many cells as each other
_WRAP_GAP = 0.45  # at most, between two lines of one cell
_FEWEST_RULED_ROWS = 3


@dataclass
class _Column:
    left: float
    right: float

    def overlap(self, cell: Cell) -> float:
        return min(cell.right, self.right) - max(cell.left, self.left)


def table_length(lines: list[Line], start: int) -> int:
    """Return how many lines from `start` form a table: several lines of several cells, and their wrapped text."""
    widest = lines[start]
    if len(widest) < 2:
        below = table_length(lines, start + 1) if _is_lone_group(lines[start : start + 3]) else 0
        return below + 1 if below else 0
    body: list[Line] = []
    bottom = merged(widest).bottom
    for line in islice(lines, start + 1, None):
        area = merged(line)
        gap = (area.top - bottom) / area.size
        if gap > (_PADDED_ROW_GAP if len(line) == len(widest) and _is_under(line, widest) else _ROW_GAP):
            break
        if len(line) == 1 and _ends_table(area, widest):
            break
        body.append(line)
        widest = max(line, widest, key=len)
        bottom = max(bottom, area.bottom)
    while body and len(body[-1]) == 1 and _gap(([lines[start], *body])[-2], body[-1]) > _WRAP_GAP:
        body.pop()
    return 1 + len(body) if any(len(line) > 1 for line in body) else 0


def _is_lone_group(lines: list[Line]) -> bool:
    """Say whether one name stands close over some years, as "Sales" does over 2023 and 2024."""
    if len(lines) < 3 or len(lines[1]) < 2 or not _names_groups(*lines) or _gap(lines[0], lines[1]) > _WRAP_GAP:
        return False
    return lines[0][0].left > lines[1][0].right and any(is_figure(cell.text) for cell in lines[1])


def _gap(upper: Line, lower: Line) -> float:
    return (merged(lower).top - merged(upper).bottom) / lower[0].size


def _is_under(line: Line, other: Line) -> bool:
    return all(cell.left < above.right and above.left < cell.right for cell, above in zip(line, other, strict=True))


def _ends_table(line: Cell, row: Line) -> bool:
    """Say whether a line of one cell is prose, a heading or a caption, and not a wrapped cell."""
    spans_columns = line.left < row[0].right and line.right > row[1].left
    several_words = " " in line.text or not line.text.isascii()
    is_larger = line.size > 1.15 * max(cell.size for cell in row)
    return (spans_columns and several_words) or is_larger or _CAPTION.match(line.text) is not None


def aligned_rows(lines: list[Line], rules: Sequence[Rule]) -> list[Row]:
    """Return the rows that these lines make. `rules` are the page's level lines."""
    has_groups = len(lines) > 2 and _names_groups(lines[0], lines[1], lines[2])
    body = lines[1:] if has_groups else lines
    columns = _columns(body)
    rows = [_group_row(lines[0], lines[1], columns)] if has_groups else []
    for cells in _unwrapped(_interlocked(body, columns), columns, rules):
        by_column: list[list[Cell]] = [[] for _ in columns]
        for cell in cells:
            by_column[_column_of(cell, columns)].append(cell)
        rows.append(Row([wrapped_text(each) for each in by_column], box=area_of(cells)))
    return rows


def _names_groups(upper: Line, lower: Line, below: Line) -> bool:
    are_names = all(is_name(cell.text) for cell in [*upper, *lower])
    has_figures_below = not all(is_name(cell.text) for cell in below)
    return are_names and has_figures_below and len(upper) < len(lower)


def _group_row(line: Line, under: Line, columns: list[_Column]) -> Row:
    """Put each group's name over its columns: those to its right if it is set left, or else those nearest to it."""
    row = Row([""] * len(columns), box=area_of(line))
    is_set_left = all(any(abs(cell.left - column.left) < cell.size / 2 for column in columns) for cell in line)
    spans: dict[int, list[int]] = {}
    periods = [_column_of(cell, columns) for cell in under if is_figure(cell.text)]
    for at, column in enumerate(columns):
        if is_set_left:
            owners = [number for number, cell in enumerate(line) if cell.left < column.right][-1:]
        else:
            distances = [abs(cell.centre - (column.left + column.right) / 2) for cell in line]
            is_of_labels = at == 0 and line[0].left > column.right
            owners = [] if is_of_labels else [distances.index(min(distances))]
            owners = [1] if at and owners == [0] and line[0].left < columns[0].right and len(line) > 1 else owners
        for owner in owners:
            spans.setdefault(owner, []).append(at)
    if len(line) == 1 and periods:
        spans = {0: periods}
    for number, cell in enumerate(line):
        first, *others = spans.get(number, [_column_of(cell, columns)])
        row.cells[first] = f"{row.cells[first]} {cell.text}".strip()
        if others:
            row.reaches[first] = others[-1]
    return row


def _columns(lines: list[Line]) -> list[_Column]:
    """Find the columns from the fullest lines first, so that a cell which spans two does not join them."""
    columns: list[_Column] = []
    for line in sorted([*lines[1:], lines[0]], key=len, reverse=True):
        if len(line) == len(columns) and line is lines[0] and _stands_beside(line, columns):
            for cell, column in zip(line, columns, strict=True):
                column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
            continue
        for cell in line:
            touched = [column for column in columns if column.overlap(cell) > 0]
            if not touched:
                columns.append(_Column(cell.left, cell.right))
            elif len(touched) == 1:
                touched[0].left, touched[0].right = min(touched[0].left, cell.left), max(touched[0].right, cell.right)
        columns.sort(key=lambda column: column.left)
    return columns


def _stands_beside(header: Line, columns: list[_Column]) -> bool:
    """A sheet sets names left and figures right, so a name may stand beside its column and not over it."""
    pairs = zip(pairwise(header), pairwise(columns), strict=True)
    return all(
        name.right <= after.left and before.right <= following.left for (name, following), (before, after) in pairs
    )


def _column_of(cell: Cell, columns: list[_Column]) -> int:
    overlaps = [column.overlap(cell) for column in columns]
    touched = [at for at, overlap in enumerate(overlaps) if overlap > cell.size / 2]
    return touched[0] if touched else overlaps.index(max(overlaps))


def _interlocked(lines: list[Line], columns: list[_Column]) -> list[Line]:
    """Join the lines that overlap in different columns, as cells do that are centred on a taller one."""
    joined = [lines[0]]
    for upper, line in pairwise(lines):
        above, own = ({_column_of(cell, columns) for cell in each} for each in (upper, line))
        if _gap(upper, line) < -_WRAP_GAP / 4 and not above & own:
            joined[-1] = sorted([*joined[-1], *line], key=lambda cell: cell.left)
        else:
            joined.append(line)
    return joined


def _unwrapped(lines: list[Line], columns: list[_Column], rules: Sequence[Rule]) -> list[list[Cell]]:
    """Join lines into rows: those between two drawn lines, or else those that only go on with a cell above."""
    across = [rule.at for rule in rules if rule.start < columns[0].right and rule.end > columns[-1].left]
    ruled = [any(upper[0].middle < at < lower[0].middle for at in across) for upper, lower in pairwise(lines)]
    rules_every_row = ruled.count(True) >= _FEWEST_RULED_ROWS
    rows = [list(lines[0])]
    for (upper, line), is_ruled in zip(pairwise(lines), ruled, strict=True):
        figures = {_column_of(cell, columns) for cell in rows[-1] if is_figure(cell.text)}
        repeats_a_figure = any(is_figure(cell.text) and _column_of(cell, columns) in figures for cell in line)
        goes_on = rules_every_row or _goes_on(line, upper, rows[-1], columns)
        if goes_on and not is_ruled and not repeats_a_figure:
            rows[-1] += line
        else:
            rows.append(list(line))
    return rows


def _goes_on(line: Line, upper: Line, row: list[Cell], columns: list[_Column]) -> bool:
    own = {_column_of(cell, columns) for cell in line}
    taken = {_column_of(cell, columns) for cell in row}
    gap = _gap(upper, line)
    if taken == {0} and 0 in own and line[0].text[:1].islower():
        return True  # the figures stand on the last line of a long name
    if gap > _WRAP_GAP or any(is_figure(cell.text) for cell in line):
        return False
    starts_a_name = 0 in own and not line[0].text[:1].islower()
    return len(own) < len(taken) and not starts_a_name and (0 not in own or len(own) == 1)
