"""Prepare a page to be drawn, so that a part of it can be chosen by a click.

It is drawn from the very markup that a watch would read, so the selector of any part is sure to match.
"""

import re
from collections import Counter
from dataclasses import dataclass
from urllib.parse import urljoin

from lxml import etree

from evidencekit.core.decoding import decode
from evidencekit.core.text import printable
from evidencekit.documents.html import parse_html
from evidencekit.documents.html_text import Element
from research_assistant.domain.watch import Capture

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z_-]*\d{0,2}")  # with more digits, it may be made anew for each build
_NEVER_DRAWN = ("script", "link", "meta", "base", "iframe", "object", "embed")
_MOST_SHEETS = 8
_MOST_PARTS = 5000


@dataclass
class Drawing:
    """A page whose elements are numbered."""

    tree: Element
    selectors: list[str]  # by an element's number
    sheets: list[str]  # the addresses of its style sheets

    def markup(self, styles: list[str]) -> str:
        """Return it with these styles inside, and nothing in it that could run or load."""
        etree.strip_elements(self.tree, *_NEVER_DRAWN, with_tail=False)
        for css in reversed(styles):
            style = etree.Element("style")
            style.text = printable(css).replace("<", r"\3c ")
            self.tree.insert(0, style)
        return "<!doctype html>" + etree.tostring(self.tree, encoding="unicode", method="html")


def drawing_of(capture: Capture) -> Drawing:
    """Give each element of a page a number, and the shortest sturdy selector that picks it alone."""
    tree = parse_html(decode(capture.body, capture.charset))
    elements = [each for each in tree.xpath("//body//*") if each.tag not in _NEVER_DRAWN]
    uses = Counter(name for element in elements for name in _names(element))
    selectors: dict[Element, str] = {}
    for number, element in enumerate(elements[:_MOST_PARTS]):
        own = next((name for name in _names(element) if uses[name] == 1), None)
        selectors[element] = own or f"{selectors.get(element.getparent(), 'body')} > {_place(element)}"
        element.set("data-part", str(number))
    sheets = [urljoin(capture.url, href) for href in tree.xpath("//link[@rel='stylesheet']/@href")]
    return Drawing(tree, list(selectors.values()), sheets[:_MOST_SHEETS])


def _names(element: Element) -> list[str]:
    ids = [f"#{name}" for name in element.get("id", "").split()[:1] if _PLAIN_NAME.fullmatch(name)]
    classes = [f".{name}" for name in element.get("class", "").split() if _PLAIN_NAME.fullmatch(name)]
    return [*ids, *classes]


def _place(element: Element) -> str:
    tag = str(element.tag)
    earlier = [str(sibling.tag) for sibling in element.itersiblings(preceding=True)]
    if _PLAIN_NAME.fullmatch(tag):
        return f"{tag}:nth-of-type({earlier.count(tag) + 1})"
    return f":nth-child({len(earlier) + 1})"
