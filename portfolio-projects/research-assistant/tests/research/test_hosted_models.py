"""What real providers do beside the protocol, each played by a local server."""

import json
import threading
import time

import pytest

from coursekit.mock import CHAT_PATH
from coursekit.pages import Reply, in_turn, json_reply
from evidencekit.models.context_size import is_hosted

QUESTION = "After how many seconds does a Lantern request time out?"
THREE = "How long are audit logs kept? Which port does the daemon listen on? How many seats has the Team plan?"


def limits(mock):
    return [request.json()["max_tokens"] for request in mock.http.requests(CHAT_PATH)]


def completion(message, finish, **more):
    return json_reply({"choices": [{"message": message, "finish_reason": finish}], **more})


def thinks(mock, tokens, cut_off):
    def route(request):
        return cut_off if request.json()["max_tokens"] < tokens else mock.route(request)

    mock.http.routes[CHAT_PATH] = route


CUT_OFF = {
    "a field": completion({"content": "", "reasoning_content": "Let me see"}, "length"),
    "a field and half an answer": completion({"content": '{"sub', "reasoning": "Let me see"}, "length"),
    "tags": completion({"content": "<think>Let me see"}, "length"),
    "nothing at all": completion({"content": None}, "length"),
    "a count": completion({"content": "A"}, "length", usage={"completion_tokens_details": {"reasoning_tokens": 9}}),
}


@pytest.mark.parametrize("shown_as", CUT_OFF)
def test_a_thinking_model_is_given_room_once_it_runs_out(ask, docs, model, shown_as):
    mock = model()
    thinks(mock, 2000, CUT_OFF[shown_as])
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["engine"]) == ("complete", "openai:strong")
    assert len([limit for limit in limits(mock) if limit < 2000]) == 2  # one for each of the two models
    assert all(prompt.tokens + limit <= 4096 for prompt, limit in zip(mock.prompts, limits(mock)[1:3], strict=False))


def test_a_model_that_only_ever_thinks_is_named_and_the_run_is_not_complete(ask, docs, model):
    thinks(model(), 10**6, CUT_OFF["a field"])
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["engine"]) == ("partial", "extractive")
    assert "LLM_EXTRA_BODY" in " ".join(result["warnings"]) and "45 seconds" in result["summary"]


def test_room_to_think_is_halved_for_a_server_that_caps_its_replies(ask, docs, model, setenv):
    mock = model()
    setenv(LLM_CONTEXT_TOKENS=128_000)
    thinks(mock, 4500, CUT_OFF["a field"])
    thinking = mock.http.routes[CHAT_PATH]
    capped = json_reply({"error": {"message": "Range of max_tokens should be [1, 8192]"}}, 400)
    mock.http.routes[CHAT_PATH] = lambda request: capped if request.json()["max_tokens"] > 8192 else thinking(request)
    assert ask(QUESTION, "--source", docs)["status"] == "complete"


@pytest.mark.parametrize("provider", ["openai", "zhipu"])
def test_extra_fields_go_into_every_request(ask, docs, model, setenv, provider):
    mock = model()
    setenv(LLM_PROVIDER=provider, ZHIPUAI_API_KEY="id.secret", ZHIPUAI_BASE_URL=f"{mock.http.url}/v1")
    setenv(LLM_EXTRA_BODY='{"thinking": {"type": "disabled"}, "enable_thinking": false}')
    assert ask(QUESTION, "--source", docs)["engine"] == f"{provider}:strong"
    sent = [request.json() for request in mock.http.requests(CHAT_PATH)]
    assert [(body["thinking"], body["enable_thinking"]) for body in sent] == [({"type": "disabled"}, False)] * 4


@pytest.mark.parametrize(
    ("value", "cause"), [("thinking=off", "JSON object"), ("[1]", "JSON object"), ('{"max_tokens": 9}', "max_tokens")]
)
def test_bad_extra_fields_are_named(cli, docs, setenv, value, cause):
    setenv(LLM_EXTRA_BODY=value)
    ran = cli(QUESTION, "--source", docs)
    assert ran.code == 2 and "LLM_EXTRA_BODY" in ran.err and cause in ran.err


def listing(field):
    return {"/v1/models": json_reply({"data": [{"id": "fast", field: 2048}, {"id": "strong", field: 9000}]})}


def llama_cpp():
    sizes = {"fast": 2048, "strong": 9000}
    return {
        "/v1/models": json_reply({"data": [{"id": "strong", "meta": {"n_ctx_train": 131072}}]}),
        "/props": lambda request: json_reply({"default_generation_settings": {"n_ctx": sizes[request.query["model"]]}}),
    }


def ollama():
    loaded = [{"name": "fast:latest", "context_length": 2048}]

    def load(request):
        loaded.append({"name": f"{request.json()['model']}:latest", "context_length": 9000})
        return json_reply({"done_reason": "load"})

    return {"/api/ps": lambda _: json_reply({"models": loaded}), "/api/generate": load}


@pytest.mark.parametrize("routes", [listing("max_model_len"), listing("context_length"), llama_cpp(), ollama()])
def test_each_models_context_is_learnt_from_the_server(ask, docs, model, routes):
    mock = model()
    mock.http.routes |= routes
    assert ask(QUESTION, "--source", docs)["status"] == "complete"
    assert limits(mock) == [2048 // 4, 2048 // 4, 9000 // 3, 2048 // 4]
    assert len(mock.http.requests("/v1/models")) == 2


@pytest.mark.parametrize("told", ["<html>", "[]", '{"data": 5}', '{"data": [{"id": "fast", "max_model_len": 0}]}'])
def test_a_local_server_that_does_not_tell_is_taken_to_be_small(ask, docs, model, told):
    mock = model()
    mock.http.routes["*"] = told
    assert ask(QUESTION, "--source", docs)["status"] == "complete"
    assert limits(mock)[0] == 4096 // 4
    assert {request.path for request in mock.http.log if request.method == "POST"} == {CHAT_PATH}


def test_the_setting_wins_and_the_server_is_not_asked(ask, docs, model, setenv):
    mock = model()
    mock.http.routes |= listing("max_model_len")
    setenv(LLM_CONTEXT_TOKENS=4096)
    ask(QUESTION, "--source", docs)
    assert limits(mock)[0] == 1024 and {request.path for request in mock.http.log} == {CHAT_PATH}


def test_a_hosted_model_is_taken_to_be_large(ask, docs, model, monkeypatch):
    assert is_hosted("https://models.example/v1")
    assert not any(map(is_hosted, ["http://gpu-box:8000/v1", "https://192.168.1.9/v1", "https://localhost/v1"]))
    mock = model()
    monkeypatch.setattr("evidencekit.models.openai_compatible.is_hosted", lambda url: True)
    ask(QUESTION, "--source", docs)
    assert limits(mock) == [4000] * 4


def test_time_in_the_servers_queue_is_no_timeout(ask, docs, model, setenv):
    setenv(LLM_TIMEOUT=5)
    one_at_a_time = threading.Lock()

    def slowly(_):
        with one_at_a_time:
            time.sleep(2)  # so the third reply comes after six seconds
        return '{"relevant": [1]}'

    model(read=slowly)
    result = ask(THREE, "--source", docs)
    assert (result["status"], result["warnings"]) == ("complete", [])


def test_one_timeout_does_not_lose_the_model_and_two_in_a_row_do(ask, docs, model, setenv):
    setenv(LLM_TIMEOUT=2)
    mock = model()
    never = Reply(delay=600)
    mock.http.routes[CHAT_PATH] = in_turn(never, mock.route)
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["engine"]) == ("partial", "openai:strong")
    mock.http.routes[CHAT_PATH] = never
    mock.http.log.clear()
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["engine"], len(limits(mock))) == ("partial", "extractive", 2)


def gemini(quota):
    details = [{"violations": [{"quotaId": f"GenerateRequests{quota}PerProjectPerModel"}]}, {"retryDelay": "0.7s"}]
    error = {"code": 429, "message": "You exceeded your current quota", "status": "RESOURCE_EXHAUSTED"}
    return json_reply([{"error": {**error, "details": details}}], 429)


def test_geminis_limit_for_a_minute_is_waited_out(cli, ask, docs, model):
    mock = model()
    mock.http.routes[CHAT_PATH] = in_turn(gemini("PerMinute"), mock.route)
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["warnings"]) == ("complete", [])
    (retry,) = [event for event in cli("show", result["run_id"], "--json").json["trace"] if event["kind"] == "retry"]
    assert "0.7" in json.dumps(retry)


BROKE_OFF = {"content": '{"sub_questions": ["half'}
MID_STREAM = [{"choices": [{"delta": BROKE_OFF}]}, {"error": {"code": 502}, "choices": [{"finish_reason": "error"}]}]


@pytest.mark.parametrize(
    "failure",
    [
        json_reply({"error": {"code": 429, "message": "Rate limited upstream"}}),
        json_reply({"error": {"code": "server_error", "message": "Provider disconnected"}}),
        completion({"content": '{"sub_questions": ["penguins"]}'}, "error"),
        Reply("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in MID_STREAM), type="text/event-stream"),
    ],
)
def test_an_error_inside_a_200_is_retried_as_it_was_sent(ask, docs, model, failure):
    mock = model()
    mock.http.routes[CHAT_PATH] = in_turn(failure, mock.route)
    result = ask(QUESTION, "--source", docs)
    first, second, *_ = mock.http.requests(CHAT_PATH)
    assert (result["status"], result["warnings"]) == ("complete", []) and first.body == second.body


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (gemini("PerDay"), "quota"),
        (json_reply({"error": {"code": 402, "message": "Add credits"}}), "balance"),
        (json_reply({"error": {"code": "1211", "message": "模型不存在"}}, 400), "unknown_model"),
        (json_reply({"error": {"code": "1310", "message": "已达到使用上限"}}, 429), "quota"),
    ],
)
def test_a_run_that_lost_its_model_says_so_and_is_not_complete(ask, docs, model, refusal, cause):
    mock = model()
    mock.http.routes[CHAT_PATH] = refusal
    result = ask(QUESTION, "--source", docs)
    assert (result["status"], result["engine"], len(limits(mock))) == ("partial", "extractive", 1)
    assert cause in result["markdown"] and "45 seconds" in result["summary"]


def test_moderation_of_one_prompt_is_not_a_bad_key(ask, docs, model):
    mock = model()
    flagged = {"code": 403, "message": "Flagged", "metadata": {"reasons": ["violence"], "flagged_input": "…"}}
    mock.http.routes[CHAT_PATH] = in_turn(json_reply({"error": flagged}, 403), mock.route)
    result = ask(QUESTION, "--source", docs)
    assert result["engine"] == "openai:strong" and "content_filter" in result["markdown"]


@pytest.mark.parametrize(("step", "status"), [("plan", "complete"), ("write", "partial")])
def test_an_empty_plan_costs_less_than_an_empty_draft(ask, docs, model, step, status):
    model(**{step: ""})
    assert ask(QUESTION, "--source", docs)["status"] == status
