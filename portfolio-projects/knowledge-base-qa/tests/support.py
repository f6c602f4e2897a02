import sys
import zlib

import docx
import openpyxl
from reportlab.pdfgen.canvas import Canvas

from coursekit.pages import json_reply

COMMAND = [sys.executable, "-m", "kb_qa.cli"]
LEAVE = "How many days of annual leave do employees get?"
TABLE = [["Month", "Region", "Refunds", "Sales"], ["January", "华东", "3", "120"], ["March", "华北", "", "150"]]


def handbook(path, **options):
    canvas = Canvas(str(path), **options)
    canvas.drawString(72, 700, "Welcome to the company handbook.")
    canvas.showPage()
    canvas.drawString(72, 700, "Employees get 25 days of annual leave.")
    canvas.save()
    return path


def save_table(path, style):
    if style == "xlsx":
        book = openpyxl.Workbook()
        for row in [["Sales report"], [], *TABLE]:
            book.active.append([int(cell) if cell.isdigit() else cell or None for cell in row])
        book.save(path := path.with_suffix(".xlsx"))
    elif style == "docx":
        document = docx.Document()
        for row, cells in zip(document.add_table(3, 4).rows, TABLE, strict=True):
            for cell, text in zip(row.cells, cells, strict=True):
                cell.text = text
        document.save(path := path.with_suffix(".docx"))
    else:
        mark, encoding, title = style
        path.write_bytes((title + "\r\n".join(map(mark.join, TABLE))).encode(encoding))
    return path


def embeddings(request):
    def vector(text):
        text = text.lower().replace("holiday", "leave")
        return [
            sum(zlib.crc32(word.encode()) % 251 == at for word in text.replace(".", " ").split()) for at in range(251)
        ]

    return json_reply(
        {"data": [{"index": at, "embedding": vector(text)} for at, text in enumerate(request.json()["input"])]}
    )
