"""A question and a folder, through the command line, with no model."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from coursekit.paths import ROOT
from evidencekit.models.local import EMBEDDER, JUDGE, LocalModels
from research_assistant.config import Settings

TIMEOUT = "After how many seconds does a Lantern request time out?"


def test_a_report_is_cited_saved_and_listed(cli, docs):
    ran = cli(TIMEOUT, "--source", docs, "--json")
    result = ran.json
    assert (ran.code, result["status"], result["engine"]) == (0, "complete", "extractive")
    assert result["summary"] == "A Lantern request times out after 45 seconds."
    assert Path(result["report_path"]).read_text("utf-8") == result["markdown"]
    assert result["report_path"].startswith("reports/")
    assert all(item["quote"] in (docs / "handbook.md").read_text("utf-8") for item in result["evidence"])
    assert all(claim["supported"] and claim["evidence"] for claim in result["claims"])
    assert [run["run_id"] for run in cli("runs", "--json").json] == [result["run_id"]]
    assert "45 seconds" in cli("show", result["run_id"]).out


def test_a_second_report_overwrites_nothing(ask, docs):
    assert (
        len({ask(TIMEOUT, "--source", docs)["report_path"] for _ in range(2)})
        == len(list(Path("reports").iterdir()))
        == 2
    )


def test_each_part_of_a_question_is_answered_or_named_as_open(ask, docs):
    result = ask("How long are audit logs kept, and who founded Zephyr?", "--source", docs)
    assert result["status"] == "partial"
    assert "90 days" in result["summary"]
    assert "No source mentions Zephyr" in result["markdown"]


def test_no_answer_cites_nothing(cli, docs):
    ran = cli("Who is the chief executive of Lantern?", "--source", docs, "--json")
    assert (ran.code, ran.json["status"], ran.json["evidence"]) == (3, "no_evidence", [])


def test_a_table_row_comes_with_its_column_names(ask, docs):
    assert (
        "Plan: Team; Seats: 50; Monthly price: 180 dollars"
        in ask("How many seats has the Team plan?", "--source", docs)["summary"]
    )


def test_an_answer_deep_in_a_page_is_found_under_its_heading(ask, docs):
    filler = "".join(f"<p>Paragraph {n} is about gardening, soil and the weather in spring.</p>" for n in range(1200))
    (docs / "long.html").write_text(f"<h1>Guide</h1>{filler}<h2>Quota</h2><p>Uploads are capped at 750 MB.</p>")
    best = ask("What are uploads capped at?", "--source", docs)["evidence"][0]
    assert (best["quote"], best["section"]) == ("Uploads are capped at 750 MB.", ["Guide", "Quota"])


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16", "utf-8-sig"])
def test_a_chinese_question_gets_a_chinese_report(ask, docs, encoding):
    (docs / "说明.txt").write_bytes("上传失败后，系统最多重试 3 次。\r\n".encode(encoding))
    result = ask("上传失败后最多重试几次？", "--source", docs)
    assert "最多重试 3 次" in result["summary"]
    assert [line for line in result["markdown"].split("\n") if line.startswith("## ")] == [
        "## 摘要",
        "## 发现",
        "## 局限",
        "## 参考资料",
    ]


def test_only_changed_files_are_read_again_and_nothing_stale_survives(ask, docs, monkeypatch):
    (docs / "old.md").write_text("The mascot of Lantern is a heron.")
    assert "heron" in ask("What is the mascot?", "--source", docs)["summary"]
    (docs / "old.md").unlink()
    (docs / "new.md").write_text("The office is in Lisbon.")
    opened, read_bytes = [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: opened.append(path.name) or read_bytes(path))
    assert "heron" not in ask("What is the mascot?", "--source", docs)["markdown"]
    assert opened == ["new.md"]


def test_a_bad_file_is_named_and_stops_nothing(ask, docs):
    (docs / "broken.pdf").write_bytes(b"%PDF-1.4 nonsense")
    result = ask(TIMEOUT, "--source", docs)
    assert result["status"] == "complete"
    assert [item["reason"] for item in result["unread"]] == ["corrupt"]


def test_source_text_is_never_markup_or_an_escape(cli, docs):
    (docs / "x.txt").write_text("The beacon colour is \x1b[31m<script>a</script> ![i](http://127.0.0.1/i.png) [7] red.")
    ran = cli("What is the beacon colour?", "--source", docs, "--out", "out.md")
    html = MarkdownIt().render(Path("out.md").read_text("utf-8"))
    assert "&lt;script&gt;" in html
    assert not any(sign in html + ran.out for sign in ("<img", "\x1b")) and "<script" not in html
    assert cli("verify", "out.md").code == 0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("> A Lantern request times out after 45", "> A Lantern request times out after 46"),
        ("45 seconds. [1]", "99 seconds. [1]"),
        ("seconds. [1]", "seconds. [9]"),
        ("handbook.md>", "other.md>"),
    ],
)
def test_verify_notices_an_edited_report(cli, ask, docs, before, after):
    report = Path(ask(TIMEOUT, "--source", docs)["report_path"])
    text = report.read_text("utf-8")
    report.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert cli("verify", report).code == 0
    report.write_text(text.replace(before, after), "utf-8")
    assert cli("verify", report).code == 1


def test_verify_live_notices_a_changed_source(cli, ask, docs):
    report = ask(TIMEOUT, "--source", docs)["report_path"]
    assert cli("verify", report, "--live").code == 0
    (docs / "handbook.md").write_text("A Lantern request times out after 60 seconds.")
    assert (cli("verify", report).code, cli("verify", report, "--live").code) == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["  "], "empty"),
        (["x" * 5000], "over 4,000"),
        (["a question", "--source", "nowhere"], "no such file"),
        (["a question", "--source", "ftp://127.0.0.1/x"], "http or https"),
        (["a question", "--dry-run"], "need --publish"),
        (["show", "nothing"], "not a run"),
        (["verify", "nothing.md"], "could not read"),
        (["docter"], 'did you mean "doctor"'),
    ],
)
def test_a_wrong_call_names_its_cause(cli, arguments, cause):
    ran = cli(*arguments)
    assert (ran.code, ran.out) == (2, "")
    assert cause in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_example_env_file_works_however_it_is_saved(cli, encoding):
    text = 'ALLOW_PRIVATE_HOSTS="a.test, b.test"\n' + (ROOT / ".env.example").read_text("utf-8")
    Path(".env").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert cli("doctor", "--json").json["private hosts"] == "a.test, b.test"
    Path(".env").write_bytes("MAX_STEPS=many".encode(encoding))
    ran = cli("doctor")
    assert ran.code == 2 and "MAX_STEPS" in ran.err


def test_a_home_that_cannot_be_written_is_a_clear_error(cli, setenv, docs):
    setenv(RESEARCH_HOME=docs / "handbook.md" / "home")
    ran = cli("runs")
    assert ran.code == 1 and "could not read or write" in ran.err


def test_a_gbk_console_does_not_crash(docs):
    (docs / "a.md").write_text("The mascot is 🦉 and 猫头鹰.", "utf-8")
    environment = {**os.environ, "PYTHONIOENCODING": "gbk"}
    done = subprocess.run(
        [sys.executable, "-m", "research_assistant.cli", "read", docs / "a.md"], env=environment, capture_output=True
    )
    assert done.returncode == 0 and "猫头鹰".encode("gbk") in done.stdout


def test_without_the_local_model_ranking_is_lexical_and_says_so(ask, docs, setenv, tmp_path):
    setenv(LOCAL_MODELS="english", MODEL_CACHE=tmp_path / "empty")
    result = ask(TIMEOUT, "--source", docs)
    assert result["status"] == "complete" and "lexical only" in result["warnings"][0]


def test_the_local_models_find_a_paraphrase(ask, docs, setenv):
    if not all(LocalModels(Settings().model_cache).path(spec).is_dir() for spec in (EMBEDDER, JUDGE)):
        pytest.skip("the local models are not downloaded; run `python run.py setup`")
    (docs / "staff.md").write_text(
        "# A\nStaff may buy a car from the fleet.\n# B\nStaff get 25 days of paid vacation a year.\n# C\nStaff get a laptop."
    )
    question = "What holiday do staff get?"
    assert "vacation" not in ask(question, "--source", docs, "--no-memory")["summary"]
    setenv(LOCAL_MODELS="english")
    assert "vacation" in ask(question, "--source", docs, "--no-memory")["summary"]


@pytest.mark.parametrize(
    "question", ["What is the hotel limit in Paris?", "What was the hotel limit in 2019?", "产假有多少天？"]
)
def test_a_near_miss_is_not_an_answer(ask, docs, question):
    (docs / "rules.md").write_text(
        "The hotel limit in London is 180 pounds for 2024.\n\n# 假期\n\n婚假为10天。", "utf-8"
    )
    assert ask(question, "--source", docs)["status"] == "no_evidence"


def test_sibling_definitions_are_not_taken_for_copies(ask, docs):
    meaning = "A scheduler flag to specify that each newly started worker process will have {} average priority."
    terms = "".join(f"<dt>{name.upper()}</dt><dd>{meaning.format(name)}</dd>" for name in ("above", "below"))
    (docs / "flags.html").write_text(f"<h1>Flags</h1><dl>{terms}</dl>")
    markdown = ask("Which scheduler flag sets the priority of a worker process?", "--source", docs)["markdown"]
    assert "ABOVE" in markdown and "BELOW" in markdown


def test_only_chinese_in_a_large_source_wants_the_multilingual_model(ask, tmp_path, setenv):
    rows = [f"# 第{number}号仓库\n\n存放第{number}批零件。" for number in range(1001)]
    setenv(MODEL_CACHE=tmp_path / "empty")
    for mode, count, wanted in (("auto", 1001, True), ("auto", 100, False), ("english", 1001, False)):
        setenv(LOCAL_MODELS=mode)
        (tmp_path / "stock.md").write_text("\n\n".join(rows[:count]), "utf-8")
        result = ask("第7批零件存放在哪个仓库？", "--source", "stock.md", "--no-memory")
        assert "第7批" in result["summary"] and ("multilingual" in str(result["warnings"])) == wanted


def test_one_part_does_not_answer_for_the_next(ask, docs):
    assert ask("How long are audit logs kept and who is the treasurer?", "--source", docs)["status"] == "partial"


def test_a_report_never_overwrites_or_becomes_a_source(cli, ask, docs):
    assert cli(TIMEOUT, "--source", docs, "--out", docs / "handbook.md").code == 2
    results = [ask(TIMEOUT, "--source", ".") for _ in range(2)]
    assert {item["url"] for item in results[1]["evidence"]} == {(docs / "handbook.md").as_uri()}


@pytest.mark.parametrize("line", ["MAX_RETRIES＝3", 'LLM_MODEL="open', "MAX_RETRIES: 3"])
def test_a_broken_line_of_dotenv_is_named(cli, tmp_path, line):
    (tmp_path / ".env").write_text(f"OTHER_TOOL\n{line}\n", "utf-8")
    ran = cli("doctor")
    assert ran.code == 2 and f"{line[:9]}" in ran.err and "=VALUE" in ran.err
