import json
from pathlib import Path

from coursekit.pages import Reply, in_turn
from research_assistant_benchmarks.world import run_json

QUESTION = "Which port does the Lantern daemon listen on?"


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
