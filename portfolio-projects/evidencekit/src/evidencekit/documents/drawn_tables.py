"""Tables drawn in characters: with a grid, with rules of equals signs, or with tabs."""

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from evidencekit.core.text import squeeze
from evidencekit.documents.model import Block
from evidencekit.language.markup import unmark

_GRID_BORDER = re.compile(r"\s*\+[-=+]{3,}\s*")
_SIMPLE_BORDER = re.compile(r"\s*=+(?: +=+)+\s*")
_LONGEST_ROW = 20_000  # characters; joining lines without end takes quadratic time


class _Row(NamedTuple):
    written: str
    cells: list[str]


def drawn_table(lines: list[str]) -> list[Block]:
    """Return the rows that these lines draw, the first naming the columns; nothing if they are no table."""
    blocks: list[Block] = []
    for row in _rows(lines):
        cells = tuple(unmark(squeeze(cell)) for cell in row.cells)
        columns = blocks[0].cells if blocks else cells
        blocks.append(Block("row", row.written.strip(" "), cells=cells, columns=columns))
    return blocks


def _rows(lines: list[str]) -> list[_Row]:
    if _GRID_BORDER.fullmatch(lines[0]):
        return _grid_rows(lines)
    if _SIMPLE_BORDER.fullmatch(lines[0]):
        edges = [rule.start() for rule in re.finditer("=+", lines[0])]
        return [_Row(line, _cut(line, edges)) for line in lines if not _SIMPLE_BORDER.fullmatch(line)]
    same_tabs = len({line.count("\t") for line in lines}) == 1
    if len(lines) > 1 and same_tabs and "\t" in lines[0].strip():
        return [_Row(line, line.split("\t")) for line in lines]
    return []


def _grid_rows(lines: list[str]) -> list[_Row]:
    borders = [line for line in lines if _GRID_BORDER.fullmatch(line)]
    every_row_is_ruled = len(borders) > 3
    rows: list[_Row] = []
    for previous, line in pairwise(lines):
        if _GRID_BORDER.fullmatch(line):
            continue
        row = _Row(line, line.strip().strip("|").split("|"))
        starts_row = _GRID_BORDER.fullmatch(previous) or (not every_row_is_ruled and row.cells[0].strip())
        if starts_row or len(row.cells) != len(rows[-1].cells) or len(rows[-1].written) > _LONGEST_ROW:
            rows.append(row)
        else:
            rows[-1] = _joined(rows[-1], row)
    return rows


def _joined(upper: _Row, lower: _Row) -> _Row:
    cells = [f"{above} {below}" for above, below in zip(upper.cells, lower.cells, strict=True)]
    return _Row(f"{upper.written}\n{lower.written}", cells)


def _cut(line: str, edges: list[int]) -> list[str]:
    """Cut at display columns, where a Chinese character is two wide."""
    padded = "".join(f"{character}\0" if _is_wide(character) else character for character in line)
    ends = [*edges[1:], None]
    return [padded[start:end].replace("\0", "") for start, end in zip(edges, ends, strict=True)]


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")
