"""XLSX, by openpyxl."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from lxml import etree

from evidencekit.core.text import one_line
from evidencekit.documents.archive import count_in, local_name, open_archive
from evidencekit.documents.grid import Merge
from evidencekit.documents.limits import MAX_CELLS, at_most
from evidencekit.documents.model import Block, Document
from evidencekit.documents.number_formats import Shown, shown
from evidencekit.documents.office_parts import side_blocks, unread_parts
from evidencekit.documents.sheets import MAX_ROWS, Sheet, hidden_note, workbook_blocks
from evidencekit.language.markup import needs_caret

# Excel shows these built-in formats in its reader's locale, so ours is the one that no reader can mistake.
LOCAL_FORMATS = {14: "yyyy-mm-dd", 22: "yyyy-mm-dd hh:mm"} | dict.fromkeys([*range(27, 32), 36, 57, 58], "yyyy-mm-dd")
LOCAL_FORMATS[44] = "$#,##0.00;$(#,##0.00);$-"  # openpyxl's copy of it has lost its semicolons
_LISTED_CELLS = 5
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|\d+|[A-Z])')
_MARGINS = tuple(f"{{*}}{page}{edge}" for page in ("odd", "even", "first") for edge in ("Header", "Footer"))
_EMPTY = Shown("", "")


@dataclass
class _Survey:
    """What openpyxl does not tell of a sheet while it streams it."""

    merges: list[Merge] = field(default_factory=list)
    unsaved: dict[str, str] = field(default_factory=dict)  # formulas with no result, by their cells
    margins: list[str] = field(default_factory=list)


def read_xlsx(data: bytes, url: str) -> Document:
    """Read every visible sheet as it is shown, with the results that its formulas last had."""
    import openpyxl

    archive = open_archive(data)
    parts = [name for name in archive.namelist() if name.startswith("xl/worksheets/")]
    count_in(archive, parts, b"<c ", MAX_CELLS, "cells")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of features that it would lose on saving
        book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, rich_text=True)
        sheets, surveys = _sheets_of(book, archive)
    hidden = [one_line(sheet.title) for sheet in book.worksheets if sheet.sheet_state != "visible"]
    unsaved = [f"{sheet.name}!{cell}" for sheet, survey in zip(sheets, surveys, strict=True) for cell in survey.unsaved]
    margins = margin_blocks([margin for survey in surveys for margin in survey.margins])
    notes = hidden_note(hidden) + _unsaved_note(unsaved) + unread_parts(archive)
    book.close()
    return Document(url, "", workbook_blocks(sheets) + side_blocks(archive) + margins, notes=notes)


def _sheets_of(book: Any, archive: zipfile.ZipFile) -> tuple[list[Sheet], list[_Survey]]:
    book._date_formats = set()  # so that a date stays the number that its format is applied to
    sheets: list[Sheet] = []
    surveys = []
    for source in book.worksheets:
        if source.sheet_state != "visible":
            continue
        survey = _survey(archive, source._worksheet_path)
        sheet = Sheet(one_line(source.title), merges=survey.merges, cells=sheets[-1].cells if sheets else 0)
        source.reset_dimensions()  # many writers record them wrongly
        for row in source.iter_rows():
            cells = [_cell(cell, survey, book.epoch) for cell in row]
            sheet.add([cell.text for cell in cells], [cell.value for cell in cells])
        sheets.append(sheet)
        surveys.append(survey)
    return sheets, surveys


def _survey(archive: zipfile.ZipFile, part: str) -> _Survey:
    from openpyxl.utils import range_boundaries

    survey = _Survey()
    zeros: dict[str, str] = {}
    rows = results = 0
    for _, element in etree.iterparse(
        archive.open(part), tag=("{*}row", "{*}mergeCell", *_MARGINS), resolve_entities=False
    ):
        if local_name(element) == "row":
            rows += 1
            at_most(MAX_ROWS, rows, "rows in a sheet")
            for formula in element.iter("{*}f"):
                results += _note_formula(formula, survey.unsaved, zeros)
            element.clear()
        elif local_name(element) != "mergeCell":
            survey.margins.append(element.text or "")
        else:
            left, top, right, bottom = (edge or 1 for edge in range_boundaries(element.get("ref", "")))
            survey.merges.append(Merge(top - 1, left - 1, bottom - 1, right - 1))
    if not results and b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml"):
        survey.unsaved |= zeros  # XlsxWriter saves 0 for every result, and leaves the sums to Excel
    return survey


def _note_formula(formula: Any, unsaved: dict[str, str], zeros: dict[str, str]) -> int:
    """Note a formula whose result is missing or zero. Return 1 if it has any other."""
    cell = formula.getparent()
    result = cell.findtext("{*}v")
    if result == "0":
        zeros[cell.get("r", "")] = f"={formula.text or '…'}"
    elif not result and cell.get("t") != "str":
        unsaved[cell.get("r", "")] = f"={formula.text or '…'}"
    else:
        return 1
    return 0


def _cell(cell: Any, survey: _Survey, epoch: datetime) -> Shown:
    if survey.unsaved and (formula := survey.unsaved.get(getattr(cell, "coordinate", None) or "?")):
        return Shown(formula, "")
    if cell.value is None:
        return _EMPTY
    if isinstance(cell.value, bool):
        return Shown(str(cell.value).upper(), "")
    if isinstance(cell.value, list):
        return Shown(_rich_text(cell.value), "")
    if not isinstance(cell.value, int | float):
        return Shown(str(cell.value).removesuffix(" 00:00:00"), "")
    return shown(cell.value, LOCAL_FORMATS.get(cell.style_array.numFmtId) or cell.number_format, epoch)


def _rich_text(runs: list[Any]) -> str:
    text = ""
    for run in runs:
        is_raised = not isinstance(run, str) and run.font.vertAlign == "superscript"
        text += f"^{run}" if is_raised and needs_caret(text, str(run)) else str(run)
    return text


def _unsaved_note(cells: list[str]) -> list[str]:
    if not cells:
        return []
    listed = ", ".join(cells[:_LISTED_CELLS]) + (", …" if len(cells) > _LISTED_CELLS else "")
    return [f"formulas with no saved result ({len(cells):,}): {listed}; open the file in a spreadsheet and save it"]


def margin_blocks(margins: list[str]) -> list[Block]:
    """Return the words that are printed at the head and the foot of each page, without the codes among them."""
    texts = dict.fromkeys(one_line(_MARGIN_CODE.sub(" ", margin)) for margin in margins)
    return [Block("text", text, level=1, location="page margin") for text in texts if text not in ("", "Page")]
