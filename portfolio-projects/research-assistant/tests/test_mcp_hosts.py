"""As an MCP host treats a server: its own folder, an empty PATH, and little patience."""

import asyncio
import json
import os
import threading
from pathlib import Path

import pytest
from mcp import Client, MCPError, StdioServerParameters

from kb_qa.cli import main as kb_main

ASKED = {"question": "Which port does the Lantern daemon listen on?"}
PATIENCE = 2  # seconds


def started_by_a_host(entry, folder):
    folder.mkdir(exist_ok=True)
    environment = {**entry["env"], "PATH": "", "PYTHONPATH": os.environ["PYTHONPATH"]}  # the last is the tests' guard
    return Client(StdioServerParameters(command=entry["command"], args=entry["args"], env=environment, cwd=folder))


@pytest.fixture
def host(cli, docs, model, tmp_path):
    """A server whose settings are in a .env, and whose model holds its review back until `release` is set."""
    release = threading.Event()
    mock = model(review=lambda _: release.wait(200) and '{"verdict": "pass"}')
    names = [name for name in ("OPENAI_BASE_URL", "LLM_MODEL", "DATABASE_URL") if name in os.environ]
    Path(".env").write_text("".join(f"{name}={os.environ.pop(name)}\n" for name in names))
    entry = cli("mcp", "--print-config", "--allow", docs.name).json["mcpServers"]["research-assistant"]

    def connect():
        return started_by_a_host(entry, tmp_path / "elsewhere")

    connect.release, connect.mock, connect.asked = release, mock, {**ASKED, "sources": [str(docs)]}
    yield connect
    release.set()


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def test_a_run_that_outlasts_the_timeout_is_started_and_collected(host):
    async with host() as client:
        with pytest.raises(MCPError, match=r"(?i)timed out"):
            await client.call_tool("research", host.asked, read_timeout_seconds=PATIENCE)
        run_id = (await call(client, "research_start", **host.asked))["run_id"]
        waiting = await call(client, "research_result", run_id=run_id, wait_seconds=PATIENCE + 1)
        assert waiting["status"] == "running"
        host.release.set()
        while (result := await call(client, "research_result", run_id=run_id, wait_seconds=1))["status"] == "running":
            assert result["run_id"] == run_id
        assert result["status"] == "complete" and "7421" in result["summary"] and result["usage"]["model_calls"]


async def test_progress_goes_on_while_the_model_is_silent_and_a_cancelled_call_stops_its_run(host, cli):
    lines = []
    repeated = asyncio.Event()

    async def heard(progress, total, message):
        if host.mock.asked("review") and lines[-1:] == [message]:
            repeated.set()
        lines.append(message)

    async with host() as client:
        working = asyncio.create_task(client.call_tool("research", host.asked, progress_callback=heard))
        await repeated.wait()
        working.cancel()
        while cli("runs", "--json").json[0]["status"] == "running":
            await asyncio.sleep(0.1)
        assert cli("runs", "--json").json[0]["status"] == "interrupted" and len(set(lines)) > 2


async def test_a_cancelled_run_is_resumed_by_a_later_server(host):
    async with host() as client:
        run_id = (await call(client, "research_start", **host.asked))["run_id"]
        assert (await call(client, "research_cancel", run_id=run_id))["status"] == "interrupted"
    host.release.set()
    async with host() as client:
        await call(client, "research_resume", run_id=run_id)
        while (result := await call(client, "research_result", run_id=run_id, wait_seconds=5)).get("summary") is None:
            assert result["status"] in ("queued", "running")
        assert "7421" in result["summary"]


async def test_the_operators_own_runs_are_not_a_callers_to_collect(host, cli, docs):
    host.release.set()
    own = await asyncio.to_thread(cli, ASKED["question"], "--source", docs, "--json")
    async with host() as client:
        assert (await client.call_tool("research_result", {"run_id": own.json["run_id"]})).is_error


def test_the_configuration_holds_no_secret(cli, setenv):
    setenv(TAVILY_API_KEY="tvly-secret", ALL_PROXY="socks5://me:secret@127.0.0.1:1", MAX_REVIEWS=2)
    ran = cli("mcp", "--print-config")
    assert "secret" not in ran.out and "TAVILY_API_KEY" in ran.err and '"MAX_REVIEWS": "2"' in ran.out


@pytest.mark.sqlite_only("DATABASE_URL is a secret, which the configuration leaves out")
async def test_kb_qa_has_a_configuration_too(docs, capsys, tmp_path):
    await asyncio.to_thread(kb_main, ["ingest", str(docs)])
    capsys.readouterr()
    kb_main(["mcp", "--print-config"])
    entry = json.loads(capsys.readouterr().out)["mcpServers"]["kb-qa"]
    async with started_by_a_host(entry, tmp_path / "elsewhere") as client:
        assert "7421" in json.dumps(await call(client, "ask", **ASKED))
