"""The engines that take a key, each against a local server that speaks its protocol."""

import threading
import time
from dataclasses import dataclass

import pytest

from coursekit.pages import Reply, in_turn, json_reply, page

QUESTION = "After how many seconds does a Lantern request time out?"
THREE = "How long are audit logs kept? Which port does the daemon listen on? How many seats has the Team plan?"
TRUE = "A Lantern request times out after 45 seconds."
KEY = "secret-key"


@dataclass
class Protocol:
    path: str
    settings: str
    header: tuple
    results: object
    nothing: dict
    busy: Reply
    bad_key: Reply
    used_up: Reply


def brave_error(status, code):
    return json_reply({"type": "ErrorResponse", "error": {"code": code, "detail": f"No, {KEY}"}}, status)


ENGINES = {
    "tavily": Protocol(
        "/search",
        "TAVILY",
        ("authorization", f"Bearer {KEY}"),
        lambda url: {"results": [{"url": url, "title": "Lantern", "content": "It times out after 99 seconds."}]},
        {"results": []},
        json_reply({"detail": {"error": "Too many requests"}}, 429, Retry_After="0"),
        json_reply({"detail": {"error": f"Invalid key {KEY}"}}, 401),
        json_reply({"detail": {"error": "Over the plan's limit"}}, 432),
    ),
    "brave": Protocol(
        "/res/v1/web/search",
        "BRAVE",
        ("x-subscription-token", KEY),
        lambda url: {"type": "search", "web": {"results": [{"url": url, "description": "After 99 seconds."}]}},
        {"type": "search", "query": {}},
        brave_error(429, "RATE_LIMITED"),
        brave_error(422, "SUBSCRIPTION_TOKEN_INVALID"),
        brave_error(429, "QUOTA_LIMITED"),
    ),
    "zhipu": Protocol(
        "/web_search",
        "ZHIPUAI",
        ("authorization", f"Bearer {KEY}"),
        lambda url: {"search_result": [{"link": "", "content": "No address"}, {"link": url, "content": "99 seconds"}]},
        {"search_result": []},
        json_reply({"error": {"code": "1302", "message": "并发过高"}}, 429),
        json_reply({"error": {"code": "1000", "message": f"身份验证失败 {KEY}"}}, 401),
        json_reply({"error": {"code": "1304", "message": "今日次数已用完"}}, 429),
    ),
}


@pytest.fixture
def connect(serve, setenv, model):
    def start(name):
        engine = ENGINES[name]
        server = serve({"/a": page("Lantern", TRUE)})
        server.found = json_reply(engine.results(f"{server.url}/a"))
        server.routes[engine.path] = server.found
        setenv(SEARCH_ENGINE=name, ALLOW_PRIVATE_HOSTS=server.host)
        setenv(**{f"{engine.settings}_API_KEY": KEY, f"{engine.settings}_BASE_URL": server.url})
        if name == "zhipu":
            model()  # or its key would choose GLM too
        return engine, server

    return start


@pytest.mark.parametrize("name", ENGINES)
def test_the_page_is_cited_and_not_the_engines_words_about_it(ask, connect, name):
    engine, server = connect(name)
    server.routes[engine.path] = in_turn(engine.busy, server.found)
    result = ask(QUESTION)
    assert (result["status"], result["evidence"][0]["quote"]) == ("complete", TRUE)
    header, value = engine.header
    _, asked = server.requests(engine.path)
    assert asked.headers[header] == value and "Lantern" in f"{asked.query} {asked.body}"
    assert KEY not in str(server.requests("/a"))


@pytest.mark.parametrize("name", ENGINES)
@pytest.mark.parametrize(("refusal", "cause"), [("bad_key", "auth"), ("used_up", "quota")])
def test_a_final_refusal_is_named_and_not_repeated(cli, connect, name, refusal, cause):
    engine, server = connect(name)
    server.routes[engine.path] = getattr(engine, refusal)
    ran = cli(QUESTION, "--json")
    assert (ran.code, ran.json["status"]) == (1, "failed") and cause in ran.json["markdown"]
    asked = [(str(request.query), request.body) for request in server.log]
    assert len(asked) == len(set(asked))
    assert KEY not in ran.out + ran.err + cli("show", ran.json["run_id"], "--json").out


@pytest.mark.parametrize("name", ENGINES)
def test_no_results_is_no_evidence_and_any_other_answer_is_a_failure(ask, connect, name):
    engine, server = connect(name)
    server.routes[engine.path] = json_reply(engine.nothing)
    assert ask(QUESTION)["status"] == "no_evidence"
    for answer in [
        "<html>Sign in to this network",
        json_reply([]),
        json_reply({"web": 5}),
        json_reply(engine.results("")),
    ]:
        server.routes[engine.path] = answer
        assert ask(QUESTION)["status"] == "failed"


@pytest.mark.parametrize("name", ENGINES)
def test_a_missing_key_is_named(cli, setenv, name):
    setenv(SEARCH_ENGINE=name)
    ran = cli(QUESTION)
    assert ran.code == 2 and f"{ENGINES[name].settings}_API_KEY" in ran.err


def test_braves_one_request_a_second_loses_no_sub_question(cli, ask, connect):
    engine, server = connect("brave")
    lock, served = threading.Lock(), [0.0]

    def limited(request):
        with lock:
            if time.monotonic() - served[-1] < 0.5:
                return engine.busy
            served.append(time.monotonic())
            return server.found

    server.routes[engine.path] = limited
    trace = cli("show", ask(THREE)["run_id"], "--json").json["trace"]
    searches = [event for event in trace if event["kind"] == "search"]
    assert len(searches) >= 3 and "rate_limited" not in str(searches)


def test_brave_gets_a_query_that_it_accepts_in_the_questions_language(ask, connect):
    engine, server = connect("brave")
    ask("灯笼的请求 " + " ".join(f"词{number}" for number in range(200)), "--lang", "zh")
    asked = server.requests(engine.path)[0].query
    assert len(asked["q"]) <= 400 and len(asked["q"].split()) <= 50 and asked["search_lang"] == "zh-hans"
