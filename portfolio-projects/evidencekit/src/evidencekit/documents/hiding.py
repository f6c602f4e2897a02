"""Text that a page's own styles keep from a reader. Linked stylesheets are not fetched: that takes a browser."""

import re
from collections import Counter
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


def _styled(tree: Element, css: str) -> dict[Element, list[tuple[str, bool]]]:
    """The page's unconditional rules for a single class or id that could hide text, and whether each is its only one."""
    rules = [
        (selector.strip(), re.split("[.#]", selector.strip())[1], body)
        for selectors, body in _RULE.findall(_CONDITIONAL.sub(" ", css))
        if _may_hide(body)
        for selector in selectors.split(",")
        if _SIMPLE.fullmatch(selector.strip())
    ]
    if not rules:
        return {}
    names = {name for value in tree.xpath("//@class | //@id") for name in value.split()}
    mentions = Counter(re.findall(r"[.#]([\w-]+)", css))
    styles: dict[Element, list[tuple[str, bool]]] = {}
    for selector, name, body in [rule for rule in rules if rule[1] in names][:_MOST_RULES]:
        with suppress(SelectorError, etree.XPathError):
            for element in CSSSelector(selector, translator="html")(tree):
                alone = mentions[name] == 1 and len(element.get("class", "").split()) < 2
                styles.setdefault(element, []).append((f"{body};", alone))
    return styles


def _may_hide(style: str) -> bool:
    return any(sign.search(style) for sign in (_FOLDED, _FLAT, _BANISHED, _TINY, _PALE_INK))


def _conceals(style: str, element: Element, painted: bool) -> bool:
    """Whether this style alone puts the text where no reader will ever see it."""
    if _BANISHED.search(style):
        in_cell = any(node.tag in ("td", "th") for node in element.iterancestors())  # there, it labels an icon
        return not in_cell and not re.search(r"padding[\w-]*\s*:\s*\d{4}", style)
    if len(element) and element.xpath(".//*[@style or @class]"):  # what is inside may be styled back
        return False
    lineage = [element, *element.iterancestors()]
    painted = painted or any(node.get("bgcolor") or _PAINT.search(node.get("style", "")) for node in lineage)
    overlaid = re.search(r"position\s*:\s*absolute|background", style, re.I) and not re.search(
        f"background(?:-color)?{_PALE}", style, re.I
    )
    return bool(_TINY.search(style) or (_PALE_INK.search(style) and not painted and not overlaid))


def hidden_elements(tree: Element) -> list[Element]:
    """Text that is surely hidden; and text that may be (a closed tab, white on an unknown ground) if it gives orders."""
    sheets = (style.text or "" for style in tree.iter("style") if style.get("media", "all") in ("all", "screen"))
    css = " ".join(sheets)[:200_000]
    ruled = _styled(tree, css)
    painted = any(link.get("rel") == "stylesheet" for link in tree.iter("link")) or bool(_PAINT.search(css))

    def is_hidden(element: Element) -> bool:
        own, rules = element.get("style", ""), ruled.get(element, [])
        if element.get("hidden") is not None or _FOLDED.search(own) or (_FLAT.search(own) and "hidden" in own):
            return True
        if not rules and not _may_hide(own):
            return False
        sure = [own, *(body for body, alone in rules if alone)]
        return any(_conceals(style, element, painted) for style in sure) or bool(scan_injection(text_of(element)))

    candidates = dict.fromkeys([*tree.xpath("descendant::*/@hidden/.. | descendant::*/@style/.."), *ruled])
    return [element for element in candidates if element.tag not in ("html", "body") and is_hidden(element)]
