import os
import signal
import subprocess
import threading

import pytest

from evidencekit.core import sqlite as database
from research_assistant_benchmarks.world import COMMAND, start

QUESTION = "Which port does the Lantern daemon listen on?"
THREE = "How long are audit logs kept? Which port does the daemon listen on? How many seats has the Team plan?"


def test_a_killed_run_is_an_orphan_and_resumes_without_repeating_work(cli, ask, docs, model, tmp_path, until):
    released = threading.Event()
    mock = model(
        read=lambda prompt: ("Question: Which port" not in prompt.last or released.wait(120)) and '{"relevant": [1]}'
    )
    child = start(tmp_path, THREE, "--source", docs)
    run = until(lambda: ask("runs"))[0]["run_id"]
    until(
        lambda: (
            sum(event["kind"] == "researched" for event in ask("show", run)["trace"]) == 2
            and len(mock.asked("read")) == 3
        )
    )
    assert ask("runs")[0]["status"] == "running" and cli("resume", run).code == 2
    child.kill()
    child.communicate()
    released.set()
    assert ask("runs")[0]["status"] == "orphaned"
    result = ask("resume", run)
    assert result["status"] == "complete" and (len(mock.asked("plan")), len(mock.asked("read"))) == (1, 4)
    assert result["usage"]["model_calls"] == 6


def test_ctrl_c_leaves_a_run_that_can_be_resumed(ask, docs, model, until):
    released = threading.Event()
    mock = model(review=lambda _: released.wait(120) and '{"verdict": "pass"}')
    child = subprocess.Popen(
        [*COMMAND, QUESTION, "--source", docs],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=None if os.name == "nt" else lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    until(lambda: mock.asked("review"))
    child.send_signal(signal.SIGTERM if os.name == "nt" else signal.SIGINT)
    errors = child.communicate()[1]
    released.set()
    assert "Traceback" not in errors and (os.name == "nt" or (child.returncode == 130 and "resume" in errors))
    assert ask("resume", ask("runs")[0]["run_id"])["status"] == "complete" and len(mock.asked("write")) == 1


def test_eight_processes_share_one_new_home(ask, docs, tmp_path):
    children = [start(tmp_path, QUESTION, "--source", docs) for _ in range(8)]
    errors = [child.communicate()[1] for child in children]
    assert [child.returncode for child in children] == [0] * 8, errors
    assert [run["status"] for run in ask("runs")] == ["complete"] * 8


@pytest.mark.sqlite_only("it is about the home's disk")
def test_a_full_disk_is_a_clear_error_and_loses_nothing(cli, ask, docs, monkeypatch):
    first = ask(QUESTION, "--source", docs)
    (docs / "big.md").write_text("The beacon colour is red.\n\n" + "Filler words here. " * 20_000)
    with monkeypatch.context() as full:  # SQLite's own SQLITE_FULL: the file may not grow
        full.setattr(database, "_check_foreign_keys", lambda db, _: db.execute("PRAGMA max_page_count=1"))
        ran = cli("What is the beacon colour?", "--source", docs)
    assert ran.code == 1 and "disk is full" in ran.err and "Traceback" not in ran.err
    assert cli("verify", first["report_path"]).code == 0
    assert "red" in ask("resume", ask("runs")[0]["run_id"])["summary"]
