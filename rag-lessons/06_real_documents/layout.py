"""A PDF holds pieces of text and where to draw them. Recover columns, paragraphs and headings from that."""

from collections import Counter
from dataclasses import dataclass

import pypdfium2
from pypdfium2.raw import FPDF_PAGEOBJ_TEXT

from evidencekit.language.scripts import has_han

_MARGIN = 0.08  # of a page's height, at the top and at the bottom: where running heads stand
_PARAGRAPH_GAP = 1.6  # font sizes from one line to the next; lines of one paragraph are closer


@dataclass(frozen=True)
class Piece:
    """Some text, and its place as fractions of the page, from the top left."""

    text: str
    left: float
    right: float
    top: float
    size: float  # of its font, as a fraction of the page's height


def pages_of(pdf: bytes) -> list[list[Piece]]:
    """What the file really holds. A scanned page has no pieces."""
    pages = []
    for page in pypdfium2.PdfDocument(pdf):
        width, height = page.get_size()
        pieces = []
        for drawn in page.get_objects([FPDF_PAGEOBJ_TEXT], textpage=page.get_textpage()):
            left, _, right, _ = drawn.get_bounds()
            place = drawn.get_matrix()
            size = drawn.get_font_size() * place.d / height
            pieces.append(Piece(drawn.extract().strip(), left / width, right / width, 1 - place.f / height, size))
        pages.append([piece for piece in pieces if piece.text])
    return pages


def top_to_bottom(pieces: list[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: (round(piece.top, 2), piece.left))


def straight_across(pages: list[list[Piece]]) -> str:
    """The obvious reading: each page from top to bottom, and each line from left to right."""
    return "\n\n".join(" ".join(piece.text for piece in top_to_bottom(page)) for page in pages)


def in_reading_order(page: list[Piece]) -> list[Piece]:
    """If no text crosses the middle of the page, it has two columns: read all of the left one first."""
    if any(piece.left < 0.5 < piece.right for piece in page):
        return top_to_bottom(page)
    left = [piece for piece in page if piece.left < 0.5]
    right = [piece for piece in page if piece.left >= 0.5]
    return top_to_bottom(left) + top_to_bottom(right)


def without_margins(page: list[Piece]) -> list[Piece]:
    return [piece for piece in page if _MARGIN < piece.top < 1 - _MARGIN]


def begins_a_block(piece: Piece, previous: Piece) -> bool:
    """A move up is a new column or page, where a paragraph may simply go on."""
    return piece.size != previous.size or piece.top - previous.top > _PARAGRAPH_GAP * piece.size


def by_layout(pages: list[list[Piece]]) -> str:
    """Rebuild Markdown. Text in a larger font than the usual one is a heading."""
    pieces = [piece for page in pages for piece in in_reading_order(without_margins(page))]
    if not pieces:
        return ""
    sizes = Counter(piece.size for piece in pieces)
    usual, _ = sizes.most_common(1)[0]
    larger = sorted((size for size in sizes if size > usual), reverse=True)
    marks = {size: "#" * level + " " for level, size in enumerate(larger[:6], start=1)}
    blocks: list[str] = []
    for at, piece in enumerate(pieces):
        if at == 0 or begins_a_block(piece, pieces[at - 1]):
            blocks.append(marks.get(piece.size, "") + piece.text)
        elif has_han(piece.text):
            blocks[-1] += piece.text  # Chinese has no space to put back
        else:
            blocks[-1] += " " + piece.text
    return "\n\n".join(blocks)
