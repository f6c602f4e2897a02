"""A page or a document as items: its headings, sentences, table rows and the fields of its records."""

import re
from collections.abc import Iterator

from lxml import etree
from lxml.cssselect import CSSSelector

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.core.text import clip, squeeze
from evidencekit.documents.html import parse_html, read_html, strip_unseen
from evidencekit.documents.model import Block
from evidencekit.documents.reader import read_bytes
from evidencekit.documents.walls import wall
from evidencekit.language.sentences import sentences
from research_assistant.domain.watch import Capture, Item, View

_BLANK_LINE = re.compile(r"\n\s*\n")
_BEFORE_FIELD = re.compile(r"\s(?=(?:- +)?[A-Za-z][\w-]{1,30}: )")
_LONGEST_FIELD = 120  # characters, on average; longer ones are sentences that have colons in them


def page_view(capture: Capture, selector: str) -> View:
    """Read HTML, or only what `selector` picks from it. A wall raises `UnreadableError`."""
    source = decode(capture.body, capture.charset)
    document = read_html(source, capture.url, whole=True)
    if capture.via != "file" and (refusal := wall(document, rendered=capture.via == "browser")):
        raise UnreadableError(refusal.reason, refusal.detail)
    blocks = _selected(source, selector) if selector else document.blocks
    return _view(document.title, blocks, selector)


def document_view(capture: Capture, selector: str) -> View:
    """Read any other format. A selector matches nothing there."""
    document = read_bytes(capture.body, capture.url, capture.media_type, capture.charset)
    if isinstance(document, Failure):
        raise UnreadableError(document.reason, document.detail)
    return _view(document.title, [] if selector else document.blocks, selector)


def _view(title: str, blocks: list[Block], selector: str) -> View:
    if not blocks and selector:
        raise UnreadableError("selector", f"{selector} matches no text")
    if not blocks:
        raise UnreadableError("empty", "it holds no text")
    return View(title, list(_items(blocks)))


def _selected(source: str, selector: str) -> list[Block]:
    tree = parse_html(source)
    strip_unseen(tree)
    markup = "<body>"
    for element in CSSSelector(selector, translator="html")(tree):
        markup += f"<div>{etree.tostring(element, encoding='unicode', method='html', with_tail=False)}</div>"
    return read_html(markup, "", whole=True).blocks


def _items(blocks: list[Block]) -> Iterator[Item]:
    heading = ""
    for block in blocks:
        if block.kind == "heading":
            heading = block.text
            yield Item(heading)
        elif block.kind == "row" and not block.is_header_row:
            cells = [f"{name}: {cell}".lstrip(": ") for name, cell in block.named_cells]
            yield Item("; ".join(cells), heading)
        else:
            for text in _BLANK_LINE.split(block.text):
                yield from _paragraph_items(squeeze(text), heading)


def _paragraph_items(text: str, heading: str) -> list[Item]:
    fields = [part.removeprefix("- ").removesuffix(" -") for part in _BEFORE_FIELD.split(text) if part != "-"]
    is_record = len(fields) > 2 and len(text) < _LONGEST_FIELD * len(fields)
    if not is_record:
        return [Item(sentence, heading) for sentence in sentences(text)]
    named_by_first_field = clip(f"{heading} {fields[0]}".strip(), 120)
    return [Item(each, named_by_first_field) for each in fields]
