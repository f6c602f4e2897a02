"""HTML: find the main content, whole for reference pages and trimmed for articles."""

import re
from contextlib import suppress
from urllib.parse import urldefrag, urljoin

from lxml import etree

from evidencekit.documents.hiding import hidden_elements
from evidencekit.documents.html_blocks import Element, blocks_of, text_of
from evidencekit.documents.limits import MAX_HTML_TAGS, at_most
from evidencekit.documents.model import Block, Document, Link
from evidencekit.injection import scan_injection
from evidencekit.outcomes import UnreadableError
from evidencekit.text import printable

MAX_DEPTH = 2000
_NEVER_TEXT = ("script", "style", "noscript", "template", "svg", "iframe", "select", "textarea", "canvas")
_CHROME = etree.XPath(
    "descendant::nav | descendant::button | descendant::footer[not(ancestor::blockquote)]"
    " | descendant::a[contains(@class, 'headerlink')] | descendant::div[@class='navheader' or @class='navfooter']"
    " | descendant::*/@role[.='navigation' or .='search' or .='contentinfo' or .='banner' or .='dialog']/.."
)
_CAPTCHA = re.compile(r"captcha|turnstile|cf-chl|challenge-(?:form|platform)|geetest|datadome|perimeterx", re.I)
_DOCS_TOOL = re.compile(
    r"sphinx|doctools|docutils|docbook|mkdocs|docusaurus|doxygen|javadoc|rustdoc|vitepress|pandoc", re.I
)
_ARTICLE = re.compile(r"""og:type["'][^>]{0,20}article|"@type"\s*:\s*"\w*(?:Article|BlogPosting)""")


def parse_html(source: str) -> Element:
    at_most(MAX_HTML_TAGS, source.count("<"), "tags")
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True, encoding="utf-8")
    tree = etree.fromstring(source.encode("utf-8", "replace") or b" ", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise UnreadableError("too_deep", f"its elements nest more than {MAX_DEPTH} deep")
    if tree is None:
        raise UnreadableError("empty", "it holds no text")
    return tree


def read_html(source: str, url: str, *, whole: bool = False) -> Document:
    """With `whole`, only navigation is dropped, even from an article."""
    tree = parse_html(source)
    title = text_of(tree.find(".//title"))
    links, traits = _links(tree, url), _traits(tree, source)
    generator = " ".join(tree.xpath("descendant::meta[@name='generator']/@content | /html/head/script/@src"))
    if scan_injection(strip_unseen(tree)[:200_000]):
        traits.add("injection")
    root = _main(tree)
    for element in _CHROME(root):
        drop(element)
    reference = bool(_DOCS_TOOL.search(generator)) or sum(1 for _ in root.iter("pre")) >= 3
    blocks = blocks_of(root)
    if not (whole or reference) and len(links) >= 20:
        blocks = _article(blocks, source)
    heading = next((block.text for block in blocks if block.kind == "heading"), "")
    return Document(url, printable(title or heading), blocks, links=links, traits=traits)


def strip_unseen(tree: Element) -> str:
    """Gives the text that was hidden by a style."""
    hidden = hidden_elements(tree)
    etree.strip_elements(tree, "title", *_NEVER_TEXT, with_tail=False)
    texts = []
    for element in hidden:
        texts.append(text_of(element))
        drop(element)
    return "\n".join(texts)


def drop(element: Element) -> None:
    element.clear(keep_tail=True)
    element.tag = "span"


def _main(tree: Element) -> Element:
    marked = tree.xpath("descendant::main | descendant::*/@role[.='main']/..")
    best: Element = (
        marked[0] if len(marked) == 1 else max(marked, key=lambda element: len(text_of(element)), default=tree)
    )
    return best if best is tree or len(size := text_of(best)) > 2000 or len(size) * 5 > len(text_of(tree)) else tree


def _links(tree: Element, url: str) -> list[Link]:
    base = tree.find(".//base")
    seen: dict[str, str] = {}
    for anchor in tree.iter("a"):
        target = anchor.get("href", "").partition("#")[0].strip()
        if target and not seen.get(target):
            seen[target] = text_of(anchor)[:200]
    links = []
    for target, text in seen.items():
        with suppress(ValueError):
            address = urljoin(url if base is None else urljoin(url, base.get("href", "")), target)
            links.append(Link(urldefrag(address).url, text))
    return links


def _traits(tree: Element, source: str) -> set[str]:
    found = {str(element.tag) for element in tree.iter("script", "form", "button", "canvas", "img", "iframe")}
    if any(field.get("type", "").lower() == "password" for field in tree.iter("input")):
        found.add("password")
    if any(meta.get("http-equiv", "").lower() == "refresh" for meta in tree.iter("meta")):
        found.add("refresh")
    if len(source) < 200_000 and any(
        _CAPTCHA.search(" ".join(element.attrib.values())) for element in tree.iter("div", "form", "iframe", "script")
    ):
        found.add("captcha")
    return found


def _shingles(text: str) -> list[tuple[str, ...]]:
    words = re.findall(r"[^\W\u3400-\u9fff]+|[\u3400-\u9fff]", text)
    return [tuple(words[at : at + 3]) for at in range(max(1, len(words) - 2))]


def _article(blocks: list[Block], source: str) -> list[Block]:
    """Let trafilatura say which prose is the article, but keep our own structure, tables and code."""
    import trafilatura

    body = trafilatura.extract(source, include_comments=False) or ""
    lines = body.split("\n")
    wanted = {shingle for text in [body, *lines] for shingle in _shingles(text)}
    kept = set()
    for at, block in enumerate(blocks):
        shingles = _shingles(block.text)
        if sum(shingle in wanted for shingle in shingles) >= 0.7 * len(shingles) and block.kind != "links":
            kept.add(at)
    size = sum(len(blocks[at].text) for at in kept)
    prose = sum(len(block.text) for block in blocks if block.kind != "links")
    if size < 0.6 * len(body):
        return [Block("text", printable(line)) for line in lines if line.strip()]
    if not kept or (size < 0.4 * prose and not _ARTICLE.search(source)):
        return blocks
    solid = [at for at in kept if len(blocks[at].text) > 60] or list(kept)
    first, last = min(solid), max(solid)
    while first - 1 in kept:
        first -= 1
    while last + 1 < len(blocks) and (last + 1 in kept or blocks[last + 1].kind in ("row", "code")):
        last += 1
    return [
        block
        for at, block in enumerate(blocks[first : last + 1], first)
        if at in kept or block.kind in ("row", "code") or (block.kind == "heading" and at + 1 in kept)
    ]
