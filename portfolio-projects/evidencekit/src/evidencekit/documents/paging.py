"""Undo what paging did to a text: running heads, and words, sentences and tables that were cut at an edge."""

import re
from collections import Counter
from dataclasses import replace
from itertools import pairwise

from evidencekit.documents.geometry import BROKEN_WORD, turned, unwrap
from evidencekit.documents.grid import is_name
from evidencekit.documents.layout import runs_on
from evidencekit.documents.model import Block
from evidencekit.language.sentences import sentence_spans

_HEAD_MARGIN = 0.12  # of the page's height
_FOOT_MARGIN = 0.88
_FEWEST_REPEATS = 3
_BOOK = 10  # pages
_FRONT_MATTER = 100  # pages before page 1, at most; a number further from the page's is an invoice's
_LONGEST_RUNNING = 200  # characters
_SHORTEST_PROSE = 40
_NUMBER = re.compile(r"\d{1,9}")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_BROKEN = re.compile(rf"([^\W\d_]*){BROKEN_WORD}([^\W\d_]*)")

Page = list[Block]


def unpaged(pages: list[Page], turns: list[int]) -> list[Block]:
    """Return a document's blocks. Each page's are upright, and `turns` says how a viewer turns that page."""
    running = _take_running_heads(pages)
    for earlier, later in pairwise(pages):
        if earlier and later:
            last = next((block for block in reversed(earlier) if not _is_footnote(block)), earlier[-1])
            _continue_table(last, later)
            _continue_sentence(last, later[0])
    blocks = [block for page in pages for block in page if block.text] + running
    _mend_words(blocks)
    for block in blocks:
        if block.box and block.page:
            block.box = turned(block.box, turns[block.page - 1])
    return blocks


def _height(block: Block) -> int | None:
    """Return where a block stands, if that is in the margin at the head or the foot."""
    if block.box is None or block.kind == "row" or len(block.text) > _LONGEST_RUNNING:
        return None
    _, top, _, bottom = block.box
    return round(100 * top) if bottom < _HEAD_MARGIN or top > _FOOT_MARGIN else None


def _patterns(block: Block) -> set[str]:
    """Return a text as it is, and with each number in turn taken for the page's."""
    found = {block.text}
    if block.kind == "heading" and block.box and block.box[1] < _HEAD_MARGIN:
        return found  # "Chapter 2" may well be on page 2
    for number in _NUMBER.finditer(block.text):
        offset = int(number.group()) - (block.page or 0)
        if abs(offset) <= _FRONT_MATTER:
            found.add(f"{block.text[: number.start()]}\0{offset}\0{block.text[number.end() :]}")
    return found


def _take_running_heads(pages: list[Page]) -> list[Block]:
    """Remove what repeats in the margins, and return one of each, so that its words can still be found."""
    marginal = [block for page in pages for block in page if _height(block) is not None]
    repeats = Counter((_height(block), pattern) for block in marginal for pattern in _patterns(block))
    needed = max(2, min(_FEWEST_REPEATS, len(pages)))
    repeated = [each for each in marginal if any(repeats[_height(each), one] >= needed for one in _patterns(each))]
    constant = set(map(id, repeated))
    varying = {(_height(each), _words(each)) for each in marginal if id(each) not in constant}
    repeated = [
        each for each in repeated if not _words(each) or (_height(each), _words(each)) not in varying
    ]  # "Net pay: 1,200" is no head
    # A book's head names the section, so it changes too often to repeat; but it keeps its place.
    heights = Counter(map(_height, repeated))
    usual = {height for height, count in heights.items() if count > max(_BOOK, len(pages) / 4)}
    changing = [
        each for each in marginal if _height(each) in usual and each.kind == "text" and id(each) not in constant
    ]
    taken = set(map(id, repeated + changing))
    for page in pages:
        page[:] = [block for block in page if id(block) not in taken]
    kept = [*{_words(block): block for block in reversed(repeated)}.values(), *changing]
    return [replace(block, kind="text", level=1) for block in kept if any(map(str.isalpha, block.text))]


def _words(block: Block) -> str:
    return "".join(filter(str.isalpha, block.text))


def _is_footnote(block: Block) -> bool:
    is_short = len(block.text) < _SHORTEST_PROSE
    return block.kind == "text" and (block.text[:1].isdecimal() or (is_short and _height(block) is not None))


def _continue_table(last: Block, page: Page) -> None:
    """Give the rows that open a page the header of the table that ended the page before."""
    first = page[0]
    if last.kind != "row" or first.kind != "row" or len(first.cells) != len(last.cells):
        return
    is_own_header = first.is_header_row and not all(map(is_name, last.cells))
    if not last.columns or is_own_header or first.columns == last.columns:
        return
    guessed = first.columns
    for block in page:
        if block.kind != "row" or block.columns != guessed:
            break
        block.columns = last.columns


def _continue_sentence(last: Block, first: Block) -> None:
    """Move the end of a sentence to the page where it began."""
    if first.kind == last.kind == "text" and len(last.text) > _SHORTEST_PROSE and runs_on(last.text, first.text):
        _, end = next(iter(sentence_spans(first.text)), (0, 0))
        last.text = unwrap(last.text, first.text[:end])
        first.text = first.text[end:].lstrip()


def _mend_words(blocks: list[Block]) -> None:
    """Drop the hyphen of a word that a line's end broke, unless the document writes that word with one."""
    known = Counter(word.lower() for block in blocks for word in _WORD.findall(_BROKEN.sub(" ", block.text)))

    def mended(broken: re.Match[str]) -> str:
        first, second = broken.groups()
        whole, hyphenated = first + second, f"{first}-{second}"
        if known[whole.lower()] or known[hyphenated.lower()]:
            return whole if known[whole.lower()] >= known[hyphenated.lower()] else hyphenated
        are_words = known[first.lower()] and known[second.lower()] and min(len(first), len(second)) > 2
        return hyphenated if are_words or second[:1].isupper() else whole

    for block in blocks:
        if BROKEN_WORD in block.text:
            block.text = _BROKEN.sub(mended, block.text)
        block.cells = tuple(_BROKEN.sub(mended, cell) if BROKEN_WORD in cell else cell for cell in block.cells)
        block.columns = tuple(_BROKEN.sub(mended, name) if BROKEN_WORD in name else name for name in block.columns)
