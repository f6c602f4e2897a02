"""Search where some engines cannot be reached."""

import json
import threading

import ddgs
import pytest
from ddgs.exceptions import DDGSException

from coursekit.pages import Reply, json_reply, page
from research_assistant_benchmarks.world import searxng

QUESTION = "How long does Lantern keep audit logs?"
LOGS = page("Logs", "Lantern keeps audit logs for 90 days.")


@pytest.fixture
def backends(monkeypatch, serve, setenv):
    """ddgs, of whose back ends only Yahoo answers. The others hang, as they do behind a firewall."""
    site = serve({"/": LOGS})
    calls = []
    ended = threading.Event()

    class Library:
        def __init__(self, **options):
            self.options = options

        def text(self, query, **options):
            calls.append(self.options | options)
            if options["backend"] == "yahoo":
                return [{"href": site.url, "title": "Logs", "body": ""}]
            ended.wait()
            raise DDGSException("timed out")

    monkeypatch.setattr(ddgs, "DDGS", Library)
    setenv(ALLOW_PRIVATE_HOSTS="127.0.0.1", FETCH_TIMEOUT=4)
    yield calls
    ended.set()


def test_what_arrived_before_the_deadline_is_kept(ask, backends):
    assert "90 days" in ask(QUESTION)["summary"] and len(backends) > 1


def test_ddgs_is_given_the_back_end_the_region_and_the_proxy(cli, ask, backends, socks, setenv):
    setenv(SEARCH_BACKEND="Yahoo", SEARCH_REGION="CN-zh")
    assert "90 days" in ask(QUESTION)["summary"]
    asked = {(call["backend"], call["region"], call["proxy"]) for call in backends}
    assert asked == {("yahoo", "cn-zh", f"socks5h://{socks.place}")}
    setenv(SEARCH_BACKEND="altavista")
    assert "choose from" in cli(QUESTION).err


def test_the_real_library_goes_through_the_proxy_and_trusts_the_authority(ask, socks, company, setenv):
    company(socks, "docs.test", {"/": LOGS})
    link = '<div class="body"><h2>Logs</h2><a href="https://docs.test/">About logs</a></div>'
    company(socks, "html.duckduckgo.com", {"/html/": f"<html><body>{link}</body></html>"})
    setenv(SEARCH_BACKEND="duckduckgo")
    assert "90 days" in ask(QUESTION)["summary"]


def test_the_next_configured_engine_is_asked_and_the_trace_says_why(cli, web, serve, setenv):
    site = web({"/": LOGS, "/search": Reply("Too Many Requests", 429)})
    assert "4 JSON requests an hour" in json.dumps(cli(QUESTION, "--json").json)
    tavily = serve({"/search": json_reply({"results": [{"url": site.url, "title": "Logs", "content": ""}]})})
    setenv(TAVILY_API_KEY="tvly-key", TAVILY_BASE_URL=tavily.url)
    ran = cli(QUESTION, "--json")
    assert ran.json["status"] == "complete" and "asking tavily" in ran.err
    setenv(SEARCH_ENGINE="searxng")
    assert cli(QUESTION, "--no-memory").code == 1


def test_an_engine_that_works_is_the_only_one_asked(ask, web, serve, setenv):
    site, spare = web({"/": LOGS}), serve()
    site.routes["/search"] = searxng([site.url])
    setenv(SEARCH_ENGINE="searxng, brave", BRAVE_API_KEY="key", BRAVE_BASE_URL=spare.url)
    setenv(SEARCH_REGION="uk-en", SEARXNG_ENGINES="bing, baidu")
    assert "90 days" in ask(QUESTION)["summary"] and spare.log == []
    query = site.requests("/search")[0].query
    assert (query["language"], query["engines"]) == ("en-GB", "bing,baidu")
