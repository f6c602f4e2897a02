"""OpenDocument's text as HTML, which is then read as any page is. The two have nearly the same shape."""

import re
from collections import defaultdict

from lxml import etree

from evidencekit.core.text import printable
from evidencekit.documents.archive import local_name
from evidencekit.documents.html_text import Element
from evidencekit.documents.limits import MAX_CELLS, MAX_COLUMNS, at_most
from evidencekit.documents.numbering import count_up, numeral

_TAGS = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "line-break": "br",
    "table": "table",
    "table-header-rows": "thead",
    "table-row": "tr",
    "table-cell": "td",
}
_SPACES = ("s", "tab")
_NEVER_SHOWN = {
    *("tracked-changes", "covered-table-cell", "binary-data", "forms", "creator", "date", "creator-initials"),
    *("note-citation", "title", "desc", "table-of-content-source", "page-number", "number", "script"),
}
_SET_ASIDE = ("note", "annotation", "frame", "custom-shape")  # they stand inside a paragraph, and are no part of it
_LEVEL_NUMBER = re.compile(r"%(\d+)%")


def attribute(element: Element | None, name: str, default: str = "") -> str:
    """Return an attribute by its name without the namespace."""
    for key, value in [] if element is None else element.items():
        if key.endswith("}" + name):
            return value
    return default


class Converter:
    """Converts the parts of one file, in order, counting its clauses."""

    def __init__(self, roots: list[Element]) -> None:
        styles = [style for root in roots for style in root.iter("{*}style")]
        self._looks = {attribute(style, "name"): style.find("{*}text-properties") for style in styles}
        self._parents = {attribute(style, "name"): attribute(style, "parent-style-name") for style in styles}
        self._lists = {attribute(style, "name"): style for root in roots for style in root.iter("{*}list-style")}
        self._outline = next((style for root in roots for style in root.iter("{*}outline-style")), None)
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._aside: list[Element] = []
        self._cells = 0
        self.notes: list[str] = []

    def html(self, source: Element) -> Element:
        """Return an element's content as the body of a page."""
        body = etree.Element("body")
        self._add_content(source, body)
        self._add_aside(body)
        return body

    def _add_content(self, source: Element, target: Element) -> None:
        _append(target, source.text)
        for child in source:
            self._add(child, target)
            _append(target, child.tail)
            if target.tag in ("body", "div", "li"):
                self._add_aside(target)

    def _add_aside(self, target: Element) -> None:
        waiting, self._aside = self._aside, []
        for source in waiting:
            aside = etree.SubElement(target, "div")
            self._add_content(source, aside)
            first = aside.find(".//p")
            if local_name(source) == "note" and first is not None:
                first.text = f"{_note_mark(source)} {first.text or ''}"

    def _add(self, source: Element, target: Element) -> None:
        name = local_name(source)
        if name in _SPACES:
            _append(target, " ")
        elif name in _SET_ASIDE:
            self._aside.append(source)
            _append(target, _note_mark(source) if name == "note" else "")
        elif name not in _NEVER_SHOWN and not self._is_unseen(source):
            for _ in range(self._repeats(source)):
                self._add_content(source, self._opened(source, target))

    def _repeats(self, source: Element) -> int:
        repeats = int(attribute(source, "number-columns-repeated", "1")) if local_name(source) == "table-cell" else 1
        self._cells += repeats
        at_most(MAX_COLUMNS, repeats, "columns")
        at_most(MAX_CELLS, self._cells, "elements")
        return repeats

    def _is_unseen(self, source: Element) -> bool:
        look = self._looks.get(attribute(source, "style-name"))
        is_struck = attribute(look, "text-line-through-style", "none") != "none"
        if (is_struck or attribute(look, "display") == "none") and "".join(source.itertext()).strip():
            self.notes = ["hidden or struck-through text was left out"]
            return True
        return False

    def _opened(self, source: Element, target: Element) -> Element:
        """Start the HTML element that stands for `source`."""
        name, style = local_name(source), attribute(source, "style-name")
        position = attribute(self._looks.get(style), "text-position", "0")
        tag = _TAGS.get(name, "span" if target.tag != "body" and target.tag != "div" else "div")
        if name == "h":
            tag = f"h{min(6, max(1, int(attribute(source, 'outline-level', '1'))))}"
        elif name == "p" and "Title" in (style, self._parents.get(style)):
            tag = "h1"
        elif name == "span" and position[0] not in "0-" and not position.startswith("sub"):
            tag = "sup"
        element = etree.SubElement(target, tag)
        if name == "table-cell":
            element.set("colspan", attribute(source, "number-columns-spanned", "1"))
            element.set("rowspan", attribute(source, "number-rows-spanned", "1"))
        elif name in ("p", "h") and (label := self._label(source)):
            element.text = f"{label} "
        return element

    def _label(self, paragraph: Element) -> str:
        item = paragraph.getparent()
        if item is not None and local_name(item) == "list-item" and item[0] is paragraph:
            lists = list(item.iterancestors("{*}list"))
            names = [attribute(each, "style-name") for each in reversed(lists)]
            style = self._lists.get(next(filter(None, names), ""), self._outline if not any(names) else None)
            return self._next_label(style, len(lists), item, restarts=_starts_afresh(item, lists))
        if local_name(paragraph) == "h" and attribute(paragraph, "is-list-header") != "true":
            return self._next_label(self._outline, int(attribute(paragraph, "outline-level", "1")), paragraph)
        return ""

    def _next_label(self, style: Element | None, level: int, item: Element, restarts: bool = False) -> str:
        if style is None:
            return ""
        rules = {int(attribute(rule, "level", "0")): rule for rule in style}
        counts = self._counts[style]
        if restarts:
            counts.clear()
        if start := attribute(item, "start-value"):
            counts[level] = int(start) - 1
        rule = rules.get(level)
        count_up(counts, level, int(attribute(rule, "start-value", "1")))
        if not attribute(rule, "num-format"):
            return ""

        def number_at(at: int) -> str:
            return numeral(counts.setdefault(at, 1), attribute(rules.get(at), "num-format", "1"))

        if template := attribute(rule, "num-list-format"):
            return _LEVEL_NUMBER.sub(lambda found: number_at(int(found[1])), template)
        first = max(1, level - int(attribute(rule, "display-levels", "1")) + 1)
        numbers = ".".join(map(number_at, range(first, level + 1)))
        return attribute(rule, "num-prefix") + numbers + attribute(rule, "num-suffix")


def _starts_afresh(item: Element, lists: list[Element]) -> bool:
    outermost = lists[-1]
    goes_on = attribute(outermost, "continue-numbering") == "true" or attribute(outermost, "continue-list")
    first = next(outermost.iter("{*}p", "{*}h"), None)
    return not goes_on and first is item[0]


def _note_mark(note: Element) -> str:
    return f"[^{note.findtext('{*}note-citation') or '*'}]"


def _append(target: Element, text: str | None) -> None:
    if not text:
        return
    last = next(target.iterchildren(reversed=True), None)
    if last is None:
        target.text = (target.text or "") + printable(text)
    else:
        last.tail = (last.tail or "") + printable(text)
