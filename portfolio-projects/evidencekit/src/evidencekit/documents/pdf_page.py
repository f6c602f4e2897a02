"""What PDFium finds on one page: its words and its drawn lines, turned so that most of the text is upright."""

import ctypes
import math
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import compress, pairwise
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from evidencekit.core.text import has_digit, printable
from evidencekit.documents.geometry import Cell, Line, Rule, Rules, glue
from evidencekit.documents.grid import is_figure
from evidencekit.documents.model import Box
from evidencekit.documents.ruled_tables import joined
from evidencekit.language.markup import needs_caret

_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")  # PDFium gives either of these for a hyphen at a line's end
_FONT_IN_LINE = 0.85  # a font's size, as a share of its line's height
_SMALLEST_FONT = 3  # points; some writers scale a 1-point font instead
_THICKEST_RULE = 3  # points
_MOST_SEGMENTS = 20_000  # on a page; more is a drawing
_MOST_RAISED = 2  # parts of one word
_SAMPLED_WORDS = 30  # to tell which way the text runs

# In multiples of the font's size.
_SAME_LINE = 0.6
_WORD_OVERLAP = 0.7
_WORD_GAP = 1.05
_RAISED = 0.2
_TOUCHING = 0.3
_THROUGH = 0.17  # from a word's middle; an underline is further


class UprightPage:
    """A page in its text's own direction. `turns` is how many quarter turns clockwise show it as a viewer does."""

    def __init__(self, page: Any) -> None:
        self._page = page
        self._source = page.get_textpage()
        self._text = self._characters()
        self._words = list(_WORD.finditer(self._text))
        self._quarters = self._direction()
        self.turns = page.get_rotation() // 90 - self._quarters
        self._origin = (0.0, 0.0)
        left, top, right, bottom = self._upright(*page.get_bbox())
        self._origin = (left, top)
        self.width = right - left
        self.height = bottom - top
        self.rules = self._drawn_lines()
        self.has_struck_text = False

    def close(self) -> None:
        """Let go of the page's text."""
        self._source.close()

    def _characters(self) -> str:
        """Return the text with exactly one character for each of PDFium's positions."""
        count = self._source.count_chars()
        text: str = self._source.get_text_range()
        if len(text) == count:
            return text
        codes = (raw.FPDFText_GetUnicode(self._source, at) for at in range(count))
        return "".join(chr(min(code, sys.maxunicode)) for code in codes)

    def _direction(self) -> int:
        """Return how many quarter turns clockwise make most words upright."""
        sample = self._words[:: len(self._words) // _SAMPLED_WORDS + 1]
        angles = (raw.FPDFText_GetCharAngle(self._source, word.start()) for word in sample)
        quarters = Counter(round(-angle / (math.pi / 2)) % 4 for angle in angles)
        return int(quarters.most_common(1)[0][0]) if quarters else 0

    def _upright(self, left: float, bottom: float, right: float, top: float) -> Box:
        """Turn a box of the PDF's, whose heights grow upwards."""
        top, bottom = -top, -bottom
        for _ in range(self._quarters):
            left, top, right, bottom = -bottom, left, -top, right
        x, y = self._origin
        return left - x, top - y, right - x, bottom - y

    def _box(self, at: int) -> Box:
        return self._upright(*self._source.get_charbox(at, loose=True))

    def lines(self) -> list[Line]:
        """Return the runs of words, in the order that they were drawn."""
        words = [(self._cell(word), word.start()) for word in self._words]
        words = self._without_struck(words)
        seams = self._seams(words)
        lines: list[Line] = []
        for cell, start in words:
            last = lines[-1][-1] if lines else None
            if last and _follows_a_mark(last, cell):
                last.text += cell.text
                last.right = cell.right
            elif last and self._is_raised(last, cell):
                last.text += f"^{cell.text}"
                last.right = cell.right
            elif last is None or abs(cell.bottom - last.bottom) > _SAME_LINE * max(cell.size, last.size):
                lines.append([cell])
            elif start not in seams and self._adjoins(last, cell):
                _extend(last, cell)
            else:  # a gap, or a cell that overflowed
                lines[-1].append(cell)
        return lines

    def _without_struck(self, words: list[tuple[Cell, int]]) -> list[tuple[Cell, int]]:
        """Drop the characters that a line runs through, if it is no longer than they are."""
        for rule in self.rules.level:
            crossed = [(cell, start) for cell, start in words if _strikes(rule, cell)]
            if not crossed or sum(cell.right - cell.left + cell.size for cell, _ in crossed) < rule.end - rule.start:
                continue
            self.has_struck_text = True
            for cell, start in crossed:
                boxes = [self._box(start + at) for at in range(len(cell.text.replace("^", "")))]
                is_kept = [not rule.start < (left + right) / 2 < rule.end for left, _, right, _ in boxes]
                cell.text = "".join(compress(cell.text.replace("^", ""), is_kept))
        return [(cell, start) for cell, start in words if cell.text]

    def _seams(self, words: list[tuple[Cell, int]]) -> set[int]:
        """Return the words that start a column just after a figure that is set right, as in a printed sheet."""
        after_figures = [
            (round(cell.left), start)
            for (before, _), (cell, start) in pairwise(words)
            if is_figure(before.text) and raw.FPDFText_IsGenerated(self._source, start - 1)
        ]
        places = Counter(left for left, _ in after_figures)
        spaces = (start - 1 for _, start in words[1:] if self._text[start - 1] == " ")
        draws_its_spaces = not all(raw.FPDFText_IsGenerated(self._source, at) for at in spaces)  # TeX does not
        return {start for left, start in after_figures if draws_its_spaces or places[left] > 1}

    def _adjoins(self, last: Cell, cell: Cell) -> bool:
        if not -_WORD_OVERLAP * cell.size < cell.left - last.right < _WORD_GAP * max(cell.size, last.size):
            return False
        between = (rule for rule in self.rules.upright if last.right - 1 < rule.at < cell.left + 1)
        return not any(rule.start < cell.middle < rule.end for rule in between)

    def _is_raised(self, last: Cell, cell: Cell) -> bool:
        touches = abs(cell.left - last.right) < _TOUCHING * last.size
        is_above = _RAISED * last.size < last.bottom - cell.bottom < last.size
        return touches and is_above and cell.size < last.size and needs_caret(last.text, cell.text)

    def _cell(self, word: re.Match[str]) -> Cell:
        left, top, _, bottom = self._box(word.start())
        _, _, right, _ = self._box(word.end() - 1)
        size = raw.FPDFText_GetFontSize(self._source, word.start())
        if size <= _SMALLEST_FONT or not 0.5 < (bottom - top) / size < 2:
            size = max(bottom - top, 1.0) * _FONT_IN_LINE
        text = self._with_carets(word, size) if has_digit(word.group()[1:]) else word.group()
        if text.count("^") > _MOST_RAISED:  # it is slanted, as on a chart's axis
            text = word.group()
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return Cell(printable(text.replace("\ufffe", "-").replace("\x02", "-")), left, top, right, bottom, size)

    def _with_carets(self, word: re.Match[str], size: float) -> str:
        """Write a word whose digits are partly raised as 10^6."""
        text = word.group()
        bottoms = [self._box(at)[3] for at in range(word.start(), word.end())]
        for at in reversed(range(1, len(text))):
            if _RAISED * size < bottoms[at - 1] - bottoms[at] < size and needs_caret(text[:at], text[at:]):
                text = f"{text[:at]}^{text[at:]}"
        return text

    def _drawn_lines(self) -> Rules:
        level, upright = [], []
        for count, box in enumerate(self._strokes()):
            if count > _MOST_SEGMENTS:
                return Rules()
            left, top, right, bottom = self._upright(*box)
            if bottom - top <= _THICKEST_RULE < right - left:
                level.append(Rule((top + bottom) / 2, left, right))
            elif right - left <= _THICKEST_RULE < bottom - top:
                upright.append(Rule((left + right) / 2, top, bottom))
        return Rules(joined(level), joined(upright))

    def _strokes(self) -> Iterator[Box]:
        for number in range(raw.FPDFPage_CountObjects(self._page)):
            part = raw.FPDFPage_GetObject(self._page, number)
            if raw.FPDFPageObj_GetType(part) == raw.FPDF_PAGEOBJ_PATH:
                yield from _strokes_of(pdfium.PdfObject(part, page=self._page))


def _strikes(rule: Rule, cell: Cell) -> bool:
    is_through = abs(rule.at - cell.middle) < _THROUGH * (cell.bottom - cell.top)
    return is_through and min(rule.end, cell.right) - max(rule.start, cell.left) > cell.size / 2


def _follows_a_mark(cell: Cell, word: Cell) -> bool:
    """PDFium puts a break after raised text, even before a full stop."""
    is_beside = abs(word.left - cell.right) < _TOUCHING * word.size and abs(word.bottom - cell.bottom) < word.size
    return is_beside and word.text[:1] in ".,;:)" and "^" in cell.text[-5:]


def _extend(cell: Cell, word: Cell) -> None:
    if word.size > cell.size and len(cell.text) < len(word.text):  # it began with a note's mark or a bullet
        cell.top, cell.bottom, cell.size = word.top, word.bottom, word.size
    cell.text = glue(cell.text, word.text)
    cell.right = word.right
    cell.words += 1


def _strokes_of(path: Any) -> Iterator[Box]:
    """Yield a path's straight pieces, or all of it if it is only filled: a thin bar is a line too."""
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill, is_stroked)
    if not is_stroked.value:
        yield path.get_bounds()
        return
    matrix = path.get_matrix()
    x, y = ctypes.c_float(), ctypes.c_float()
    before = (0.0, 0.0)
    for number in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, number)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        point = matrix.on_point(x.value, y.value)
        if raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
            left, right = sorted((before[0], point[0]))
            bottom, top = sorted((before[1], point[1]))
            yield left, bottom, right, top
        before = point
