"""OpenDocument's texts, sheets and slides, zipped or flat. They hold each cell's text as it is shown."""

import io
import zipfile
from decimal import Decimal
from typing import IO

from lxml import etree

from evidencekit.core.outcomes import UnreadableError
from evidencekit.core.text import one_line
from evidencekit.documents.archive import check_tags, local_name, open_archive, parse_xml
from evidencekit.documents.excel import margin_blocks
from evidencekit.documents.grid import Merge
from evidencekit.documents.html import office_blocks
from evidencekit.documents.html_text import Element
from evidencekit.documents.limits import MAX_COLUMNS, MAX_WORD_TAGS, at_most
from evidencekit.documents.model import Block, Document, first_heading
from evidencekit.documents.office_parts import unread_parts
from evidencekit.documents.opendocument_text import Converter, attribute
from evidencekit.documents.sheets import Sheet, hidden_note, workbook_blocks
from evidencekit.documents.slides import on_slide

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_FIELDS = ("sheet-name", "page-number", "page-count", "title", "date", "time", "file-name")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def _opened(data: bytes) -> zipfile.ZipFile | None:
    """Return the archive; None for a flat file, which is one piece of XML."""
    if data.lstrip().startswith(b"<"):
        return None
    archive = open_archive(data)
    manifest = "META-INF/manifest.xml"
    if manifest in archive.namelist() and b"encryption-data" in archive.read(manifest):
        raise UnreadableError("encrypted", "it needs a password; save a copy without one")
    return archive


def read_opendocument(data: bytes, url: str) -> Document:
    """Read a text, a presentation or a drawing."""
    archive = _opened(data)
    if archive:
        check_tags(archive, MAX_WORD_TAGS)
        roots = [parse_xml(archive.read(name)) for name in ("content.xml", "styles.xml") if name in archive.namelist()]
    else:
        at_most(MAX_WORD_TAGS, data.count(b"<"), "tags")
        roots = [parse_xml(data)]
    converter = Converter(roots)
    blocks = []
    for text in roots[0].iterfind(f"{_OFFICE}body/{_OFFICE}text"):
        blocks += office_blocks(converter.html(text)) + _margins(roots[-1], converter)
    for number, page in enumerate(roots[0].iterfind(f"{_OFFICE}body/*/{{*}}page"), 1):
        blocks += on_slide(_slide(page, converter), number)
    blocks += _objects(archive)
    notes = converter.notes + (unread_parts(archive) if archive else [])
    if any(block.has_unnamed_symbols for block in blocks):
        notes.append("symbols with no Unicode meaning could not be read; save it as DOCX")
    return Document(url, first_heading(blocks[:1]), blocks, notes=notes)


def _placed(blocks: list[Block], place: str) -> list[Block]:
    for block in blocks:
        block.location = place
        block.level = block.level or 1
    return blocks


def _margins(styles: Element, converter: Converter) -> list[Block]:
    blocks = []
    for part in styles.iterfind(".//{*}master-page/*"):
        blocks += _placed(office_blocks(converter.html(part)), local_name(part).partition("-")[0])
    return list({block.text: block for block in blocks}.values())


def _slide(page: Element, converter: Converter) -> list[Block]:
    headings, blocks, notes = [], [], []
    for shape in page:
        found = office_blocks(converter.html(shape))
        if local_name(shape) == "notes":
            notes += _placed(found, "notes")
        elif attribute(shape, "class") == "title" and found:
            headings.append(Block("heading", " ".join(block.text for block in found), 1))
        else:
            blocks += found
    return headings + blocks + notes


def _objects(archive: zipfile.ZipFile | None) -> list[Block]:
    """Return the text and the figures of charts and other objects, each of which is a document inside this one."""
    blocks = []
    for name in archive.namelist() if archive else []:
        if archive and name.endswith("/content.xml"):
            root = parse_xml(archive.read(name))
            body = root.find(f"{_OFFICE}body")
            found = office_blocks(Converter([root]).html(root if body is None else body))
            if formula := one_line(root.findtext(".//{*}annotation") or "") if local_name(root) == "math" else "":
                found = [Block("text", formula)]
            blocks += _placed(found, "formula" if formula else "chart")
    return blocks


def read_ods(data: bytes, url: str) -> Document:
    """Read every visible sheet, a row at a time."""
    archive = _opened(data)
    reader = _SheetReader()
    reader.read(archive.open("content.xml") if archive else io.BytesIO(data))
    notes = hidden_note(reader.hidden) + (unread_parts(archive) if archive else [])
    if reader.unsaved:
        notes.append(f"formulas with no saved result ({reader.unsaved:,}); open the file in a spreadsheet and save it")
    blocks = workbook_blocks(reader.sheets) + reader.remarks + _objects(archive)
    if archive and "styles.xml" in archive.namelist():
        blocks += _printed_margins(parse_xml(archive.read("styles.xml")))
    return Document(url, "", blocks, notes=notes)


def _printed_margins(styles: Element) -> list[Block]:
    etree.strip_elements(styles, *(f"{{*}}{name}" for name in _FIELDS), with_tail=False)
    texts = ["".join(line.itertext()).strip("()/, ") for line in styles.iterfind(".//{*}master-page//{*}p")]
    return margin_blocks(texts)


class _SheetReader:
    def __init__(self) -> None:
        self.sheets: list[Sheet] = []
        self.hidden: list[str] = []
        self.remarks: list[Block] = []
        self.unsaved = 0
        self._hiding_styles: set[str] = set()
        self._table: Element | None = None
        self._empty_rows = 0  # they are added only if a row with text follows: a sheet may end in a million

    def read(self, stream: IO[bytes]) -> None:
        wanted = ("{*}table-properties", f"{_TABLE}table-row", f"{_TABLE}shapes")
        for _, element in etree.iterparse(stream, tag=wanted, resolve_entities=False):
            if local_name(element) == "table-properties":
                if attribute(element, "display") == "false":
                    self._hiding_styles.add(attribute(element.getparent(), "name"))
            elif local_name(element) == "shapes":
                self._add_remark(element, "text box")
            else:
                self._add_row(element)
                element.clear()

    def _add_row(self, row: Element) -> None:
        table = next(row.iterancestors(f"{_TABLE}table"))
        is_hidden = table.get(f"{_TABLE}style-name") in self._hiding_styles
        if table is not self._table:
            self._table, self._empty_rows = table, 0
            name = one_line(attribute(table, "name"))
            if is_hidden:
                self.hidden.append(name)
            else:
                self.sheets.append(Sheet(name, cells=self.sheets[-1].cells if self.sheets else 0))
        if is_hidden:
            return
        sheet = self.sheets[-1]
        texts, values = self._cells(row, sheet, len(sheet.rows) + self._empty_rows)
        repeats = int(row.get(f"{_TABLE}number-rows-repeated", "1"))
        if not texts:
            self._empty_rows += repeats
            return
        for _ in range(self._empty_rows):
            sheet.add([])
        for _ in range(repeats):
            sheet.add(texts, values)
        self._empty_rows = 0

    def _cells(self, row: Element, sheet: Sheet, top: int) -> tuple[list[str], list[str]]:
        texts: list[str] = []
        values: list[str] = []
        column = 0
        for cell in row:
            repeats = int(cell.get(f"{_TABLE}number-columns-repeated", "1"))
            if text := self._text(cell):
                at_most(MAX_COLUMNS, column + repeats, "columns")
                gap = [""] * (column - len(texts))
                texts += gap + [text] * repeats
                values += gap + [_value(cell, text)] * repeats
                down = int(cell.get(f"{_TABLE}number-rows-spanned", "1"))
                across = int(cell.get(f"{_TABLE}number-columns-spanned", "1"))
                if down > 1 or across > 1:
                    sheet.merges.append(Merge(top, column, top + down - 1, column + across - 1))
            column += repeats
        return texts, values

    def _text(self, cell: Element) -> str:
        lines = []
        for child in cell:
            if local_name(child) != "p":
                self._add_remark(child, "comment" if local_name(child) == "annotation" else "text box")
            elif len(child):
                lines += [block.text for block in office_blocks(Converter([]).html(child))]
            else:
                lines.append(child.text or "")
        value = cell.get(f"{_OFFICE}value", "")
        formula = cell.get(f"{_TABLE}formula", "")
        if formula and not (lines or value):
            self.unsaved += 1
            return formula.partition(":")[2] or formula
        return " ".join(lines) or value

    def _add_remark(self, holder: Element, place: str) -> None:
        self.remarks += _placed(office_blocks(Converter([]).html(holder)), place)


def _value(cell: Element, text: str) -> str:
    """Return a date in ISO form, or a number unrounded and in the scale that it is shown in."""
    if date := cell.get(f"{_OFFICE}date-value"):
        return date.replace("T", " ").removesuffix(" 00:00:00")
    number = cell.get(f"{_OFFICE}value")
    if number is None or number == text:
        return ""
    is_percentage = cell.get(f"{_OFFICE}value-type") == "percentage"
    return f"{Decimal(f'{float(number):.15g}').scaleb(2 if is_percentage else 0):f}"
