"""`doctor` and `init`."""

import io
import sys
from pathlib import Path

import pytest
from dotenv import dotenv_values
from hypothesis import given
from hypothesis import strategies as st

from coursekit.mock import CHAT_PATH, MockModel
from coursekit.pages import Reply, json_reply
from evidencekit.core.env_file import update_env_file
from research_assistant_benchmarks import world

READY = MockModel(lambda prompt: "ready").route
LISTING = json_reply({"data": [{"id": "deepseek-new"}, {"id": "deepseek-lite"}]})


@pytest.fixture
def everything(socks, company, setenv):
    servers = {
        "model": company(socks, "model.test", {CHAT_PATH: READY}),
        "search": company(socks, "search.test", {"/search": world.searxng(["https://docs.test/"])}),
        "channel": company(socks, "hook.test", {"/in": "ok"}),
    }
    setenv(OPENAI_BASE_URL="https://model.test/v1", LLM_MODEL="m", OPENAI_API_KEY="sk-very-secret")
    setenv(SEARXNG_URL="https://search.test", NOTIFY_URLS="jsons://hook.test/in")
    return servers


def tried(ran):
    return {part.removeprefix("tried "): state for part, state in ran.json.items() if part.startswith("tried ")}


def test_doctor_tries_each_part_for_real_unless_offline(cli, everything, setenv):
    assert tried(cli("doctor", "--offline", "--json")) == {} and not any(each.log for each in everything.values())
    setenv(ENABLE_BROWSER="true")
    ran = cli("doctor", "--strict", "--json")
    assert list(tried(ran)) == ["proxy", "certificates", "model", "search searxng", "browser", "channel 1"]
    assert ran.code == 0 and all(state.startswith("ok: ") for state in tried(ran).values())
    assert all(each.log for each in everything.values())


@pytest.mark.parametrize(
    ("part", "reply", "advice"),
    [
        ("model", json_reply({"error": {"message": "bad key sk-very-secret"}}, 401), "Check OPENAI_API_KEY"),
        ("model", json_reply({"error": {"message": "no such model"}}, 404), "Set LLM_MODEL"),
        ("search", Reply("no", 403), "search.formats"),
        ("channel", Reply("no", 404), "NOTIFY_URLS"),
    ],
)
def test_doctor_names_the_cause_and_what_to_set(cli, everything, part, reply, advice):
    everything[part].routes = {"*": reply}
    ran = cli("doctor", "--strict", "--json")
    (failure,) = [state for state in tried(ran).values() if state.startswith("FAILED")]
    assert ran.code == 1 and advice in failure and "very-secret" not in ran.out
    assert cli("doctor").code == 0


def test_doctor_on_a_bad_proxy_authority_browser_and_mirror(cli, everything, socks, company, setenv, tmp_path):
    company(socks, "mirror.test", {})
    Path("empty.pem").write_text("nothing")
    setenv(SSL_CERT_FILE=tmp_path / "empty.pem", BROWSER_PATH=sys.executable, LOCAL_MODELS="auto")
    setenv(HF_ENDPOINT="https://mirror.test", HF_HUB_OFFLINE="0", MODEL_CACHE=tmp_path / "models")
    states = tried(cli("doctor", "--json"))
    for part in ("certificates", "model", "search searxng", "download"):
        assert "SSL_CERT_FILE" in states[part]
    assert "BROWSER_PATH" in states["browser"] and "HF_ENDPOINT" in states["download"]
    socks.password = "changed"
    assert "ALL_PROXY" in tried(cli("doctor", "--json"))["proxy"]


@pytest.fixture
def init(cli, monkeypatch):
    def run(*answers):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{answer}\n" for answer in answers)))
        return cli("init")

    return run


def test_init_writes_an_env_that_works(init, ask, docs, proxy_server, company, setenv):
    proxy = proxy_server("socks5")
    server = company(proxy, "api.deepseek.com", {"/v1/models": LISTING, CHAT_PATH: READY})
    setenv(SSL_CERT_FILE=company.pem)
    Path(".env").write_bytes(
        "# 我的设置，请不要删除这一行\r\nMAX_REVIEWS=2\r\nLLM_MODEL=old\r\nHTTPS_PROXY=stale\r\n".encode("gbk")
    )
    answers = ["ftp://x", proxy.url, "", "99", "deepseek", "sk-key#1", "", "2", "nonsense", "https://search.test"]
    ran = init(*answers)
    assert ran.code == 0 and "deepseek-new answered" in ran.out and "sk-key" not in ran.out + ran.err
    assert Path(".env").read_text("utf-8").splitlines()[:3] == [
        "# 我的设置，请不要删除这一行",
        "MAX_REVIEWS=2",
        "# LLM_MODEL=old",
    ]
    server.routes[CHAT_PATH] = world.research_model().route
    assert ask("Which port does Lantern listen on?", "--source", docs)["usage"]["model_calls"]
    assert server.log[-1].headers["authorization"] == "Bearer sk-key#1"


def test_init_says_when_the_model_does_not_answer_and_writes_nothing_if_cut_short(init, serve):
    assert init("", "").code == 2 and not Path(".env").exists()
    server = serve({"*": json_reply({"error": {"message": "bad key"}}, 401)})
    ran = init("", "", "other", f"{server.url}/v1", "", "m", "")
    assert ran.code == 1 and "Check OPENAI_API_KEY" in ran.out
    assert init("", "", "none", "").code == 0 and dotenv_values(".env") == {}


def test_init_uses_the_proxy_that_env_has_and_a_search_key_turns_on_no_model(init, cli, serve, proxy_server):
    proxy = proxy_server("socks5", {"model.test": serve({"/v1/models": LISTING, CHAT_PATH: READY}).port})
    Path(".env").write_text(f"ALL_PROXY={proxy.url}")
    assert "deepseek-new answered" in init("", "", "other", "http://model.test/v1", "", "", "").out
    assert init("", "none", "zhipu", "id.key").code == 0
    assert cli("doctor", "--offline", "--json").json["engine"].startswith("extractive")


@given(st.lists(st.text(st.characters(codec="ascii", min_codepoint=32, max_codepoint=126), min_size=1), max_size=3))
def test_whatever_is_written_is_read_back(values):
    path = Path(".env")
    path.write_text("KEPT='a b'\n")
    for value in values:
        update_env_file(path, {"KEY": value})
        assert dotenv_values(path, interpolate=False) == {"KEPT": "a b", "KEY": value}
