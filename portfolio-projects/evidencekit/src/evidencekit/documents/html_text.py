"""The text inside an HTML element."""

from typing import TypeAlias

from lxml import etree

from evidencekit.core.text import printable, squeeze

Element: TypeAlias = etree._Element


def text_of(element: Element | None) -> str:
    """Return an element's text on one line."""
    return "" if element is None else squeeze(text_as_written(element))


def text_as_written(element: Element) -> str:
    """Return an element's text with its line breaks and indentation."""
    return printable(etree.tostring(element, method="text", encoding="unicode", with_tail=False))
