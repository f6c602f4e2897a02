"""Shops and price lists set their goods out as cards, often with no heading. A card's first line is its name."""

from collections import Counter

from evidencekit.core.text import has_digit
from evidencekit.documents.html_text import Element, text_of

_CARDS = ("div", "li", "article", "section", "a")
_LINES = ("div", "p", "header", "figcaption")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6", "dt", "table")
_MOST_ELEMENTS = 80  # in a card
_LONGEST_NAME = 80  # characters


def name_cards(root: Element) -> None:
    """Turn each card into a definition, whose term then heads what the card says and nothing after it."""
    candidates = [element for element in root.iter(*_CARDS) if len(element) > 1]
    alike = Counter(map(_kind, candidates))
    named: set[Element] = set()
    for card in candidates:
        if alike[_kind(card)] > 1 and named.isdisjoint(card.iterancestors()) and (name := _name_of(card)) is not None:
            text = text_of(name)
            del name[:]
            name.tag, name.text = "dt", text
            card.tag = "dl"
            named.add(card)


def _kind(element: Element) -> tuple[Element | None, str, tuple[str, ...]]:
    """Cards are siblings of one tag and first class. A second class often only marks one as on sale."""
    return element.getparent(), str(element.tag), tuple(element.get("class", "").split()[:1])


def _name_of(card: Element) -> Element | None:
    if card.xpath("count(descendant::*)") > _MOST_ELEMENTS or next(card.iter(*_HEADINGS), None) is not None:
        return None
    whole = text_of(card)
    for line in card.iterdescendants(*_LINES):
        text = text_of(line)
        if text and next(line.iterdescendants(*_LINES), None) is None:
            is_a_name = len(text) <= _LONGEST_NAME and text[0].isalpha() and not text.endswith((".", "。"))
            return line if is_a_name and whole.startswith(text) and has_digit(whole[len(text) :]) else None
    return None
