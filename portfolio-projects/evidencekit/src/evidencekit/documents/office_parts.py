"""The parts of a DOCX, PPTX or XLSX file that its library passes over: charts, diagrams, comments and the like."""

import re
import zipfile
from collections.abc import Iterator

from evidencekit.core.text import one_line
from evidencekit.documents.archive import local_name, parse_xml
from evidencekit.documents.grid import Row, table_blocks
from evidencekit.documents.html_text import Element
from evidencekit.documents.model import Block
from evidencekit.documents.number_formats import shown

_PLACES = {
    "header": re.compile(r"word/header\d*\.xml"),
    "footer": re.compile(r"word/footer\d*\.xml"),
    "comment": re.compile(r"\w+/(?:comments\d*|comments/[^/]+)\.xml"),
    "diagram": re.compile(r"\w+/diagrams/data\d*\.xml"),
    "text box": re.compile(r"\w+/drawings/drawing\d*\.xml"),
    "chart": re.compile(r"\w+/charts/chart\w*\.xml"),
}
_PARAGRAPHS = ("{*}p", "{*}comment", "{*}cm")
_GONE = "ancestor::*[local-name()='del' or local-name()='moveFrom' or local-name()='Fallback']"
PICTURES_NOT_READ = "pictures in it were not read; if they hold text, add them as files of their own"


def side_blocks(archive: zipfile.ZipFile, skipped: frozenset[str] = frozenset()) -> list[Block]:
    """Return the text of those parts, each line once. `skipped` names the parts that were read in their place."""
    blocks: list[Block] = []
    seen: set[str] = set()
    for name in archive.namelist():
        place = next((place for place, pattern in _PLACES.items() if pattern.fullmatch(name)), None)
        if place is None or name in skipped:
            continue
        for block in part_blocks(parse_xml(archive.read(name)), place):
            if block.kind == "row" or block.text not in seen:
                blocks.append(block)
            seen.add(block.text)
    return blocks


def part_blocks(part: Element, place: str) -> list[Block]:
    """Return a part's paragraphs and, of a chart, its figures as a table."""
    blocks = [Block("text", text, level=1, location=place) for text in paragraphs_in(part)]
    return blocks + _chart_rows(part, place)


def paragraphs_in(part: Element) -> Iterator[str]:
    """Yield the text of each paragraph, without what a tracked change has deleted."""
    pieces: dict[Element | None, list[str]] = {}
    for piece in part.iter("{*}t", "{*}text", "{*}tab", "{*}br"):
        if not piece.xpath(_GONE):
            text = " " if local_name(piece) in ("tab", "br") else piece.text or ""
            pieces.setdefault(next(piece.iterancestors(*_PARAGRAPHS), None), []).append(text)
    yield from filter(None, (one_line("".join(texts)) for texts in pieces.values()))


def _chart_rows(chart: Element, place: str) -> list[Block]:
    header = [""]
    categories: dict[str, str] = {}
    series = []
    for one in chart.iter("{*}ser"):
        header.append(one_line(one.findtext("{*}tx//{*}v") or ""))
        categories |= _points(one, "cat") | _points(one, "xVal")
        series.append(_points(one, "val") | _points(one, "yVal"))
    rows = [Row(header, location=place, is_header=True)]
    for point in dict.fromkeys(point for points in series for point in points):
        rows.append(Row([categories.get(point, ""), *(points.get(point, "") for points in series)], location=place))
    return table_blocks(rows)


def _points(series: Element, axis: str) -> dict[str, str]:
    points = series.iterfind(f"{{*}}{axis}//{{*}}pt")
    code = series.findtext(f"{{*}}{axis}//{{*}}formatCode")  # only numbers have one
    return {point.get("idx", ""): _as_shown(one_line(point.findtext("{*}v") or ""), code) for point in points}


def _as_shown(value: str, code: str | None) -> str:
    try:
        return shown(float(value), code).text if code else value
    except ValueError:
        return value


def unread_parts(archive: zipfile.ZipFile) -> list[str]:
    """Word a note on pictures, and on files that are embedded in this one."""
    names = archive.namelist()
    notes = []
    if any("/media/" in name or name.startswith("Pictures/") for name in names if not name.endswith("/")):
        notes.append(PICTURES_NOT_READ)
    embedded = [name for name in names if "/embeddings/" in name]
    charts = [name for name in names if _PLACES["chart"].fullmatch(name)]  # each keeps its figures in one of them
    if len(embedded) > len(charts):
        notes.append("files embedded in it were not read; save them as files of their own")
    return notes
