"""A page or a document as items: all that a visitor can see, where its links lead, and its structured data."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from lxml import etree
from lxml.cssselect import CSSSelector

from evidencekit.core.decoding import decode
from evidencekit.core.outcomes import Failure, UnreadableError
from evidencekit.core.text import clip, has_words, one_line, printable
from evidencekit.documents.html import drop, parse_html, read_html, strip_unseen
from evidencekit.documents.html_blocks import blocks_of
from evidencekit.documents.html_text import Element, text_of
from evidencekit.documents.model import Document, first_heading
from evidencekit.documents.reader import read_bytes
from evidencekit.documents.walls import wall
from research_assistant.ambient.detect.blocks import items_of
from research_assistant.ambient.detect.cards import name_cards
from research_assistant.ambient.detect.structured import structured_items
from research_assistant.domain.watch import Capture, Item, View, under

_ASIDES = etree.XPath(
    "descendant::nav | (descendant::footer[not(ancestor::blockquote or ancestor::article or ancestor::main)])[last()]"
    " | descendant::*/@role[.='navigation' or .='search' or .='contentinfo']/.."
)
_SHOWN_AS_BLOCKS = {"select": "div", "option": "li", "textarea": "p", "svg": "div"}  # readers of prose drop these
_LONGEST_LABEL = 80
_NO_WALL = 20_000  # characters of text: with this many, a page is not parsed again to look for one


def page_view(capture: Capture, selector: str) -> View:
    """Read HTML, or only what `selector` picks from it. A wall raises `UnreadableError`."""
    source = decode(capture.body, capture.charset)
    tree = parse_html(source)
    title = text_of(tree.find(".//title"))
    base = _absolute(capture.url, tree.xpath("string(//base/@href)"))
    if selector:
        _mark(CSSSelector(selector, translator="html")(tree))
    data = [] if selector else structured_items(tree)
    _spell_out(tree)
    strip_unseen(tree)
    items = _selected(tree, base) if selector else _whole(tree, base)
    if capture.via != "file" and sum(len(item.text) for item in items if item.role != "link") < _NO_WALL:
        _refuse_a_wall(source, capture, has_offers=any(item.role == "offer" for item in data))
    _refuse_nothing([*items, *data], selector)
    if title and not selector:
        items.append(Item(title, "<title>", keys=("title",), aside=True))
    heading = next((item.text for item in items if item.role == "heading"), "")
    return View(title or heading, [*items, *data])


def is_no_wall(capture: Capture) -> bool:
    """Say whether a page can be read, and is content."""
    try:
        _refuse_a_wall(decode(capture.body, capture.charset), capture, has_offers=False)
    except (UnreadableError, RecursionError):
        return False
    return True


def fragment_items(markup: str, base: str) -> list[Item]:
    """Read a piece of HTML, such as the content of a feed's entry."""
    tree = parse_html(f"<body>{markup}</body>")
    _spell_out(tree)
    strip_unseen(tree)
    return _read(tree, base)


def document_view(capture: Capture, selector: str) -> View:
    """Read any other format. A selector matches nothing there."""
    document = read_bytes(capture.body, capture.url, capture.media_type, capture.charset)
    if isinstance(document, Failure):
        raise UnreadableError(document.reason, document.detail)
    items = [] if selector else items_of(document.blocks)
    _refuse_nothing(items, selector)
    items += [_link_item(link.url, link.text, "") for link in document.links]
    if document.marked_up:
        items += _lines_between_blocks(document, decode(capture.body, capture.charset))
    return View(document.title or first_heading(document.blocks), items)


def _lines_between_blocks(document: Document, source: str) -> list[Item]:
    """Markdown and reStructuredText keep links' targets, comments and directives outside their paragraphs."""
    spans = [block.lines for block in document.blocks if block.lines]
    read = {number for first, last in spans for number in range(first, last + 1)}
    lines = [one_line(line) for number, line in enumerate(source.split("\n"), 1) if number not in read]
    return [Item(line, aside=True) for line in lines if has_words(line)]


def _refuse_a_wall(source: str, capture: Capture, *, has_offers: bool) -> None:
    refusal = wall(read_html(source, capture.url, whole=True), rendered=capture.via == "browser")
    if refusal and not (has_offers and refusal.reason in ("needs_browser", "empty")):
        raise UnreadableError(refusal.reason, refusal.detail)


def _refuse_nothing(items: list[Item], selector: str) -> None:
    if not items and selector:
        raise UnreadableError("selector", f"{selector} matches no text")
    if not items:
        raise UnreadableError("empty", "it holds no text")


def _mark(chosen: list[Element]) -> None:
    """The selector is applied to the page as it came, before any element is renamed."""
    for element in chosen:
        element.set("data-watched", "")


def _spell_out(tree: Element) -> None:
    """Turn into plain text what a visitor sees and a reader of prose passes over."""
    for element in list(tree.iter(*_SHOWN_AS_BLOCKS)):
        element.tag = _SHOWN_AS_BLOCKS[str(element.tag)]
    for struck in list(tree.iter("s", "del", "strike")):
        _write(struck, f" ~~{text_of(struck)}~~ ")
    for picture in tree.xpath("descendant::img[normalize-space(@alt)]"):
        _write(picture, f" [{picture.get('alt')}] ")
    for icon in tree.xpath("descendant::td//*[@aria-label and not(normalize-space())]"):
        _write(icon, f" [{icon.get('aria-label')}] ")
    for field in list(tree.iter("input")):
        kind = field.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            _write(field, "" if field.get("checked") is None else " ☑ ")
        elif kind not in ("hidden", "password"):
            _write(field, f" {field.get('value', '')} ")


def _write(element: Element, text: str) -> None:
    del element[:]
    element.tag = "span"
    element.text = printable(text)


def _selected(tree: Element, base: str) -> list[Item]:
    chosen = etree.Element("body")
    for element in tree.xpath("descendant-or-self::*[@data-watched and not(ancestor::*[@data-watched])]"):
        element.tail = None
        etree.SubElement(chosen, "div").append(element)
    return _read(chosen, base)


def _whole(tree: Element, base: str) -> list[Item]:
    asides: list[Item] = []
    for element in _ASIDES(tree):
        place = "<footer>" if element.tag == "footer" else "<nav>"
        asides += [replace(item, context=under(place, item.context), aside=True) for item in _read(element, base)]
        drop(element)
    return [*_read(tree, base), *asides]


def _read(root: Element, base: str) -> list[Item]:
    links = _links(root, base)
    name_cards(root)
    return [*items_of(blocks_of(root)), *links]


def _links(root: Element, base: str) -> list[Item]:
    heading = ""
    links = []
    for element in root.iter("a", "h2", "h3", "h4", "h5", "h6"):
        if element.tag != "a":
            heading = clip(text_of(element), _LONGEST_LABEL)
        elif (target := one_line(element.get("href", ""))) and not target.startswith("#"):
            links.append(_link_item(_absolute(base, target), text_of(element), heading))
    return list(dict.fromkeys(links))


def _link_item(url: str, label: str, heading: str) -> Item:
    """Its words are part of a sentence already, so here they only say which link it is."""
    return Item(url, under(heading, clip(label, _LONGEST_LABEL)), keys=("link",), role="link")


def _absolute(base: str, target: str) -> str:
    with suppress(ValueError):
        return urljoin(base, target)
    return target
