import asyncio
import json
import os
import threading

import pytest

from coursekit.mock import CHAT_PATH
from coursekit.pages import Reply, in_turn, json_reply
from research_assistant.domain.request import Request
from research_assistant.services.research import ResearchService

QUESTION = "After how many seconds does a Lantern request time out?"
THREE = "How long are audit logs kept? Which port does the daemon listen on? How many seats has the Team plan?"
TRUE = "A Lantern request times out after 45 seconds [1]."


def completion(text, finish="stop"):
    return json_reply({"choices": [{"message": {"content": text}, "finish_reason": finish}]})


def test_the_fast_model_prepares_and_the_strong_one_writes(ask, docs, model):
    mock = model()
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["engine"], result["warnings"]) == ("complete", "openai:strong", [])
    assert [prompt.model for prompt in mock.prompts] == ["fast", "fast", "strong", "fast"]
    assert result["usage"]["prompt_tokens"] == mock.usage.prompt_tokens


def test_nothing_invented_reaches_the_reader_unmarked(cli, docs, model, with_models):
    inventions = [
        "A Lantern request is described at https://invented.test/guide [1].",
        "A Lantern request times out [33].",
        "A Lantern request times out after 987 seconds [1].",
        'A Lantern request "never gives up" [1].',
        "Penguins enjoy cold water [1].",
    ]
    mock = model(
        write=f"# Made in 1871\n## Summary\n{TRUE}\n## See invented.com\n{' '.join(inventions)}\n## References\n[1] https://invented.test/x"
    )
    result = cli(QUESTION, "--source", docs, "--json").json
    assert "45 seconds" in result["markdown"]
    body = result["markdown"].partition("## References")[0]
    assert not any(text in body for text in ("invented", "[33]", "987", "1871"))
    assert "Penguins enjoy cold water. [1] **(not supported by its source)**" in body
    for name in ("report.html", "report.docx", "report.pdf"):
        cli(QUESTION, "--source", docs, "--no-memory", "--out", name)
        assert "(not supported by its source)" in " ".join(cli("read", name).out.split())
    assert [claim["supported"] for claim in result["claims"]] == [True] + [False] * 5
    first, second = mock.asked("write")[:2]
    assert "987" in second.last and "987" not in first.last
    assert cli("verify", result["report_path"]).code == 0


def test_a_draft_with_nothing_supported_gives_way_to_quotes(ask, docs, model):
    model(write="It takes 987 seconds [1].")
    result = ask(QUESTION, "--source", docs)
    assert result["engine"] == "extractive" and "45 seconds" in result["summary"]
    assert "unusable_draft" in result["markdown"]


@pytest.mark.parametrize(
    "wrap",
    [
        "Sure! {} Hope that helps.",
        "```json\n{}\n```",
        '<think>{{"sub_questions": ["x"]}}</think>{}',
        '{} Result: {{"sub_questions": ["y"]}}',
    ],
)
def test_json_is_found_in_what_models_really_write(ask, docs, model, wrap):
    mock = model(plan=wrap.format('{"sub_questions": ["Lantern daemon port"]}'))
    assert "7421" in ask(QUESTION, "--source", docs)["summary"] and len(mock.asked("plan")) == 1


@pytest.mark.parametrize("reply", ["", "I cannot do JSON", '{"sub_questions": 5}'])
def test_an_unusable_reply_is_asked_for_once_more_and_then_done_by_rule(ask, docs, model, reply):
    mock = model(plan=reply)
    result = ask(QUESTION, "--source", docs)
    assert len(mock.asked("plan")) == 2 and "at planning" in result["markdown"] and "45" in result["summary"]


@pytest.mark.parametrize(
    ("status", "message", "cause"),
    [(401, "Bad key secret-key", "auth"), (402, "Pay", "balance"), (429, "You exceeded your current quota", "balance")],
)
def test_a_refusal_midway_is_not_retried_and_keeps_the_evidence(cli, docs, model, setenv, status, message, cause):
    mock = model()
    setenv(OPENAI_API_KEY="secret-key")
    mock.http.routes[CHAT_PATH] = in_turn(mock.route, mock.route, json_reply({"error": {"message": message}}, status))
    ran = cli(QUESTION, "--source", docs, "--json")
    assert (len(mock.http.requests(CHAT_PATH)), ran.json["engine"]) == (3, "extractive")
    assert cause in ran.json["markdown"] and "45 seconds" in ran.json["summary"]
    assert "secret-key" not in ran.out + ran.err + cli("show", ran.json["run_id"], "--json").out


@pytest.mark.parametrize(
    ("status", "message"),
    [
        (400, "Request too large"),
        (429, "Request too large for strong on tokens per min (TPM)"),
        (429, "请求内容过长，请缩短后重试"),
        (400, "Input token count (9000) exceeds the maximum number of tokens allowed (8192)."),
        (400, "Range of input length should be [1, 6000]"),
    ],
)
def test_a_request_that_is_too_large_is_shrunk_and_never_resent(ask, docs, model, status, message):
    for number in range(12):
        (docs / f"{number}.md").write_text(
            f"Lantern request type {number} times out after {100 + number} seconds on route r{number}x."
        )
    mock = model()
    refusal = json_reply({"error": {"message": message}}, status)
    mock.http.routes[CHAT_PATH] = lambda request: refusal if len(request.body) > 1200 else mock.route(request)
    assert ask(QUESTION, "--source", docs)["engine"] == "openai:strong"
    bodies = [request.body for request in mock.http.requests(CHAT_PATH)]
    assert len(set(bodies)) == len(bodies) > len(mock.prompts)


def test_a_reply_cut_off_is_partial_and_keeps_its_references(ask, docs, model):
    mock = model()
    mock.http.routes[CHAT_PATH] = in_turn(
        mock.route, mock.route, completion(f"{TRUE} It also tim", "length"), mock.route
    )
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "partial" and "sha256:" in result["markdown"] and "It also" not in result["markdown"]


def test_a_stream_with_empty_chunks_and_no_usage_is_estimated(ask, docs, model):
    mock = model()
    chunks = [{"choices": []}, *({"choices": [{"delta": {"content": word + " "}}]} for word in TRUE.split())]
    stream = Reply(
        "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n", type="text/event-stream"
    )
    mock.http.routes[CHAT_PATH] = in_turn(mock.route, mock.route, stream, mock.route)
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["engine"], result["usage"]["estimated"]) == ("complete", "openai:strong", True)


def test_the_reviewer_can_ask_for_targeted_research(ask, docs, model):
    model(
        review=lambda prompt: (
            '{"verdict": "pass"}'
            if "90 days" in prompt.last
            else '{"verdict": "research", "questions": ["How long are audit logs kept?"]}'
        )
    )
    result = ask(QUESTION, "--source", docs)
    assert result["status"] == "complete" and "90 days" in result["markdown"]


def test_three_researchers_wait_on_the_model_at_the_same_time(ask, docs, model):
    together = threading.Barrier(3, timeout=60)  # it opens only while all three calls are in flight
    model(read=lambda _: str(together.wait()) and '{"relevant": [1]}')
    result = ask(THREE, "--source", docs)
    assert result["warnings"] == [] and all(fact in result["markdown"] for fact in ("90 days", "7421", "Seats: 50"))


async def test_two_runs_at_once_share_no_state(docs, model):
    mock = model()
    with ResearchService() as service:
        one, three = await asyncio.gather(
            *(service.research(Request(question=q, sources=[str(docs)], memory=False)) for q in (QUESTION, THREE))
        )
    assert (one.usage.model_calls, three.usage.model_calls, mock.usage.calls) == (4, 6, 10)
    assert "45 seconds" in one.summary and "45 seconds" not in three.markdown


@pytest.fixture
def zhipu(model, setenv, monkeypatch):
    mock = model()
    for name in ("OPENAI_BASE_URL", "LLM_MODEL", "LLM_FAST_MODEL"):
        monkeypatch.delenv(name)
    setenv(ZHIPUAI_API_KEY="id.secret", ZHIPUAI_BASE_URL=f"{mock.http.url}/v1")
    return mock


@pytest.mark.parametrize("code", ["1302", "1303", "1305"])
def test_zhipu_is_retried_when_it_is_busy(ask, docs, zhipu, code):
    zhipu.http.routes[CHAT_PATH] = in_turn(json_reply({"error": {"code": code, "message": "忙"}}, 429), zhipu.route)
    result = ask(QUESTION, "--source", docs)
    assert (result["engine"], result["warnings"]) == ("zhipu:glm-4-flash", [])
    assert zhipu.http.log[0].headers["authorization"] == "Bearer id.secret"


@pytest.mark.parametrize(
    ("code", "status", "cause"),
    [
        ("1113", 429, "balance"),
        ("1304", 429, "quota"),
        ("1308", 429, "quota"),
        ("1301", 400, "content_filter"),
        ("1261", 400, "too_large"),
    ],
)
def test_zhipu_is_not_retried_when_that_cannot_help(ask, docs, zhipu, code, status, cause):
    zhipu.http.routes[CHAT_PATH] = json_reply({"error": {"code": code, "message": "不行"}}, status)
    result = ask(QUESTION, "--source", docs)
    bodies = [request.body for request in zhipu.http.log]
    assert len(bodies) == len(set(bodies)) and cause in result["markdown"] and "45 seconds" in result["summary"]


@pytest.mark.live
def test_a_real_model_ends_in_a_checked_report(cli, docs):
    assert os.environ.get("LLM_MODEL"), "set OPENAI_BASE_URL and LLM_MODEL; docs/models.md has a recipe"
    result = cli(QUESTION, "--source", docs, "--json").json
    print(result["markdown"], result["usage"])
    assert result["usage"]["model_calls"] >= 2 and result["status"] in ("complete", "partial")
    assert cli("verify", result["report_path"]).code == 0
