import os
import subprocess
import sys
from pathlib import Path

import pytest

from coursekit.pages import Reply
from coursekit.paths import ROOT

TIMEOUT = "After how many seconds does a Lantern request time out?"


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
    assert cli("doctor", "--offline", "--json").json["private hosts"] == "a.test, b.test"
    Path(".env").write_bytes("MAX_STEPS=many".encode(encoding))
    ran = cli("doctor", "--offline")
    assert ran.code == 2 and "MAX_STEPS" in ran.err


@pytest.mark.sqlite_only("it is about the home's disk")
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


@pytest.mark.parametrize("line", ["MAX_RETRIES＝3", 'LLM_MODEL="open', "MAX_RETRIES: 3"])
def test_a_broken_line_of_dotenv_is_named(cli, tmp_path, line):
    (tmp_path / ".env").write_text(f"OTHER_TOOL\n{line}\n", "utf-8")
    ran = cli("doctor", "--offline")
    assert ran.code == 2 and f"{line[:9]}" in ran.err and "=VALUE" in ran.err


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("euc-kr", "랜턴 데몬은 7421번 포트에서 요청을 기다립니다. 감사 기록은 구십 일 동안 보관됩니다."),
        (
            "cp1250",
            "Démon Lantern naslouchá na portu 7421. Záznamy se uchovávají devadesát dní, poté je systém smaže a zpřístupní místo.",
        ),
        (
            "cp1250",
            "Demon nasłuchuje na porcie 7421. Dzienniki są przechowywane przez dziewięćdziesiąt dni, a później usuwane.",
        ),
        ("gbk", "灯笼守护进程监听 7421 端口，审计日志保留九十天。"),
    ],
)
def test_an_unlabelled_file_or_page_is_read_in_its_own_encoding(cli, serve, encoding, text):
    Path("note.txt").write_bytes(text.encode(encoding))
    site = serve({"/": Reply(f"<p>{text}</p>".encode(encoding), type="text/html")})
    assert cli("read", "note.txt").out.strip() == cli("read", site.url).out.strip() == text


posix = pytest.mark.only_on("linux", "darwin", reason="it needs links and named pipes")


@posix
def test_a_report_is_written_through_a_link(cli, docs):
    Path("latest.md").symlink_to("kept.md")
    cli(TIMEOUT, "--source", docs, "--out", "latest.md")
    assert Path("latest.md").is_symlink() and "45 seconds" in Path("kept.md").read_text("utf-8")


@posix
def test_a_report_is_written_into_a_pipe(cli, docs):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    cli(TIMEOUT, "--source", docs, "--out", "pipe")
    with os.fdopen(reader, "rb") as pipe:
        assert Path("pipe").is_fifo() and b"45 seconds" in pipe.read()
