"""A document's blocks as items: its headings, sentences, table rows and the fields of its records.

Nothing is left out but the space between them, so that no edit can pass unseen.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from evidencekit.core.text import clip, has_digit, squeeze
from evidencekit.documents.model import TERM_LEVEL, Block
from evidencekit.language.sentences import sentences
from research_assistant.domain.watch import Item, Listing, under

_BETWEEN_PARAGRAPHS = re.compile(r"\n\s*\n|\n(?=[ \t]*[*•] )")
_FIELD = r"(?:- )?[A-Za-z][\w-]{1,30}: "
_OPENS_WITH_A_FIELD = re.compile(_FIELD)
_BEFORE_FIELD = re.compile(rf"(?<!-) (?={_FIELD})")
_ALL_BOLD = re.compile(r"\*\*[^*]{1,40}\*\*:?")
_REFERENCE = re.compile(r"\W*\([^()]{1,80}\)\.?|(?:\S+ ){0,3}#\d+\.?")
_LONGEST_FIELD = 120  # characters, on average; longer ones are sentences that have colons in them
_LONGEST_HEADING = 120  # characters, as another item's context
_HEADINGS_KEPT = 3  # the nearest
_BARE_VALUE = 24
BARE = 40  # characters: a block no longer than this may be only a name, or only a value


def items_of(blocks: list[Block]) -> list[Item]:
    """Cut blocks into items, each with the headings that it stands under."""
    titles = [block for block in blocks if block.kind == "heading" and block.level == 1]
    page_title = titles[0] if len(titles) == 1 else None
    items: list[Item] = []
    above: list[Block] = []
    section: list[Block] = []
    for block in map(_as_heading_if_bold, blocks):
        if block.level:  # it is a heading, or it follows the end of a definition
            items += _section_items(section, _path(above, page_title))
            section = []
            above = [heading for heading in above if heading.level < block.level]
        if block.kind == "heading":
            items.append(Item(block.text, _path(above, page_title), role="heading"))
            above.append(block)
        else:
            section.append(block)
    return [*items, *_section_items(section, _path(above, page_title))]


def _as_heading_if_bold(block: Block) -> Block:
    """Markdown is often given a small heading as one line in bold."""
    is_bold = block.kind == "text" and not block.item and _ALL_BOLD.fullmatch(block.text)
    return replace(block, kind="heading", level=TERM_LEVEL) if is_bold else block


def _path(headings: list[Block], page_title: Block | None) -> str:
    """The page's own title is named only where there is no other heading."""
    telling = [heading for heading in headings if heading is not page_title] or headings
    return " › ".join(clip(heading.text, _LONGEST_HEADING) for heading in telling[-_HEADINGS_KEPT:])


def _section_items(blocks: list[Block], context: str) -> Iterator[Item]:
    """Where several bare values share a heading, as the cards of a price list do, each belongs to the last name."""
    has_cards = sum(map(_is_bare_value, blocks)) > 1
    name = ""
    for block in blocks:
        if block.kind == "row":
            yield _row_item(block, context)
        elif has_cards and _is_bare_value(block):
            yield from _text_items(block, under(context, name))
        else:
            name = _name_after(block, name)
            yield from _text_items(block, context)


def _is_bare_value(block: Block) -> bool:
    is_sentence = block.text.endswith((".", "。"))
    return block.kind == "text" and len(block.text) <= _BARE_VALUE and has_digit(block.text) and not is_sentence


def _name_after(block: Block, name: str) -> str:
    """A name holds for the list that follows it, and until a paragraph comes."""
    if block.item:
        return name
    text = block.text
    is_a_name = len(text) <= BARE and text[0].isalpha() and text[-1].isalpha() and not has_digit(text)
    return text if is_a_name else ""


def _row_item(block: Block, context: str) -> Item:
    if block.is_header_row:
        return Item("; ".join(block.cells), context, role="row")
    cells = [f"{name}: {cell}" if name else cell for name, cell in block.named_cells]
    return Item("; ".join(cells), context, keys=(f"row:{cells[0]}",), role="row")


def _text_items(block: Block, context: str) -> Iterator[Item]:
    for paragraph in map(squeeze, _BETWEEN_PARAGRAPHS.split(block.text)):
        if fields := _fields(paragraph):
            record = under(context, clip(fields[0].removeprefix("- "), _LONGEST_HEADING))
            yield from (Item(each, record, keys=(f"field:{each.partition(':')[0]}",), role="data") for each in fields)
        elif block.item:
            listed: Listing = "numbered" if block.numbered else "bullet"
            yield from (Item(each, context, listed=listed) for each in _statements(paragraph))
        else:
            yield from (Item(each, context) for each in _statements(paragraph))


def _statements(paragraph: str) -> list[str]:
    """Return its sentences. One that is only a reference, as "(CVE-2024-1234)" is, stays with the one before."""
    found: list[str] = []
    for sentence in sentences(paragraph):
        if found and _REFERENCE.fullmatch(sentence):
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found


def _fields(text: str) -> list[str]:
    """Return the "key: value" parts of a record, such as a mail's head or an entry of YAML; nothing for prose."""
    fields = _BEFORE_FIELD.split(text) if _OPENS_WITH_A_FIELD.match(text) else []
    is_record = len(fields) > 2 and len(text) < _LONGEST_FIELD * len(fields)
    return fields if is_record else []
