"""A PDF's text layer, read in a process of its own.

A few kilobytes of PDF can make PDFium take all memory, spin, or crash, and none of that can be caught from within.
"""

import faulthandler
import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from evidencekit.documents.layout import Cell, Line, glue, page_blocks
from evidencekit.documents.model import Block
from evidencekit.outcomes import UnreadableError
from evidencekit.text import clip, printable, squeeze

MAX_PAGES = 3000
MAX_MEMORY = 2**30
MAX_SCAN_PIXELS = 150_000_000  # a scan is drawn in the calling process
PAGE_SECONDS, FILE_SECONDS = 20, 600
_STOPPED = 1  # the exit code after an exception, or, with nothing said, of faulthandler's watchdog


@dataclass
class TextLayer:
    title: str
    pages: list[list[Block]] = field(default_factory=list)
    scans: list[int] = field(default_factory=list)  # page numbers


def text_layer(data: bytes) -> TextLayer:
    command = [sys.executable, "-P", "-m", __name__, str(PAGE_SECONDS)]
    try:
        # In its own session: a Ctrl-C that killed it would be recorded as the file's fault.
        done = subprocess.run(command, input=data, capture_output=True, timeout=FILE_SECONDS, start_new_session=True)
    except subprocess.TimeoutExpired:
        raise UnreadableError("timeout", f"reading it took over {FILE_SECONDS} s") from None
    last = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
    if done.returncode == _STOPPED and last and "MemoryError" not in last:
        raise UnreadableError("unreadable", clip(f"the PDF reader failed: {printable(last)}", 200))
    if done.returncode == _STOPPED and not last:
        raise UnreadableError("timeout", f"one of its pages took over {PAGE_SECONDS} s")
    if done.returncode:
        raise UnreadableError("too_large", f"it needs over {MAX_MEMORY >> 20} MB of memory, or crashes the PDF reader")
    found = json.loads(done.stdout)
    if "reason" in found:
        raise UnreadableError(found["reason"], found["detail"])
    return TextLayer(found["title"], [list(map(_block, page)) for page in found["pages"]], found["scans"])


def _block(fields: dict[str, Any]) -> Block:
    tuples: dict[str, Any] = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    return Block(**fields | tuples)


def open_pdf(data: bytes) -> Any:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise UnreadableError("encrypted", "it needs a password; save a copy without one") from error
        raise UnreadableError("corrupt", "it is not a readable PDF") from error


def _read(data: bytes, seconds: float) -> TextLayer:
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
        pdf = open_pdf(data)
        if len(pdf) > MAX_PAGES:
            raise UnreadableError("too_large", f"it has more than {MAX_PAGES} pages")
        layer = TextLayer(printable(squeeze(pdf.get_metadata_value("Title"))))
        for number in range(1, len(pdf) + 1):
            faulthandler.dump_traceback_later(seconds, file=nowhere, exit=True)
            page = pdf[number - 1]
            left, bottom, right, top = page.get_bbox()
            layer.pages.append(page_blocks(_lines(page, left, top), number, right - left, top - bottom))
            if _is_scan(page, layer.pages[-1]):
                layer.scans.append(number)
            page.close()
    return layer


def _is_scan(page: Any, blocks: list[Block]) -> bool:
    """Mostly a picture, with no text beyond what a scanner stamps on it."""
    if sum(len(block.text) for block in blocks) > 80:
        return False
    pictures = list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    if any(width * height > MAX_SCAN_PIXELS for width, height in (picture.get_px_size() for picture in pictures)):
        raise UnreadableError("too_large", f"a picture in it has over {MAX_SCAN_PIXELS:,} pixels")
    bounds = [picture.get_bounds() for picture in pictures]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > (0.5 if blocks else 0.1) * page.get_width() * page.get_height())


def _lines(page: Any, origin_x: float, origin_y: float) -> list[Line]:
    """Lines in the order that they were drawn, which keeps the columns of a page apart."""
    source = page.get_textpage()
    count = source.count_chars()
    text = source.get_text_range()
    if len(text) != count:
        text = "".join(chr(min(raw.FPDFText_GetUnicode(source, at), 0x10FFFF)) for at in range(count))
    lines: list[Line] = []
    for word in re.finditer(r"[^\s\ufffe\x02]+[\ufffe\x02]?", text):
        left, bottom, _, top = source.get_charbox(word.start(), loose=True)
        right = source.get_charbox(word.end() - 1, loose=True)[2]
        size = raw.FPDFText_GetFontSize(source, word.start())
        size = size if size > 3 else max(top - bottom, 1.0) * 0.85  # some writers scale a 1-point font
        spelled = printable(word.group().replace("\ufffe", "-").replace("\x02", "-"))
        cell = Cell(spelled, left - origin_x, origin_y - top, right - origin_x, origin_y - bottom, size)
        last = lines[-1][-1] if lines else None
        if last is None or abs(cell.bottom - last.bottom) > 0.6 * size:
            lines.append([cell])
        elif not -0.7 * size < cell.left - last.right < 1.05 * size:  # a gap, or a cell that overflowed
            lines[-1].append(cell)
        else:
            last.text, last.right = glue(last.text, cell.text), cell.right
            last.words += 1
    source.close()
    return lines


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    try:
        found = asdict(_read(sys.stdin.buffer.read(), float(sys.argv[1])))
    except UnreadableError as error:
        found = asdict(error.failure)
    except MemoryError:
        raise
    except Exception as error:  # a boundary, as in `read_bytes`
        found = {"reason": "corrupt", "detail": clip(f"{type(error).__name__}: {error}", 200)}
    faulthandler.cancel_dump_traceback_later()
    print(json.dumps(found))


if __name__ == "__main__":
    _serve()
