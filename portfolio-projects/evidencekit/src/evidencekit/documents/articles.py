"""Trim a news page to its article. trafilatura says which prose that is; we keep our own structure, tables and code.

The shares were chosen on the pages of `bench read`.
"""

import re

from evidencekit.core.text import printable
from evidencekit.documents.model import Block
from evidencekit.language.scripts import HAN

_WORD = re.compile(rf"[^\W{HAN}]+|[{HAN}]")
_DECLARES_ARTICLE = re.compile(r"""og:type["'][^>]{0,20}article|"@type"\s*:\s*"\w*(?:Article|BlogPosting)""")
_IN_ARTICLE = 0.7  # of a block's word triples
_FOUND_AGAIN = 0.6  # of trafilatura's text, for our blocks to stand for it
_MOST_OF_PAGE = 0.4  # of the prose; less is trusted only if the page calls itself an article
_SOLID = 60  # characters: a block that is surely no caption or button

Shingle = tuple[str, ...]


def article_blocks(blocks: list[Block], source: str) -> list[Block]:
    """Return those of a page's blocks that make up its article, or all if it is none."""
    import trafilatura

    body = trafilatura.extract(source, include_comments=False) or ""
    lines = body.split("\n")
    wanted = {shingle for text in [body, *lines] for shingle in _shingles(text)}
    kept = {at for at, block in enumerate(blocks) if _belongs(block, wanted)}
    kept_size = sum(len(blocks[at].text) for at in kept)
    if kept_size < _FOUND_AGAIN * len(body):
        return [Block("text", printable(line)) for line in lines if line.strip()]
    prose_size = sum(len(block.text) for block in blocks if block.kind != "links")
    if not kept or (kept_size < _MOST_OF_PAGE * prose_size and not _DECLARES_ARTICLE.search(source)):
        return blocks
    article = []
    for at in _extent(blocks, kept):
        leads_in = at + 1 in kept
        if at in kept or _is_structure(blocks[at], leads_in):
            article.append(blocks[at])
    return article


def _shingles(text: str) -> list[Shingle]:
    found = _WORD.findall(text)
    return [tuple(found[at : at + 3]) for at in range(max(1, len(found) - 2))]


def _belongs(block: Block, wanted: set[Shingle]) -> bool:
    own = _shingles(block.text)
    shared = [shingle for shingle in own if shingle in wanted]
    return block.kind != "links" and len(shared) >= _IN_ARTICLE * len(own)


def _extent(blocks: list[Block], kept: set[int]) -> range:
    """Return where the article starts and ends: its solid blocks, and whatever adjoins them."""
    solid = [at for at in kept if len(blocks[at].text) > _SOLID] or list(kept)
    first, last = min(solid), max(solid)
    while first - 1 in kept:
        first -= 1
    while last + 1 < len(blocks) and (last + 1 in kept or blocks[last + 1].kind in ("row", "code")):
        last += 1
    return range(first, last + 1)


def _is_structure(block: Block, next_is_kept: bool) -> bool:
    return block.kind in ("row", "code") or (block.kind == "heading" and next_is_kept)
