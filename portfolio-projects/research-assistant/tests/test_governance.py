"""Budgets, loops, publishing, approval, and runs that die."""

import itertools
import json
import os
import signal
import subprocess
import threading
from pathlib import Path

from coursekit.pages import Reply, in_turn
from evidencekit.core import sqlite as database
from research_assistant_benchmarks.world import COMMAND, run_json, start

QUESTION = "Which port does the Lantern daemon listen on?"
THREE = "How long are audit logs kept? Which port does the daemon listen on? How many seats has the Team plan?"
NEVER = '{"verdict": "revise", "feedback": "Again."}'


def test_a_reviewer_that_never_passes_is_a_loop(ask, docs, model, setenv):
    setenv(MAX_REVIEWS=20)
    mock = model(review=NEVER)
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "partial" and "loop" in result["markdown"] and len(mock.asked("review")) == 2


def test_the_step_budget_stops_a_run_that_never_repeats_itself(ask, docs, model, setenv):
    setenv(MAX_REVIEWS=20, MAX_STEPS=10)
    drafts = itertools.count(1)
    model(review=NEVER, write=lambda _: f"The {'Lantern ' * next(drafts)}daemon listens on port 7421 [1].")
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "partial" and "step budget" in result["markdown"] and 2 < next(drafts) <= 5


def test_the_soft_limit_switches_to_the_fast_model(ask, docs, model, setenv):
    setenv(SOFT_TOKEN_LIMIT=50)
    mock = model()
    assert ask(QUESTION, "--source", docs)["status"] == "complete"
    assert {prompt.model for prompt in mock.prompts} == {"fast"}


def test_parallel_branches_cannot_overshoot_the_hard_limit(ask, docs, model, setenv):
    setenv(HARD_TOKEN_LIMIT=2500)
    mock = model(read='{"relevant": [1]}' + " " * 3400)  # each reading uses nearly all the tokens that it may
    result = ask(THREE, "--source", docs)
    assert 1000 < mock.usage.tokens <= 2500
    assert result["status"] == "partial" and "budget" in result["markdown"] and "7421" in result["markdown"]


def test_money_is_counted_and_limited(ask, docs, model, setenv):
    mock = model()
    setenv(MODEL_PRICES="strong=1000/1000,fast=1000/1000")
    assert round(ask(QUESTION, "--source", docs)["usage"]["cost"] * 1000) == mock.usage.tokens
    setenv(MAX_RUN_COST=1.4)
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "partial" and 0 < result["usage"]["cost"] <= 1.4


def test_show_adds_the_trace_up_by_node(ask, docs, model):
    mock = model()
    summary = ask("show", ask(THREE, "--source", docs)["run_id"])["summary"]
    assert summary["tokens"] == mock.usage.tokens and summary["nodes"]["researcher"]["model_calls"] == 3


def test_a_webhook_gets_one_key_and_a_replay_sends_nothing(ask, docs, serve):
    hook = serve({"/secret": in_turn(Reply(status=503), "ok")})
    result = ask(QUESTION, "--source", docs, "--publish", f"{hook.url}/secret")
    assert result["publication"]["status"] == "published" and "secret" not in json.dumps(ask("show", result["run_id"]))
    assert "already" in ask("publish", result["run_id"])["detail"]
    assert [request.headers["idempotency-key"] for request in hook.log] == [result["publication"]["key"]] * 2


def test_a_dry_run_publishes_nothing(ask, docs):
    result = ask(QUESTION, "--source", docs, "--publish", "shared", "--dry-run")
    assert result["publication"]["status"] == "dry_run" and not Path("shared").exists()
    ask("publish", result["run_id"])
    assert [path.read_text("utf-8") for path in Path("shared").iterdir()] == [result["markdown"]]


def test_approval_comes_from_another_process(cli, ask, docs, tmp_path):
    yes, no = (ask(QUESTION, "--source", docs, "--publish", name, "--approval")["run_id"] for name in ("yes", "no"))
    assert {run["status"] for run in ask("runs")} == {"awaiting_approval"}
    assert cli("publish", yes).code == 2 and ask("resume", yes)["publication"]["status"] == "awaiting_approval"
    assert not Path("yes").exists()
    assert run_json(docs, "approve", yes, RESEARCH_HOME=str(tmp_path / "home"))["publication"]["status"] == "published"
    assert ask("reject", no)["publication"]["status"] == "rejected"
    assert [cli(*call).code for call in (("approve", yes), ("approve", no), ("publish", no))] == [2, 2, 2]
    assert len(list(Path("yes").iterdir())) == 1 and not Path("no").exists()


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


def test_a_full_disk_is_a_clear_error_and_loses_nothing(cli, ask, docs, monkeypatch):
    first = ask(QUESTION, "--source", docs)
    (docs / "big.md").write_text("The beacon colour is red.\n\n" + "Filler words here. " * 20_000)
    configure = database._configure
    with monkeypatch.context() as full:  # SQLite's own SQLITE_FULL: the file may not grow
        full.setattr(database, "_configure", lambda db, _: configure(db, _) or db.execute("PRAGMA max_page_count=1"))
        ran = cli("What is the beacon colour?", "--source", docs)
    assert ran.code == 1 and "disk is full" in ran.err and "Traceback" not in ran.err
    assert cli("verify", first["report_path"]).code == 0
    assert "red" in ask("resume", ask("runs")[0]["run_id"])["summary"]
