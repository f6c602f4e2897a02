"""Tools, schemas and streams, as servers really handle them."""

import json
import threading

import pytest

from coursekit.mock import CHAT_PATH
from coursekit.pages import Reply, json_reply
from research_assistant_benchmarks import researcher, world

PORT = "Which port does the Lantern daemon listen on?"
DEEP = ("--depth", "deep", "--no-memory")


def refusing(mock, field, refusal):
    mock.http.routes[CHAT_PATH] = lambda request: refusal if field in request.json() else mock.route(request)


def sent_with(mock, field):
    return [request.json() for request in mock.http.requests(CHAT_PATH) if request.json().get(field)]


def event(delta):
    return f"data: {json.dumps({'choices': [{'delta': delta}]})}\n\n".encode()


@pytest.fixture(params=["openai", "zhipu"])
def either(request, model, setenv):
    def start(**steps):
        mock = model(**steps)
        setenv(LLM_PROVIDER=request.param, ZHIPUAI_API_KEY="id.secret", ZHIPUAI_BASE_URL=f"{mock.http.url}/v1")
        return mock

    return start


def test_reasoning_and_signatures_go_back_with_a_tool_call(ask, docs, either):
    def thinking(prompt):
        reply = researcher.research(prompt)
        if len(prompt.messages) == 2:
            reply["tool_calls"][-1:] = []
        reply["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "abc"}}
        return {**reply, "reasoning_content": "Let me see."}

    mock = either(research=thinking)
    assert ask(PORT, "--source", docs, *DEEP)["status"] == "complete"
    echoed = mock.asked("research")[1].messages[2]
    assert echoed["reasoning_content"] == "Let me see."
    assert echoed["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "abc"}}
    assert sent_with(mock, "response_format") and sent_with(mock, "stream")


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "smol does not support tools"),
        (500, "tools param requires --jinja flag"),
        (404, "No endpoints found that support tool use"),
    ],
)
def test_a_server_without_tools_gets_them_in_plain_text(ask, docs, model, status, message):
    def writes_calls(prompt):
        if "The tool answered" in prompt.last:
            return '{"tool": "note", "arguments": {"fact": "90 days", "sources": [2]}}\n{"tool": "finish"}'
        return 'I will look.\n```json\n{"tool": "search", "arguments": {"query": "audit logs"}}\n```'

    mock = model(research=writes_calls)
    refusing(mock, "tools", json_reply({"error": {"message": message}}, status))
    result = ask(PORT, "--source", docs, *DEEP)
    assert result["status"] == "complete" and "90 days" in result["summary"]
    assert {message["role"] for message in mock.asked("research")[-1].messages} == {"system", "user", "assistant"}
    assert len({json.dumps(body) for body in sent_with(mock, "tools")}) == 1


@pytest.mark.parametrize("field", ["response_format", "stream_options"])
def test_a_refused_schema_or_stream_is_done_without(ask, docs, model, field):
    mock = model()
    refusing(mock, field, json_reply({"error": {"message": f"{field} is unavailable"}}, 400))
    result = ask(PORT, "--source", docs)
    assert (result["status"], result["warnings"], len(sent_with(mock, field))) == ("complete", [], 1)


def test_text_reaches_the_terminal_as_a_draft_while_it_is_being_written(docs, either, tmp_path):
    seen = threading.Event()

    def slowly():
        yield event({"content": "<think>private</think>"})
        yield event({"content": "The Lantern daemon \x1b[2Jlistens\n"}) + b": padding\n" * 2000
        seen.wait(120)
        yield event({"content": " on port 7421 [1]."}) + b"data: [DONE]\n\n"

    mock = either()
    streamed = lambda: Reply(slowly(), type="text/event-stream")  # noqa: E731
    mock.http.routes[CHAT_PATH] = lambda request: streamed() if request.json().get("stream") else mock.route(request)
    child = world.start(tmp_path, PORT, "--source", docs, "--json")
    shown = ""
    while "The Lantern daemon" not in shown and (piece := child.stderr.read(1)):
        shown += piece
    assert child.poll() is None and "draft, not yet checked" in shown
    seen.set()
    shown += child.stderr.read()
    assert "private" not in shown and "\x1b" not in shown
    assert json.loads(child.communicate()[0])["claims"][0]["supported"]
