"""Text that a page's own styles keep from a reader. Linked stylesheets are not fetched: that takes a browser."""

import re
from contextlib import suppress

from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from evidencekit.documents.html_blocks import Element, text_of
from evidencekit.injection import scan_injection

_ZERO = r"\s*:\s*0(?:px|pt|r?em|%)?\s*(?:;|!|$)"
_FOLDED = re.compile(rf"display\s*:\s*none|visibility\s*:\s*hidden|opacity{_ZERO}", re.I)
_FLAT = re.compile(rf"(?<![-\w])(?:max-)?(?:height|width){_ZERO}", re.I)
_BANISHED = re.compile(
    r"(?:left|right|top|text-indent)\s*:\s*-\d{4}|(?<![-\w])(?:left|right)\s*:\s*(?:[4-9]\d{3}|\d{5})|scale[xy]?\(\s*0\s*[,)]"
    r"|clip\s*:\s*rect\(\s*[01](?:px)?[\s,]+[01](?:px)?[\s,]|clip-path\s*:\s*inset\((?:50|100)%",
    re.I,
)
_TINY = re.compile(r"font-size\s*:\s*(?:0(?:\.0\d*)?[a-z%]*|[0-2](?:\.\d+)?p[xt])\s*(?:;|!|$)", re.I)
_PALE = r"\s*:\s*(?:white\b|transparent|none|#(?:f{3}|(?:f[0-9a-f]){3})\b|rgba?\(\s*25\d[\s,]+25\d[\s,]+25\d)"
_PALE_INK = re.compile(rf"(?:(?<![-\w])|text-fill-)color{_PALE}", re.I)
_PAINT = re.compile(rf"background(?:-color|-image)?(?!{_PALE})\s*:", re.I)
_RULE = re.compile(r"(?<![^{}])([^{}]{1,200})\{([^{}]{1,2000})\}")
_CONDITIONAL = re.compile(r"/\*.*?(?:\*/|\Z)|@[\w-]+[^{};]*\{(?:[^{}]|\{[^{}]*\})*+\}?", re.S)
_SIMPLE = re.compile(r"\w*[.#][\w-]+")
_MOST_RULES = 40


def _styled(tree: Element, css: str) -> dict[Element, str]:
    """What the page's unconditional rules for a single class or id say, where that could hide text."""
    rules = [
        (selector.strip(), body)
        for selectors, body in _RULE.findall(_CONDITIONAL.sub(" ", css))
        if any(sign.search(body) for sign in (_FOLDED, _FLAT, _BANISHED, _TINY, _PALE_INK))
        for selector in selectors.split(",")
        if _SIMPLE.fullmatch(selector.strip())
    ]
    names = {name for value in tree.xpath("//@class | //@id") for name in value.split()} if rules else set()
    styles: dict[Element, str] = {}
    for selector, body in [rule for rule in rules if re.split("[.#]", rule[0])[1] in names][:_MOST_RULES]:
        with suppress(SelectorError, etree.XPathError):
            for element in CSSSelector(selector, translator="html")(tree):
                styles[element] = f"{styles.get(element, '')}{body};"
    return styles


def hidden_elements(tree: Element) -> list[Element]:
    css = " ".join(style.text or "" for style in tree.iter("style"))[:200_000]
    ruled = _styled(tree, css)
    may_paint = any(link.get("rel") == "stylesheet" for link in tree.iter("link")) or bool(_PAINT.search(css))

    def on_white(element: Element) -> bool:
        lineage = [element, *element.iterancestors()]
        painted = any(node.get("bgcolor") or _PAINT.search(node.get("style", "")) for node in lineage)
        return not painted and not (may_paint and any(node.get("class") or node.get("id") for node in lineage))

    def is_hidden(element: Element) -> bool:
        own, given = element.get("style", ""), ruled.get(element, "")
        style = f"{given}{own}"
        if (
            element.get("hidden") is not None
            or _BANISHED.search(style)
            or (_PALE_INK.search(style) and on_white(element))
        ):
            return True
        if _TINY.search(own) or (_TINY.search(given) and not len(element)):  # children may have a size of their own
            return True
        if _FOLDED.search(own) or (_FLAT.search(own) and "hidden" in own):
            return True
        # A class that folds text away is usually a tab or a menu, which a script opens.
        return any(sign.search(given) for sign in (_FOLDED, _FLAT, _TINY)) and bool(scan_injection(text_of(element)))

    candidates = dict.fromkeys([*tree.xpath("descendant::*/@hidden/.. | descendant::*/@style/.."), *ruled])
    return [element for element in candidates if element.tag not in ("html", "body") and is_hidden(element)]
