import zipfile
from pathlib import Path

import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

from coursekit.mock import CHAT_PATH, MockModel
from evidencekit.documents import ocr
from evidencekit.documents.built_in import PlainText
from evidencekit.documents.model import Document

from .support import LEAVE, handbook, save_table


@pytest.mark.parametrize(
    ("style", "location"),
    [
        ((",", "utf-8", ""), "row 3"),
        ((";", "gbk", ""), "row 3"),
        (("\t", "utf-16", ""), "row 3"),
        ((";", "utf-8-sig", "Sales report, final;;;\r\n\r\n"), "row 5"),
        ("xlsx", "Sheet, row 5, D5"),
        ("docx", "table 1, row 3"),
    ],
    ids=str,
)
def test_one_table_gives_one_answer_however_it_was_saved(kb, tmp_path, style, location):
    kb("ingest", save_table(tmp_path / "t.csv", style))
    answer = kb("ask", "What were sales in March?")
    assert (answer["answer"], answer["evidence"][0]["location"]) == (
        "March, Sales: 150 [1]",
        location,
    )


def test_edits_and_deletions_leave_no_stale_passage_or_cached_answer(kb, folder):
    kb("ingest", folder)
    assert [kb("ask", "What were sales in March?")["cached"] for _ in range(2)] == [False, True]
    (folder / "sales.csv").write_text("Month,Sales\nMarch,999")
    assert "has changed" in kb("ask", "What were sales in March?", code=3)["warnings"][0]
    (folder / "handbook.pdf").unlink()
    assert [kb("ingest")[name] for name in ("indexed", "unchanged")] == [1, 1]
    assert "999" in kb("ask", "What were sales in March?")["answer"] and kb("search", "leave") == []
    assert kb("forget", folder) == {"forgotten": 1} and kb("documents") == []


def test_a_file_edited_while_it_is_read_is_read_again(kb, folder, monkeypatch):
    read_bytes = Path.read_bytes

    def racing(path):
        data = read_bytes(path)
        if b"150" in data and path.suffix == ".csv":
            path.write_bytes(data.replace(b"150", b"7777"))
        return data

    monkeypatch.setattr(Path, "read_bytes", racing)
    kb("ingest", folder)
    assert "7777" in kb("ask", "What were sales in March?")["answer"]


def test_each_bad_file_is_named_and_stops_nothing(kb, folder):
    handbook(folder / "a.pdf", encrypt="secret")
    (folder / "b.docx").write_bytes(b"PK nonsense")
    (folder / "c.xlsx").write_bytes(b"\xd0\xcf\x11\xe0")
    with zipfile.ZipFile(folder / "d.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
        bomb.writestr("x", bytes(201 * 2**20))
    with (folder / "e.txt").open("wb") as huge:
        huge.truncate(101 * 2**20)
    report = kb("ingest", folder)
    assert [item["reason"] for item in report["unread"]] == [
        "encrypted",
        "corrupt",
        "encrypted",
        "too_large",
        "too_large",
    ]
    assert report["indexed"] == 2 and "a.pdf" in kb.errors


def test_only_the_scanned_page_goes_through_ocr(kb, tmp_path, monkeypatch):
    source = pypdfium2.PdfDocument(handbook(tmp_path / "source.pdf"))
    source[1].render(2).to_pil().save(tmp_path / "scan.pdf", resolution=144)
    source.del_page(1)
    source.import_pages(pypdfium2.PdfDocument(tmp_path / "scan.pdf"))
    source.save(tmp_path / "mixed.pdf")
    engine, calls = ocr._engine(), []
    monkeypatch.setattr(ocr, "_engine", lambda: calls.append(1) or engine)
    kb("ingest", tmp_path / "mixed.pdf")
    answer = kb("ask", LEAVE)
    assert "25 days" in answer["answer"] and answer["evidence"][0]["page"] == 2 and len(calls) == 1


def test_a_chart_is_described_by_the_vision_model_and_marked(kb, tmp_path, hosted, monkeypatch):
    canvas = Canvas(str(tmp_path / "chart.pdf"))
    canvas.drawString(72, 700, "Quarterly results")
    for bar, height in enumerate((40, 90, 140)):
        canvas.rect(100 + 60 * bar, 400, 40, height, fill=1)
    canvas.save()
    monkeypatch.setenv("VISION_MODEL", "eyes")
    hosted.routes[CHAT_PATH] = MockModel(
        lambda prompt: "Churn peaked at 14 percent." + " [1]" * (not prompt.images)
    ).route
    kb("ingest", tmp_path / "chart.pdf")
    assert kb("ask", "What did churn peak at?")["evidence"][0]["flags"] == ["model_read"]


def test_a_file_that_an_older_reader_read_is_read_again_by_the_next_question(kb, folder, monkeypatch):
    (folder / "office.txt").write_text("The office opens at 9 in the morning.")
    with monkeypatch.context() as older:
        older.setattr(PlainText, "version", 1)
        older.setattr(PlainText, "read", lambda self, file: Document(file.url, "", []))
        kb("ingest", folder)
        kb("ask", "When does the office open?", code=3)
    assert "9 in the morning" in kb("ask", "When does the office open?")["answer"]
