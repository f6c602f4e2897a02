"""kb-qa through its commands, its page and MCP."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import threading
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

import docx
import openpyxl
import pypdfium2
import pytest
from mcp import Client, StdioServerParameters
from PIL import Image
from playwright.async_api import expect
from reportlab.pdfgen.canvas import Canvas

from coursekit.mock import CHAT_PATH, MockModel
from coursekit.pages import PageServer, json_reply, page
from coursekit.serving import Served, browser_page, fuzz_api
from evidencekit.documents import ocr
from kb_qa.cli import main
from research_assistant_benchmarks import world

COMMAND = [sys.executable, "-m", "kb_qa.cli"]
LEAVE = "How many days of annual leave do employees get?"
TABLE = [["Month", "Region", "Refunds", "Sales"], ["January", "华东", "3", "120"], ["March", "华北", "", "150"]]


@pytest.fixture
def kb(capsys):
    def run(*arguments, code=0):
        capsys.readouterr()
        status = main([*map(str, arguments), "--json"])
        output, run.errors = capsys.readouterr()
        assert status == code, run.errors
        return json.loads(output) if output else None

    return run


def handbook(path, **options):
    canvas = Canvas(str(path), **options)
    canvas.drawString(72, 700, "Welcome to the company handbook.")
    canvas.showPage()
    canvas.drawString(72, 700, "Employees get 25 days of annual leave.")
    canvas.save()
    return path


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "文档 x").mkdir()
    handbook(path / "handbook.pdf")
    (path / "sales.csv").write_text("\n".join(map(",".join, TABLE)), "utf-8")
    return path


def test_an_answer_cites_its_page_and_silence_is_a_refusal(kb, folder):
    kb("ingest", folder)
    answer = kb("ask", LEAVE)
    assert answer["answer"] == "Employees get 25 days of annual leave. [1]"
    assert (answer["evidence"][0]["source"], answer["evidence"][0]["page"]) == (str(folder / "handbook.pdf"), 2)
    assert kb("ask", "Who founded Zephyr?", code=3)["evidence"] == []
    Path("q.txt").write_bytes(f"{LEAVE}\r\n华北地区的销售额是多少？\r\n".encode("gbk"))
    assert [hits[0]["page"] for hits in kb("search", "--batch", "q.txt", "--top", 1)] == [2, None]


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


@pytest.mark.parametrize(
    ("style", "location"),
    [
        ((",", "utf-8", ""), "row 3"),
        ((";", "gbk", ""), "row 3"),
        (("\t", "utf-16", ""), "row 3"),
        ((";", "utf-8-sig", "Sales report, final;;;\r\n\r\n"), "row 5"),
        ("xlsx", "Sheet, row 5"),
        ("docx", "table 1, row 3"),
    ],
    ids=str,
)
def test_one_table_gives_one_answer_however_it_was_saved(kb, tmp_path, style, location):
    kb("ingest", save_table(tmp_path / "t.csv", style))
    answer = kb("ask", "What were sales in March?")
    assert (answer["answer"], answer["evidence"][0]["location"]) == (
        "Month: March; Region: 华北; Sales: 150 [1]",
        location,
    )


def test_a_follow_up_uses_both_turns(kb, folder):
    kb("ingest", folder)
    first = kb("ask", "What were sales in January?")
    assert (
        "120" in first["answer"]
        and "150" in kb("ask", "and in March?", "--follow-up", first["id"])["claims"][0]["text"]
    )


def test_may_is_a_month_even_in_an_index_with_older_terms(kb, tmp_path):
    months = {"January": 120, "May": 410, "June": 515}
    Path("fares.md").write_text("".join(f"# Note\n\nRevenue in {m} was {n} euros.\n\n" for m, n in months.items()))
    kb("ingest", "fares.md")
    with closing(sqlite3.connect(next((tmp_path / "kb-home").glob("index.*.sqlite")))) as db:
        db.executescript("UPDATE words SET body = replace(body, 'maymonth', ''); PRAGMA user_version = 0")
    first = kb("ask", "What was revenue in January?")
    for question in ("What about May?", "and in may?"):
        assert "410" in kb("ask", question, "--follow-up", first["id"])["claims"][0]["text"]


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


@pytest.fixture
def hosted(monkeypatch):
    with PageServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("LLM_MODEL", "m")
        yield server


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


@pytest.mark.parametrize(
    ("reply", "shown", "engine"),
    [
        ("Employees get 25 days [1]. Employees get 99 days [1].", "Employees get 25 days. [1]", "openai:m"),
        ("It is 99 [1].", "Employees get 25 days of annual leave. [1]", "extractive"),
        ("NO_ANSWER", "The documents do not say.", "openai:m"),
    ],
)
def test_a_models_answer_is_checked_and_documents_are_fenced(kb, folder, hosted, reply, shown, engine):
    mock = MockModel(lambda _: reply)
    hosted.routes[CHAT_PATH] = mock.route
    kb("ingest", folder)
    answer = kb("ask", LEAVE, code=3 if reply == "NO_ANSWER" else 0)
    assert (answer["answer"], answer["engine"]) == (shown, engine) and '<source id="1">' in mock.prompts[0].last


def embeddings(request):
    def vector(text):
        text = text.lower().replace("holiday", "leave")
        return [
            sum(zlib.crc32(word.encode()) % 251 == at for word in text.replace(".", " ").split()) for at in range(251)
        ]

    return json_reply(
        {"data": [{"index": at, "embedding": vector(text)} for at, text in enumerate(request.json()["input"])]}
    )


@pytest.fixture
def embedding_server(monkeypatch):
    with PageServer({"/embeddings": embeddings}) as server:
        for name, value in {
            "KB_EMBEDDINGS": "openai",
            "KB_EMBEDDING_MODEL": "one",
            "KB_EMBEDDING_URL": server.url,
        }.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.mark.parametrize("provider", ["openai", "zhipu"])
def test_vectors_find_what_words_miss_and_a_new_model_is_noticed_before_writing(
    kb, folder, embedding_server, monkeypatch, provider
):
    for name, value in {
        "KB_EMBEDDINGS": provider,
        "ZHIPUAI_API_KEY": "k",
        "ZHIPUAI_BASE_URL": embedding_server.url,
    }.items():
        monkeypatch.setenv(name, value)
    kb("ingest", folder)
    assert "annual leave" in kb("search", "holiday")[0]["text"]
    monkeypatch.setenv("KB_EMBEDDING_MODEL", "two")
    (folder / "new.md").write_text("A new file.")
    kb("ingest", folder, code=2)
    assert "--reindex" in kb.errors and len(kb("documents")) == 2
    kb("ingest", "--reindex")
    assert "annual leave" in kb("search", "holiday")[0]["text"] and kb.errors == ""


def test_a_kill_during_ingest_leaves_a_usable_index_that_the_next_completes(kb, folder, embedding_server):
    for number in range(150):
        (folder / f"{number}.txt").write_text(f"Note {number}.")
    stuck = threading.Event()
    embedding_server.routes["/embeddings"] = lambda request: (
        embeddings(request)
        if len(embedding_server.log) < 2
        else stuck.set() or (embedding_server.stopping.wait() and "")
    )
    child = subprocess.Popen([*COMMAND, "ingest", folder])
    assert stuck.wait(200)
    child.kill()
    child.wait()
    embedding_server.routes["/embeddings"] = embeddings
    assert "25 days" in kb("ask", LEAVE)["answer"]
    sent = len(embedding_server.log)
    report = kb("ingest")
    assert sum(len(request.json()["input"]) for request in embedding_server.log[sent:]) == report["passages"] - 64


@pytest.mark.parametrize("name", ["q.jsonl", "q.csv"])
def test_eval_scores_your_own_questions(kb, folder, name):
    cases = [
        [LEAVE, "25 days", "handbook.pdf", 2],
        [LEAVE, "25 days", "handbook.pdf", 1],
        ["Who founded Zephyr?", "", "", None],
    ]
    keys = ["question", "answer", "source", "page"]
    lines = (
        [json.dumps(dict(zip(keys, case, strict=True))) for case in cases]
        if "json" in name
        else [";".join(str(cell or "") for cell in row) for row in [keys, *cases]]
    )
    Path(name).write_bytes("\r\n".join(lines).encode("utf-16"))
    kb("ingest", folder)
    assert [row["correct"] for row in kb("eval", name)["results"]] == [True, False, True]


@pytest.fixture
def server():
    served = Served([*COMMAND, "serve", "--port", "0"])
    yield served
    assert "Traceback" not in served.stop()


async def test_the_page_uploads_asks_shows_the_region_and_takes_feedback(kb, folder, server):
    async with browser_page(server.url) as tab:
        await tab.get_by_label("Add files").set_input_files(folder / "handbook.pdf")
        await expect(tab.locator("summary")).to_have_text("1 document")
        await tab.get_by_label("Question").fill(LEAVE)
        await tab.keyboard.press("Enter")
        await tab.get_by_role("button", name="Not helpful").click()
        await expect(tab.get_by_text("Thank you.")).to_be_visible()
        await tab.locator(".cite").click()
        await expect(tab.locator("dialog mark")).to_contain_text("25 days")
        picture = Image.open(io.BytesIO(server.call("GET", await tab.locator("dialog img").get_attribute("src")).body))
    assert picture.getpixel((118, 228)) != (255, 255, 255) == picture.getpixel((118, 600))
    (rating,) = kb("feedback")
    assert (rating["question"], rating["helpful"]) == (LEAVE, False)
    (line,) = (json.loads(line) for line in server.stop().split("\n") if rating["id"] in line)
    assert list(line["ms"]) == ["cache", "retrieve", "answer"]


def test_an_upload_stays_in_its_folder_and_never_costs_another(server, tmp_path):
    def upload(name, body):
        return server.call("POST", f"/api/documents?name={name}", body)

    stored = Path(upload("../../a.txt", b"First text.").json["source"])
    assert stored.parent == (tmp_path / "kb-home" / "uploads").resolve()
    assert [
        upload(*call).status
        for call in (("a.txt", b"Other."), ("a.txt&replace=true", bytes(range(30)) * 9), ("a.exe", b"x"))
    ] == [409, 400, 400]
    assert server.call("GET", "/api/search?q=first").json[0]["text"] == "First text."


def test_keys_are_hashed_limited_one_by_one_and_revocable(kb, server, tmp_path):
    assert main(["serve", "--host", "0.0.0.0"]) == 2
    slow, other = kb("keys", "add", "slow", "--per-minute", 2)["key"], kb("keys", "add", "other")["key"]

    def status(key):
        return server.call("GET", "/api/documents", headers={"Authorization": f"Bearer {key}"}).status

    assert [status(key) for key in ("", slow, slow, slow, other)] == [401, 200, 200, 429, 200]
    assert not any(slow.encode() in file.read_bytes() for file in (tmp_path / "kb-home").glob("kb.sqlite*"))
    for name in ("slow", "other"):
        kb("keys", "revoke", name)
    assert [status(other), status("")] == [401, 401]


def test_schemathesis_finds_no_server_error(kb, folder, monkeypatch):
    kb("ingest", folder)
    monkeypatch.setenv("KB_REQUESTS_PER_MINUTE", "100000")
    served = Served([*COMMAND, "serve", "--port", "0"])
    done = fuzz_api(served.url)
    assert "Traceback" not in served.stop() and done.returncode == 0, done.stdout[-3000:]


async def test_mcp_serves_search_and_ask(folder):
    subprocess.run([*COMMAND, "ingest", folder], check=True)
    async with Client(
        StdioServerParameters(command=sys.executable, args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
    ) as client:
        assert (await client.call_tool("search", {"question": LEAVE})).structured_content["result"][0]["page"] == 2
        assert "25 days" in (await client.call_tool("ask", {"question": LEAVE})).structured_content["answer"]


def test_research_cites_the_knowledge_base_beside_the_web_and_outlives_it(kb, folder, tmp_path):
    kb("ingest", folder)
    with PageServer({"/a": page("Law", "The statutory minimum wage is 12 euros.")}) as site:
        site.routes["/search"] = world.searxng([f"{site.url}/a"])

        def research(command):
            return world.run_json(
                tmp_path,
                f"{LEAVE} What is the statutory minimum wage?",
                "--no-memory",
                KB_COMMAND=command,
                **world.web_settings(site),
            )

        result, down = research("kb-qa mcp"), research("no-such-program")
    assert [(item["via"], item["page"]) for item in result["evidence"]] == [("kb", 2), ("http", None)]
    assert world.run_json(tmp_path, "verify", result["report_path"])["ok"]
    assert down["status"] == "partial" and "knowledge base could not be asked" in down["markdown"]
    assert (
        "Sales: 150"
        in world.run_json(tmp_path, "What were sales in March?", "--source", save_table(tmp_path / "t", "xlsx"))[
            "summary"
        ]
    )


def test_documents_that_disagree_are_both_quoted(kb, folder):
    (folder / "old.md").write_text("# Old rules\n\nEmployees get 20 days of annual leave.")
    kb("ingest", folder)
    answer = kb("ask", LEAVE)
    assert "25 days" in answer["answer"] and "20 days" in answer["answer"] and "disagree" in answer["warnings"][0]
