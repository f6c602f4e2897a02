"""PPTX, by python-pptx: each slide's shapes in reading order, then its speaker's notes."""

import io
from collections.abc import Iterator
from typing import Any

from evidencekit.core.text import one_line
from evidencekit.documents.archive import check_tags, local_name, open_archive, parse_xml
from evidencekit.documents.grid import Merge, Row, merge_cells, table_blocks
from evidencekit.documents.html_text import Element
from evidencekit.documents.limits import MAX_COLUMNS, MAX_WORD_TAGS, at_most
from evidencekit.documents.model import Block, Document, first_heading
from evidencekit.documents.office_parts import paragraphs_in, part_blocks, side_blocks, unread_parts
from evidencekit.language.markup import needs_caret

_NEAR = 360_000  # a centimetre, in PowerPoint's units
_LOOKED_AHEAD = 12  # shapes
_READ_IN_PLACE = ("/chart", "/diagramData", "/comments")  # how the types of such relationships end


def read_pptx(data: bytes, url: str) -> Document:
    """Read a presentation. Each block's location is its slide."""
    import pptx

    archive = open_archive(data)
    check_tags(archive, MAX_WORD_TAGS)
    blocks: list[Block] = []
    read_parts = set()
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        own = list(_slide_blocks(slide))
        for link in slide.part.rels.values():
            if link.reltype.endswith(_READ_IN_PLACE) and not link.is_external:
                place = link.reltype.rpartition("/")[2].removesuffix("Data")
                own += part_blocks(parse_xml(link.target_part.blob), place)
                read_parts.add(link.target_part.partname.lstrip("/"))
        if slide.has_notes_slide and slide.notes_slide.notes_placeholder is not None:
            own += _paragraphs(slide.notes_slide.notes_placeholder.element, "notes")
        blocks += on_slide(own, number)
    blocks += side_blocks(archive, frozenset(read_parts))
    return Document(url, first_heading(blocks[:1]), blocks, notes=unread_parts(archive))


def on_slide(blocks: list[Block], number: int) -> list[Block]:
    """Place blocks on a slide, which ends the headings of the slide before it."""
    for block in blocks:
        block.location = ", ".join(filter(None, [f"slide {number}", block.location]))
        if block.kind != "heading":
            block.level = 1 if block is blocks[0] else 0
    return blocks


def _slide_blocks(slide: Any) -> Iterator[Block]:
    title = slide.shapes.title
    heading = " ".join(block.text for block in _paragraphs(title.element)) if title is not None else ""
    if heading:
        yield Block("heading", heading, 1)
    for shape in _in_order(slide.shapes):
        if getattr(shape, "has_table", False):
            yield from _table(shape.table)
        elif shape != title:
            yield from _paragraphs(shape.element)
    for choice in slide.element.iter("{*}Choice"):  # python-pptx does not list a shape that holds a formula
        if local_name(choice.getparent().getparent()) in ("spTree", "grpSp"):
            yield from (Block("text", text) for text in paragraphs_in(choice))
    for shape in slide.slide_layout.shapes:
        if not shape.is_placeholder:
            yield from _paragraphs(shape.element)


def _in_order(shapes: Any) -> Iterator[Any]:
    """Go from the top down and from the left, but keep a card whole: a label follows the figure just above it."""
    waiting = sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0))
    shape = None
    while waiting:
        shape = next((other for other in waiting[:_LOOKED_AHEAD] if shape and _is_just_under(other, shape)), waiting[0])
        waiting.remove(shape)
        if hasattr(shape, "shapes"):
            yield from _in_order(shape.shapes)
        else:
            yield shape


def _is_just_under(lower: Any, upper: Any) -> bool:
    if None in (lower.top, upper.top, upper.height):
        return False
    gap = lower.top - upper.top - upper.height
    return bool(abs(lower.left - upper.left) < _NEAR and abs(lower.width - upper.width) < _NEAR and abs(gap) < _NEAR)


def _paragraphs(holder: Element, place: str = "") -> list[Block]:
    texts = map(_text, holder.iter("{*}p"))
    return [Block("text", text, location=place) for text in texts if text]


def _text(paragraph: Element) -> str:
    text = ""
    for run in paragraph:
        piece = " " if local_name(run) == "br" else "".join(each.text or "" for each in run.iter("{*}t"))
        look = run.find("{*}rPr")
        is_raised = look is not None and look.get("baseline", "0")[0] not in "0-"
        text += f"^{piece}" if is_raised and needs_caret(text, piece) else piece
    return one_line(text)


def _table(table: Any) -> list[Block]:
    rows = []
    merges = []
    for top, row in enumerate(table.rows):
        cells = list(row.cells)
        at_most(MAX_COLUMNS, len(cells), "columns")
        texts = []
        for left, cell in enumerate(cells):
            lines = [] if cell.is_spanned else _paragraphs(cell.text_frame._txBody)
            texts.append(" ".join(line.text for line in lines))
            if cell.is_merge_origin:
                merges.append(Merge(top, left, top + cell.span_height - 1, left + cell.span_width - 1))
        rows.append(Row(texts, location=f"row {top + 1}"))
    merge_cells(rows, merges)
    return table_blocks(rows)
