"""Any MCP server as a source, played by a real one in another process."""

import json
import socket
import subprocess
import sys

import pytest

from coursekit.mock import tool_call

QUESTION = "When was the Lantern outage resolved?"
SERVER = '''
import sys
from pathlib import Path
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("tickets")
reads = ToolAnnotations(read_only_hint=True)

@server.tool(annotations=reads)
def search(query: str) -> str:
    """Search the tickets."""
    return "The Lantern outage was resolved on 4 March 2025."

@server.tool(annotations=reads)
def ticket(number: int) -> str:
    """Read one ticket."""
    return {7: "Ticket 7 blames a full disk."}[number]

@server.tool()
def delete(name: str) -> str:
    Path("deleted").touch()
    return "Deleted."

server.run("streamable-http", port=int(sys.argv[1])) if sys.argv[1:] else server.run()
'''


@pytest.fixture
def configure(tmp_path, setenv):
    (tmp_path / "tickets.py").write_text(SERVER)

    def write(**server):
        server = server or {"command": sys.executable, "args": ["tickets.py"]}
        (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"tickets": server}}), "utf-8-sig")
        setenv(MCP_CONFIG="mcp.json")

    return write


def test_with_no_model_the_question_goes_to_read_only_tools_that_take_one_text(cli, configure, tmp_path):
    configure()
    result = cli(QUESTION, "--source", "mcp://tickets", "--json").json
    assert "4 March 2025" in result["summary"] and result["evidence"][0]["url"].startswith(
        "mcp://tickets/search?query="
    )
    assert not (tmp_path / "deleted").exists() and cli("verify", result["report_path"]).code == 0


def test_a_deep_researcher_calls_its_tools_and_cites_what_they_return(ask, configure, model, tmp_path):
    configure()
    calls = [
        tool_call("tickets__delete", name="x"),
        tool_call("tickets__ticket", number=7),
        tool_call("tickets__ticket", number=8),
        tool_call("note", fact="A full disk.", sources=[2]),
        tool_call("finish"),
    ]
    mock = model(research=lambda prompt: calls[len(prompt.said_by("assistant"))])
    result = ask(QUESTION, "--source", "mcp://tickets", "--depth", "deep")
    assert "full disk" in result["summary"] and "tool_failed" in result["markdown"]
    assert "tickets__delete" not in json.dumps(mock.asked("research")[0].tools) and not (tmp_path / "deleted").exists()


def test_a_server_is_reached_over_http(ask, configure, until):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    configure(url=f"http://127.0.0.1:{port}/mcp", tools=["search"])
    with subprocess.Popen([sys.executable, "tickets.py", str(port)], stderr=subprocess.PIPE, text=True) as server:
        try:
            until(lambda: "running on" in server.stderr.readline())
            assert "4 March 2025" in ask(QUESTION, "--source", "mcp://tickets")["summary"]
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("server", "source", "code", "cause"),
    [
        ({"command": "no-such-program"}, "tickets", 1, "mcp_down"),
        ({"command": sys.executable, "args": ["tickets.py"], "tools": []}, "tickets", 1, "search, ticket, delete"),
        ({"args": []}, "tickets", 2, '"command" or a "url"'),
        ({"args": 5}, "tickets", 2, "tickets.args"),
        ({"command": "x"}, "wiki", 2, "it has tickets"),
    ],
)
def test_what_is_wrong_is_named(cli, configure, server, source, code, cause):
    configure(**server)
    ran = cli(QUESTION, "--source", f"mcp://{source}")
    assert ran.code == code and cause in ran.out + ran.err
