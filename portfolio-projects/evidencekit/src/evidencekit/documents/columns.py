"""The order in which a page's columns are read."""

from collections import Counter
from statistics import median

from evidencekit.documents.geometry import Cell, lines_of

_NARROWEST = 9  # times the font's size: narrower text is a table's cell, not a column of prose
_FEWEST_LINES = 3
_FULL_LINE = 0.7  # of its column's width
_MOSTLY = 0.6  # of a column's lines
_SLACK = 2  # points
_GUTTERS_TRIED = 4


def flows(cells: list[Cell], tables: frozenset[int] = frozenset()) -> list[list[Cell]]:
    """Part a page's cells into runs that are each read from the top down. `tables` has the ids of whole tables."""
    for gutter in _gutters(cells):
        found: list[list[Cell]] = [[]]
        for band in _bands(cells, gutter):
            left = [cell for cell in band if cell.left < gutter]
            right = [cell for cell in band if cell.left >= gutter]
            if _are_columns(left, right, tables):
                found += [*flows(left, tables), *flows(right, tables), []]
            else:
                found[-1] += band
        if len(found) > 1:
            return [flow for flow in found if flow]
    return [cells] if cells else []


def _is_wide(cell: Cell) -> bool:
    return cell.right - cell.left > _NARROWEST * cell.size


def _gutters(cells: list[Cell]) -> list[float]:
    """Return where a column might begin: the places at which many wide lines start, with others to their left."""
    wide = [cell for cell in cells if _is_wide(cell)]
    first_end = min((cell.right for cell in wide), default=0.0)
    starts = Counter(round(cell.left) for cell in wide if cell.left > first_end)
    return sorted(start - _SLACK for start, count in starts.most_common(_GUTTERS_TRIED) if count > 1)


def _bands(cells: list[Cell], gutter: float) -> list[list[Cell]]:
    """Cut a page at each line that runs across the gutter, and at gaps as wide as a running head leaves."""
    bands: list[list[Cell]] = [[]]
    bottom = 0.0
    for line in lines_of(cells):
        if any(cell.left < gutter < cell.right for cell in line):
            bands += [line, []]
            continue
        if line[0].top - bottom > 2 * line[0].size:
            bands.append([])
        bands[-1] += line
        bottom = max(bottom, *(cell.bottom for cell in line))
    return _rejoined([band for band in bands if band], gutter)


def _rejoined(bands: list[list[Cell]], gutter: float) -> list[list[Cell]]:
    """Two columns can have a gap at the same height by chance, and go on below it."""
    joined: list[list[Cell]] = []
    for band in bands:
        if joined and _goes_on(joined[-1], gutter) and _goes_on(band, gutter):
            joined[-1] += band
        else:
            joined.append(band)
    return joined


def _goes_on(band: list[Cell], gutter: float) -> bool:
    wide = [cell for cell in band if _is_wide(cell)]
    return len(wide) >= _FEWEST_LINES and not any(cell.left < gutter < cell.right for cell in band)


def _are_columns(left: list[Cell], right: list[Cell], tables: frozenset[int]) -> bool:
    if not left or not right:
        return False
    sides = [[cell for cell in side if id(cell) not in tables] for side in (left, right)]
    are_prose = [_is_prose(side) for side in sides]
    has_a_table = [len(side) < len(whole) for side, whole in zip(sides, (left, right), strict=True)]
    is_a_short_end = len(right) < _FEWEST_LINES and all(map(_is_wide, right[:-1]))
    if are_prose[0]:
        return (are_prose[1] or has_a_table[1] or is_a_short_end) and not _are_entries(sides[0], sides[1])
    return are_prose[1] and has_a_table[0]


def _is_prose(cells: list[Cell]) -> bool:
    wide = [cell for cell in cells if _is_wide(cell)]
    if len(wide) < _FEWEST_LINES - 1:
        return False
    width = median(cell.right - cell.left for cell in wide)
    full = [cell for cell in wide if cell.right - cell.left > _FULL_LINE * width]
    lines = lines_of(cells)
    is_narrow_too = len(cells) - len(wide) > len(lines) / 2
    return len(lines) >= _FEWEST_LINES and len(full) >= _MOSTLY * len(lines) - 1 and not is_narrow_too


def _are_entries(left: list[Cell], right: list[Cell]) -> bool:
    """Say whether these are a table's two wide columns: in prose, lines run on into the next."""
    cells = [*left, *right]
    runs_on = [cell for cell in cells if not cell.text[:1].isupper() or cell.text.endswith((".", ","))]
    return len(runs_on) < len(cells) / 4
