"""The example plug-in is really installed, and then used through the command lines."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from coursekit.pages import json_reply, page
from coursekit.paths import ROOT
from research_assistant_benchmarks import world

QUESTION = "Which port does the Lantern daemon listen on?"
FACT = "The Lantern daemon listens on port 7421."
SUBTITLES = f"1\r\n00:00:01,000 --> 00:00:03,000\r\nWelcome.\r\n\r\n2\r\n00:12:30,000 --> 00:12:34,000\r\n{FACT}\r\n"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    target = tmp_path_factory.mktemp("packages")
    example = ROOT / "portfolio-projects/research-assistant/examples/plugin"
    install = ["pip", "install", "--offline", "--no-cache", "--no-deps", "--python", sys.executable]
    subprocess.run([sys.executable, "-m", "uv", *install, "--target", target, example], check=True)
    return target


@pytest.fixture
def installed(packages, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([os.environ["PYTHONPATH"], str(packages)]))


def research(*arguments, **settings):
    return world.run_json(Path.cwd(), *arguments, **settings)


def test_without_the_plug_in_none_of_it_is_known(cli, setenv):
    assert "subtitles" not in cli("doctor", "--offline", "--json").json["readers"]
    assert cli(QUESTION, "--source", "mbox://team.mbox").code == 2
    setenv(LLM_PROVIDER="ollama")
    assert "choose from openai, zhipu" in cli("doctor", "--offline").err


def test_a_source_is_cited_and_verified(installed, tmp_path):
    Path("team.mbox").write_text(f"From a@example.org Mon Mar  2 09:00:00 2026\nSubject: Ports\n\n{FACT}\n")
    result = research(QUESTION, "--source", f"mbox://{tmp_path / 'team.mbox'}")
    assert [(item["via"], item["title"], item["quote"]) for item in result["evidence"]] == [("mbox", "Ports", FACT)]
    assert research("verify", result["report_path"])["ok"]
    assert "mbox" in research("doctor", "--offline")["sources"]


def test_a_remote_caller_cannot_name_a_plug_ins_place(installed):
    script = "from research_assistant.api import research; research('Which port?', ['mbox:///mail'], readable=[])"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "not a well-formed http or https address" in done.stderr


def test_a_reader_serves_both_products(installed):
    Path("talks").mkdir()
    Path("talks/talk.srt").write_bytes(SUBTITLES.encode("utf-16"))
    (cited,) = research(QUESTION, "--source", "talks")["evidence"]
    assert (cited["quote"], cited["location"]) == (FACT, "00:12:30")
    kb = [sys.executable, "-P", "-m", "kb_qa.cli"]
    subprocess.run([*kb, "ingest", "talks"], check=True)
    assert json.loads(subprocess.check_output([*kb, "ask", QUESTION, "--json"]))["answer"] == f"{FACT} [1]"


def test_a_provider_writes_the_report(installed, serve, docs):
    mock = world.research_model()

    def chat(request):
        message = json.loads(mock.route(request).body)["choices"][0]["message"]
        return json_reply({"message": message, "done_reason": "stop", "prompt_eval_count": 100, "eval_count": 10})

    server = serve({"/api/chat": chat})
    result = research(QUESTION, "--source", docs, LLM_PROVIDER="ollama", LLM_MODEL="qwen", OLLAMA_URL=server.url)
    assert (result["engine"], result["warnings"]) == ("ollama:qwen", []) and "7421" in result["summary"]
    assert result["usage"]["prompt_tokens"] == 100 * len(server.log)


def test_a_search_engine_finds_the_pages(installed, serve):
    wiki = serve({"/Lantern": page("Lantern", FACT)})
    wiki.routes["/api.php"] = json_reply(["lantern", ["Lantern"], [""], [f"{wiki.url}/Lantern"]])
    result = research(QUESTION, SEARCH_ENGINE="wiki", WIKI_API=f"{wiki.url}/api.php", ALLOW_PRIVATE_HOSTS=wiki.host)
    assert [item["url"] for item in result["evidence"]] == [f"{wiki.url}/Lantern"]


def test_a_broken_plug_in_is_named_and_stops_nothing(tmp_path, docs):
    (record := tmp_path / "lib" / "broken-1.dist-info").mkdir(parents=True)
    (record / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[evidencekit.readers]\nbroken = not_there:Reader\n")
    path = os.pathsep.join([os.environ["PYTHONPATH"], str(record.parent)])
    output, errors = world.start(tmp_path, QUESTION, "--source", docs, PYTHONPATH=path).communicate()
    assert "7421" in output and "'broken' of evidencekit.readers could not be loaded" in errors
