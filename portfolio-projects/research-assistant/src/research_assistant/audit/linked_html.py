"""HTML, with its links and footnotes held in the text."""

import re
from urllib.parse import unquote

from lxml import etree

from evidencekit.documents.html import drop, parse_html, read_html
from evidencekit.documents.html_text import Element, text_of
from evidencekit.documents.model import Block
from evidencekit.language.markup import URL
from research_assistant.audit.marks import held, without_marks

_MARKER = re.compile(r"\[?\^?\d{1,4}(?::\d+)?\]?|[*†‡]|\[\w\]")
_ENTRIES = ("li", "p", "dd", "div", "aside", "tr")
_LONGEST_NOTE = 2000  # characters: an anchor to more than that leads to a section


def html_blocks(source: str) -> list[Block]:
    """Read a page. A footnote's mark becomes the links in its note, and the note is no claim itself."""
    tree = parse_html(source)
    for element in tree.iter():
        element.text = element.text and without_marks(element.text)
        element.tail = element.tail and without_marks(element.tail)
    _number_lists(tree)
    _hold_footnotes(tree)
    for anchor in tree.xpath("descendant::a[@href]"):
        _hold_link(anchor)
    for raised in tree.iter("sup"):
        _bracket_if_a_marker(raised)
    return read_html(etree.tostring(tree, encoding="unicode", method="html"), "", whole=True).blocks


def _number_lists(tree: Element) -> None:
    """Write out each item's number, since "[2]" may cite the second."""
    for numbered in tree.iter("ol"):
        start = numbered.get("start", "1")
        for number, item in enumerate(numbered.iterchildren("li"), int(start) if start.isdecimal() else 1):
            first = item[0] if len(item) and item[0].tag == "p" and not (item.text or "").strip() else item
            first.text = f"{number}. {(first.text or '').lstrip()}"


def _hold_footnotes(tree: Element) -> None:
    by_id = {element.get("id") or element.get("name"): element for element in tree.xpath("//*[@id] | //a[@name]")}
    notes = []
    for anchor in tree.xpath("descendant::a[starts-with(@href, '#')]"):
        note = _entry_around(by_id.get(unquote(anchor.get("href")[1:])))
        is_way_back = any(ancestor in notes for ancestor in anchor.iterancestors())
        if note is None or is_way_back or note in anchor.iterancestors() or not _MARKER.fullmatch(text_of(anchor)):
            continue
        notes.append(note)
        marks = "".join(map(held, _targets_of(note)))
        drop(anchor)
        anchor.text = marks
    for note in notes:
        drop(note)


def _entry_around(target: Element | None) -> Element | None:
    if target is None:
        return None
    entry = target if target.tag in _ENTRIES else next(target.iterancestors(*_ENTRIES), None)
    return entry if entry is not None and len(text_of(entry)) <= _LONGEST_NOTE else None


def _targets_of(note: Element) -> list[str]:
    """Return a note's links; or, if it has none, its words, which then stand for a source that cannot be fetched."""
    links = [str(link) for link in note.xpath("descendant::a/@href") if not link.startswith("#")]
    words = text_of(note).strip("↩︎↑^ ")
    return links or written_addresses(words) or [f"note:{words}"]


def written_addresses(text: str) -> list[str]:
    """Return the addresses that are written out in a text, without the punctuation after them."""
    addresses = []
    for match in URL.finditer(text):
        address = match.group()
        if address.count("(") > address.count(")") and text.startswith(")", match.end()):
            address += ")"
        if "://" in address or address.startswith("www."):
            addresses.append(address.rstrip(".,;:!?"))
    return addresses


def _hold_link(anchor: Element) -> None:
    target = anchor.get("href", "").strip()
    if not target or target.startswith(("#", "mailto:", "javascript:", "tel:")):
        return
    label = text_of(anchor)
    is_only_a_citation = _MARKER.fullmatch(label) or URL.fullmatch(label)
    drop(anchor)
    anchor.text = held(target) if is_only_a_citation else f"{label}{held(target)}"


def _bracket_if_a_marker(raised: Element) -> None:
    """A raised number after a word cites; after a digit it is a power."""
    before = raised.xpath("string(preceding-sibling::node()[1])")
    numbers = text_of(raised)
    if numbers.replace(",", "").replace(" ", "").isdecimal() and not before[-1:].isdigit():
        drop(raised)
        raised.text = f"[{numbers}]"
