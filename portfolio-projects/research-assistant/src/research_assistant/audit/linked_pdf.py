"""A PDF's text, with its links held where they are drawn."""

import ctypes
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from evidencekit.core.text import one_line
from evidencekit.documents.model import Block
from evidencekit.language.markup import URL
from research_assistant.audit.marks import held

_LEEWAY = 0.01  # of the page, around a block's box
_LEFT_CONTEXT = 60  # points of the line before a link, which tell it from the same words elsewhere


@dataclass(frozen=True)
class _Link:
    url: str
    label: str
    before: str
    page: int
    across: float  # its middle, as fractions of the page
    down: float


def pdf_blocks(data: bytes, blocks: list[Block]) -> list[Block]:
    """Return the blocks that the PDF reader made of `data`, with the links put in."""
    from evidencekit.documents.pdf import PDFIUM_LOCK, open_pdf

    with PDFIUM_LOCK, open_pdf(data) as pdf:
        links = [link for number, page in enumerate(pdf, 1) for link in _links_on(pdf, page, number)]
    return [_with_links(block, [link for link in links if _is_in(link, block)]) for block in blocks]


def _links_on(pdf: Any, page: Any, number: int) -> Iterator[_Link]:
    from pypdfium2 import raw

    width, height = page.get_size()
    text = page.get_textpage()
    position, link, area = ctypes.c_int(0), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        action = raw.FPDFLink_GetAction(link)
        size = raw.FPDFAction_GetURIPath(pdf, action, None, 0) if action else 0
        if size and raw.FPDFLink_GetAnnotRect(link, area):
            address = ctypes.create_string_buffer(size)
            raw.FPDFAction_GetURIPath(pdf, action, address, size)
            bottom, top = sorted((area.bottom, area.top))
            middle = (bottom + top) / 2
            yield _Link(
                url=address.value.decode("utf-8", "replace"),
                label=one_line(text.get_text_bounded(area.left + 1, middle - 2, area.right - 1, middle + 2)),
                before=one_line(
                    text.get_text_bounded(area.left - _LEFT_CONTEXT, middle - 2, area.left - 1, middle + 2)
                ),
                page=number,
                across=(area.left + area.right) / 2 / width,
                down=1 - middle / height,
            )


def _is_in(link: _Link, block: Block) -> bool:
    if block.page != link.page or block.box is None:
        return False
    left, top, right, bottom = block.box
    return left - _LEEWAY <= link.across <= right + _LEEWAY and top - _LEEWAY / 2 <= link.down <= bottom + _LEEWAY / 2


def _with_links(block: Block, links: list[_Link]) -> Block:
    done, rest = "", block.text
    for link in links:
        context = max(0, rest.find(link.before))
        start = rest.find(link.label, context) if link.label else -1
        if start < 0:
            done, rest = done + rest + held(link.url), ""
            continue
        is_the_address = URL.fullmatch(link.label) or link.label.strip("[]").isdecimal() or "/" in link.label
        done += rest[:start] + ("" if is_the_address else link.label) + held(link.url)
        rest = rest[start + len(link.label) :]
    return replace(block, text=done + rest)
