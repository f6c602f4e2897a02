"""A cleaned HTML tree as headings, paragraphs, code and table rows."""

from typing import TypeAlias

from lxml import etree

from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.model import TERM_LEVEL, Block
from evidencekit.text import printable, squeeze

Element: TypeAlias = etree._Element

_INLINE = (
    *("span", "em", "strong", "b", "i", "u", "code", "tt", "kbd", "samp", "var", "abbr", "acronym", "cite"),
    *("small", "sub", "sup", "font", "mark", "time", "q", "ins", "img", "wbr", "label", "dfn"),
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_MAX_SPAN = 50


def text_of(element: Element | None) -> str:
    return "" if element is None else squeeze(_raw(element))


def _raw(element: Element) -> str:
    return printable(etree.tostring(element, method="text", encoding="unicode", with_tail=False))


def blocks_of(root: Element) -> list[Block]:
    for line_break in root.iter("br"):
        line_break.tail = "\n" + printable(line_break.tail or "")
    etree.strip_elements(root, "s", "del", "strike", with_tail=False)  # struck out: no longer what the page says
    for raised in root.iter("sup"):
        before = raised.xpath("string(preceding-sibling::node()[1])")
        if before[-1:].isdigit() and text_of(raised)[:1] in set("0123456789-−"):
            raised.text = "^" + printable(raised.text or "")  # or 10⁶ would read as 106
    etree.strip_tags(root, *_INLINE)
    return _Walker().walk(root)


class _Walker:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.words: list[str] = []
        self.linked = 0
        self.item = False
        self.lists = 0  # how many <dl> are open
        self.closes = 0  # the heading level that the next block ends

    def walk(self, root: Element) -> list[Block]:
        events = etree.iterwalk(root, events=("start", "end"))
        for event, element in events:
            tag = element.tag
            if tag not in ("a", "br"):
                self.flush()
            if event == "end":
                if tag == "dl":
                    self.lists -= 1
                    self.closes = TERM_LEVEL + self.lists
                if element is not root:
                    self.words.append(element.tail or "")
            elif self.take_whole(element):
                events.skip_subtree()
            else:
                self.item |= tag == "li"
                self.lists += tag == "dl"
                self.words.append(element.text or "")
                if tag == "a" and element.get("href"):
                    self.linked += len((element.text or "").strip())
        self.flush()
        return self.blocks

    def take_whole(self, element: Element) -> bool:
        tag = str(element.tag)
        if tag in _HEADINGS:
            self.add(Block("heading", text_of(element), _HEADINGS[tag]))
        elif tag == "dt" and not _only_link(element):
            self.add(Block("heading", text_of(element), TERM_LEVEL + max(0, self.lists - 1)))
        elif tag == "pre":
            self.add(Block("code", _raw(element).strip("\n").rstrip()))
        elif tag == "table" and (rows := _table(element)):
            self.add(Block("text", text_of(element.find("caption"))))
            for row in rows:
                self.add(row)
        else:
            return False
        return True

    def flush(self) -> None:
        if text := "".join(self.words).strip():
            text = squeeze(printable(text))
            self.add(Block("links" if self.linked > 0.8 * len(text) else "text", text))
        self.words, self.linked = [], 0

    def add(self, block: Block) -> None:
        if block.text.strip():
            block.level, self.closes = block.level or self.closes, 0
            block.item, self.item = self.item, False
            self.blocks.append(block)


def _only_link(element: Element) -> bool:
    return len(element) == 1 and element[0].get("href") is not None and text_of(element[0]) == text_of(element)


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "1")
    return min(int(value), _MAX_SPAN) if value.isdecimal() and len(value) < 6 else 1


def _table(table: Element) -> list[Block]:
    """The rows of a data table; nothing for a table that only lays out the page."""
    if next(table.iterdescendants("table", "h1", "h2", "h3"), None) is not None:
        return []
    rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")]
    rows = [row for row in rows if row]
    if len(rows) < 2 or sum(len(row) > 1 for row in rows) * 2 < len(rows):
        return []
    if any(cell.get("rowspan") and cell.find("img") is not None for cell in rows[0]):
        return []
    for inner in table.iterdescendants("p", "div", "li", "pre", "dt", "dd"):
        inner.tail = " " + printable(inner.tail or "")
    blocks: list[Block] = []
    columns: tuple[str, ...] = ()
    above: dict[int, tuple[int, str]] = {}  # column -> (last row that it spans, text)
    for number, row in enumerate(rows):
        cells: list[str] = []
        own = [text_of(cell) for cell in row]
        for cell, text in zip(row, own, strict=True):
            while above.get(len(cells), (-1, ""))[0] >= number:
                cells.append(above[len(cells)][1])
            for extra in range(_span(cell, "colspan")):
                above[len(cells)] = (number + _span(cell, "rowspan") - 1, text)
                cells.append(text if not extra or cell.tag == "th" else "")
            at_most(MAX_COLUMNS, len(cells), "columns in a table")
        at_most(MAX_CELLS, len(cells) * (number + 1), "cells in a table")
        marked = all(cell.tag == "th" for cell in row) or bool(row[0].xpath("../parent::thead"))
        implied = number == 0 and len(own) > 2 and all(text and not any(map(str.isdigit, text)) for text in own)
        if len(row) > 1 and (marked or implied):
            columns = tuple(cells)
        blocks.append(Block("row", "\t".join(own), cells=tuple(cells), columns=columns))
    return blocks
