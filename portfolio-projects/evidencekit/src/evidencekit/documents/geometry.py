"""Text and lines at their places on a page. The origin is the top left corner, and the unit is the point."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from evidencekit.documents.model import Box
from evidencekit.language.scripts import HAN

BROKEN_WORD = "\u00ad"  # stands for a hyphen at a line's end, until the whole document shows whether it belongs
_HAN_EDGE = re.compile(f"[{HAN}，。、；：（）]")
_ENDS_IN_HYPHEN = re.compile(r"\w[-‐\u00ad]$")
_SAME_LINE = 0.5  # of the font's size, between two cells' middles


@dataclass
class Cell:
    """A run of words with no wide gap in it."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    words: int = 1

    @property
    def middle(self) -> float:
        """Halfway down it."""
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        """Halfway along it."""
        return (self.left + self.right) / 2


Line = list[Cell]


class Rule(NamedTuple):
    """A drawn line. A level one is `at` a height; an upright one, at a distance from the left."""

    at: float
    start: float
    end: float


class Rules(NamedTuple):
    """A page's drawn lines."""

    level: tuple[Rule, ...] = ()
    upright: tuple[Rule, ...] = ()


def glue(left: str, right: str) -> str:
    """Join wrapped lines: Chinese takes no space."""
    if not left or not right:
        return left + right
    if _HAN_EDGE.match(left[-1]) and _HAN_EDGE.match(right[0]):
        return left + right
    return f"{left} {right}"


def unwrap(upper: str, lower: str) -> str:
    """Join a line to the one above it, which may end in half a word."""
    if not _ENDS_IN_HYPHEN.search(upper[-2:]) or not lower[:1].isalnum():
        return glue(upper, lower)
    is_between_letters = upper[-2].isalpha() and lower[0].isalpha()
    return upper[:-1] + (BROKEN_WORD if is_between_letters else "-") + lower


def merged(cells: Line) -> Cell:
    """Return cells that stand on one line as one."""
    text = ""
    for cell in cells:
        text = glue(text, cell.text)
    return Cell(
        text,
        left=min(cell.left for cell in cells),
        top=min(cell.top for cell in cells),
        right=max(cell.right for cell in cells),
        bottom=max(cell.bottom for cell in cells),
        size=max(cells, key=lambda cell: len(cell.text)).size,
        words=sum(cell.words for cell in cells),
    )


def lines_of(cells: Iterable[Cell]) -> list[Line]:
    """Gather cells into lines, from the top down and from the left, in whatever order they were drawn."""
    lines: list[Line] = []
    for cell in sorted(cells, key=lambda cell: cell.middle):
        if lines and cell.middle - lines[-1][0].middle < _SAME_LINE * max(cell.size, lines[-1][0].size):
            lines[-1].append(cell)
        else:
            lines.append([cell])
    return [sorted(line, key=lambda cell: cell.left) for line in lines]


def wrapped_text(cells: Iterable[Cell]) -> str:
    """Return the text of cells that fill one box, on as many lines as they take."""
    text = ""
    for line in lines_of(cells):
        text = unwrap(text, merged(line).text)
    return text


def area_of(cells: Line) -> Box:
    """Return the box around some cells."""
    whole = merged(cells)
    return whole.left, whole.top, whole.right, whole.bottom


def turned(box: Box, quarters: int) -> Box:
    """Return where a box, in fractions of its page, is once the page is turned clockwise by quarter turns."""
    left, top, right, bottom = box
    for _ in range(quarters % 4):
        left, top, right, bottom = 1 - bottom, left, 1 - top, right
    return round(left, 4), round(top, 4), round(right, 4), round(bottom, 4)
