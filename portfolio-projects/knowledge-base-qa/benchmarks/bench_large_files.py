"""A 100,000-row sheet and a 1,000-page PDF, and files past the limits under a cap on memory."""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import xlsxwriter
from reportlab.pdfgen.canvas import Canvas

from coursekit.bench import Figure
from evidencekit.documents.pdf_text import MAX_PAGES
from evidencekit.documents.sheets import MAX_ROWS

_CAP = 2**30  # bytes of data, for the process that refuses
_QUICK = 0.5  # of the time that the 100,000-row sheet takes
_LINEAR = 4.4  # times the cost of a file a quarter of the size
_WORDS = (
    "harbour granite barge quarry trade river marsh warehouse tide cargo pilot customs tonnage dredge berth".split()
)
_REPEATED = (
    '<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0"><t:table t:name="s">'
    '<t:table-row t:number-rows-repeated="999999999"><t:table-cell t:number-columns-repeated="900"><p>1</p>'
    "</t:table-cell></t:table-row></t:table></d>"
)


def _cents(rows: int) -> list[int]:
    chance = random.Random(1)
    return [chance.randrange(1, 10**7) for _ in range(rows)]


def write_sheet(path: Path, rows: int) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet, money = book.add_worksheet(), book.add_format({"num_format": "#,##0.00"})
        sheet.write_row(0, 0, ["Invoice", "Customer", "Region", "Units", "Amount"])
        for number, cents in enumerate(_cents(rows), 1):
            sheet.write_row(number, 0, [f"INV-{number}", f"Customer {cents % 5000}", _WORDS[cents % 7], cents % 90])
            sheet.write(number, 4, cents / 100, money)


def write_pdf(path: Path, pages: int) -> None:
    chance, canvas = random.Random(1), Canvas(str(path))
    for page in range(1, pages + 1):
        canvas.drawString(72, 810, f"Port records, page {page}")
        for line in range(40 if pages <= MAX_PAGES else 1):
            canvas.drawString(72, 740 - 16 * line, " ".join(chance.choices(_WORDS, k=10)).capitalize() + ".")
        canvas.showPage()
    canvas.save()


def write_bomb(path: Path, megabytes: int) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("word/document.xml", "w") as part:
        for _ in range(megabytes):
            part.write(b"<p/>" * 2**18)


def _written(write: Callable[[Path, int], None], path: Path, size: int) -> Path:
    """In a process of its own: a child's peak memory starts from its parent's."""
    writer = get_context("spawn").Process(target=write, args=(path, size))
    writer.start()
    writer.join()
    return path


@dataclass(frozen=True)
class _Run:
    seconds: float
    megabytes: float
    output: Any


def _kb(file: Path, *arguments: object, cap: int = resource.RLIM_INFINITY) -> _Run:
    settings = {**os.environ, "KB_HOME": f"{file}-home", "LOCAL_MODELS": "off"}
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "kb_qa.cli", *map(str, arguments), "--json"],
        cwd=file.parent,
        env=settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
    )
    assert process.stdout
    output = process.stdout.read()
    _, _, usage = os.wait4(process.pid, 0)
    return _Run(time.perf_counter() - started, usage.ru_maxrss / 1024, json.loads(output))


def _growth(key: str, label: str, small: _Run, large: _Run) -> Figure:
    slower, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
    value = f"time {slower:.1f}× ({large.seconds:.0f} s), memory {larger:.1f}× ({large.megabytes:.0f} MB)"
    return Figure(key, label, value, f"{_LINEAR}×", max(slower, larger) <= _LINEAR)


def measure(data: Path | None) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sheets = [_written(write_sheet, folder / f"{rows}.xlsx", rows) for rows in (25_000, 100_000)]
        pdfs = [_written(write_pdf, folder / f"{pages}.pdf", pages) for pages in (250, 1000)]
        ingests = [_kb(file, "ingest", file) for file in [*sheets, *pdfs]]
        asked = _kb(sheets[1], "ask", "What is the total amount?")
        (folder / "repeated.fods").write_text(_REPEATED)
        (folder / "long.csv").write_text("a,b\n" + "1,2\n" * MAX_ROWS)
        too_large = [
            _written(write_sheet, folder / "long.xlsx", MAX_ROWS),
            _written(write_pdf, folder / "long.pdf", MAX_PAGES + 1),
            _written(write_bomb, folder / "bomb.zip", 1000),
            _written(write_bomb, folder / "tags.docx", 150),
            folder / "repeated.fods",
            folder / "long.csv",
        ]
        refusals = [_kb(file, "ingest", file, cap=_CAP) for file in too_large]
    exact = f"{Decimal(sum(_cents(100_000))) / 100:,}"
    result = asked.output["calculations"][0]["result"]
    print(*(f"{run.seconds:.1f} s: {run.output['unread']}" for run in refusals), sep="\n")
    refused = len([run for run in refusals if "memory" not in str(run.output) and "too_large" in str(run.output)])
    slowest = max(run.seconds for run in refusals)
    share = slowest / ingests[1].seconds
    return [
        _growth("sheet", "Ingesting 100,000 rows against 25,000", *ingests[:2]),
        _growth("pdf", "Ingesting 1,000 pages against 250", *ingests[2:]),
        Figure("sum", "The sum over 100,000 rows", f"{result} ({asked.seconds:.0f} s)", exact, result == exact),
        Figure(
            "refused",
            "Files past a limit that are refused by it, under 1 GB",
            f"{refused} of {len(refusals)}",
            "all",
            refused == len(refusals),
        ),
        Figure(
            "quick",
            "The slowest refusal against ingesting the sheet",
            f"{share:.2f}× ({slowest:.1f} s)",
            f"{_QUICK}×",
            share <= _QUICK,
        ),
    ]
