"""Pages behind a login."""

import io
import json
import os
import sys
from pathlib import Path

import pytest

from coursekit.pages import Reply, page, redirect
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.services.research import ResearchService

QUESTION = "How long does Lantern keep audit logs?"
SECRET = "t0ken-9f2c41aa77"
FACT = "Lantern keeps audit logs for 90 days."


def carries_secret(request):
    return SECRET in str(request.headers)


def guarded(body):
    return lambda request: body if carries_secret(request) else Reply("no", 401)


@pytest.fixture
def sign_in(cli, monkeypatch):
    def add(site, header="Authorization", *options):
        value = f"team=engineering; session={SECRET}" if header == "Cookie" else f"Bearer {SECRET}"
        monkeypatch.setattr(sys, "stdin", io.StringIO(value + "\n"))
        assert cli("login", "add", site.url, "--header", header, *options).code == 0

    return add


@pytest.mark.parametrize("header", ["Authorization", "Cookie"])
def test_a_login_opens_its_site_and_is_written_nowhere_else(cli, serve, sign_in, tmp_path, header):
    home = page("Wiki", f"{FACT} Your token for Lantern audit logs is {SECRET}.", '<a href="/logout">Logs</a>')
    site = serve({"/": guarded(home), "/logout": "bye"})
    assert cli(QUESTION, "--source", site.url).code == 1
    sign_in(site, header)
    ran = cli(QUESTION, "--source", site.url, "--json", "--verbose")
    assert "90 days" in ran.json["summary"] and site.requests("/logout") == []
    site.routes["/team"] = guarded(page("Team", "The engineering team meets on Mondays."))
    assert "engineering" in cli("read", f"{site.url}/team").out
    assert cli("verify", ran.json["report_path"], "--live").code == 0
    shown = [ran, cli("show", ran.json["run_id"], "--json"), cli("login", "list"), cli("doctor", "--offline")]
    assert not any(SECRET in each.out + each.err for each in shown)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.name for path in files if SECRET.encode() in path.read_bytes()] == ["logins.json"]
    assert os.name == "nt" or (tmp_path / "home/logins.json").stat().st_mode & 0o077 == 0
    cli("login", "remove", site.url)
    assert cli("read", site.url).code == 1 and cli("login", "remove", site.url).code == 2


@pytest.mark.parametrize("header", ["Authorization", "Cookie"])
def test_it_never_crosses_a_redirect_to_or_from_another_site(cli, serve, sign_in, header):
    site = serve({"/old": redirect("/new"), "/new": guarded(page("Logs", FACT))})
    other = serve({"/": page("Other", "Some words about soil and rain."), "/back": redirect(f"{site.url}/new")})
    site.routes |= {"/away": redirect(other.url), "/round": redirect(f"{other.url}/back")}
    sign_in(site, header)
    assert cli("read", f"{site.url}/old").code == cli("read", f"{site.url}/away").code == 0
    assert "401" in cli("read", f"{site.url}/round").err and "401" in cli("read", f"{other.url}/back").err
    assert other.log and not any(map(carries_secret, other.log))


def test_a_watch_uses_it_and_says_when_it_has_expired(cli, serve, sign_in):
    site = serve({"/": guarded(page("Logs", FACT))})
    sign_in(site)
    cli("watch", "add", site.url, "--name", "w", "--topic", "audit logs")
    assert cli("watch", "check", "--json").json[0]["outcome"] == "researched"
    site.routes["/"] = Reply("no", 401)
    assert "may have expired" in cli("watch", "check", "--json").out


async def test_a_remote_caller_gets_neither_the_login_nor_its_findings_unless_shared(serve, sign_in, setenv, docs):
    site = serve({"/": guarded(page("Logs", "Lantern keeps audit logs for 400 days."))})
    setenv(ALLOW_PRIVATE_HOSTS="127.0.0.1")
    sign_in(site)
    remote = Request(question=QUESTION, sources=[site.url, str(docs)], readable=[str(docs)])
    with ResearchService(Settings.load()) as service:
        assert "400 days" in (await service.research(Request(question=QUESTION, sources=[site.url]))).markdown
        assert "400 days" not in (await service.research(remote)).markdown
        sign_in(site, "Authorization", "--share")
        assert "400 days" in (await service.research(remote)).markdown


@pytest.mark.parametrize("header", ["Authorization", "Cookie"])
def test_the_browser_signs_in_to_that_site_alone(ask, serve, sign_in, setenv, header):
    other = serve({"*": "x"}, host="127.0.0.2")
    next_door = serve({"*": "x"})
    script = f"""fetch("/away"); fetch("{next_door.url}/a"); fetch("{other.url}/b");
        new WebSocket("ws://127.0.0.1:{next_door.port}/socket");
        fetch("/fact").then(r => r.text()).then(t => document.body.innerHTML = `<p>${{t}}</p>`)"""
    routes = {"/fact": guarded(f"{FACT} Key: {SECRET}"), "/away": redirect(f"{other.url}/c")}
    site = serve({"/": guarded(f"<title>Logs</title><body><script>{script}</script>"), **routes})
    setenv(ALLOW_PRIVATE_HOSTS="127.0.0.1,127.0.0.2")
    sign_in(site, header)
    result = ask(QUESTION, "--source", site.url, "--browser")
    assert "90 days" in result["summary"] and SECRET not in json.dumps(result)
    assert other.requests("/c") and not any(map(carries_secret, other.log + next_door.log))


def test_a_press_in_a_signed_in_browser_posts_nothing(ask, serve, sign_in):
    button = """<button onclick="fetch('/change', {method: 'POST'}); fetch('/pressed')">Show details</button>"""
    script = f"<script>document.write(`<p>Lantern audit logs are described below.</p>{button}`)</script>"
    site = serve({"/": guarded(f"<title>Logs</title><body>{script}"), "*": "ok"})
    sign_in(site, "Cookie")
    ask(QUESTION, "--source", site.url, "--browser")
    assert site.requests("/pressed") and site.requests("/change") == []


def test_signing_in_in_a_browser_keeps_that_sites_state(cli, serve, setenv, monkeypatch):
    welcome = Reply("<script>localStorage.theme = 'dark'</script>", headers={"Set-Cookie": f"session={SECRET}"})
    site = serve({"/": welcome, "/logs": guarded(page("Logs", FACT))})
    setenv(BROWSER_HEADLESS="true")
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n"))
    assert cli("login", "add", site.url, "--json").json["cookies"] == ["session"]
    assert "90 days" in cli("read", f"{site.url}/logs").out


def test_a_state_that_cannot_be_kept_spoils_no_other_login(cli):
    cookie = {"name": "session", "value": SECRET, "domain": "wiki.test"}
    Path("state.json").write_text(json.dumps({"cookies": [cookie]}))
    cli("login", "add", "wiki.test", "--state", "state.json")
    Path("state.json").write_text(json.dumps({"cookies": [{**cookie, "expires": float("inf")}]}))
    assert cli("login", "add", "wiki.test", "--state", "state.json").code == 2
    assert "wiki.test" in cli("login", "list").out


def test_a_saved_state_gives_only_the_named_sites_current_cookies(cli, serve):
    site = serve({"/": guarded(page("Logs", FACT))})
    cookies = [
        {"name": "session", "value": SECRET, "domain": "127.0.0.1"},
        {"name": "old", "value": "1", "domain": "127.0.0.1", "expires": 5},
        {"name": "deep", "value": "1", "domain": "127.0.0.1", "path": "/deep"},
        {"name": "bank", "value": "1", "domain": ".bank.test"},
    ]
    Path("state.json").write_text(json.dumps({"cookies": cookies}), "utf-16")
    assert cli("login", "add", site.url, "--state", "state.json").code == 0
    assert cli("read", site.url).code == 0 and site.requests("/")[0].headers["cookie"] == f"session={SECRET}"
    assert "holds nothing" in cli("login", "add", "else.test", "--state", "state.json").err
    Path("state.json").write_text(json.dumps([SECRET]))
    refused = cli("login", "add", site.url, "--state", "state.json")
    assert refused.code == 2 and SECRET not in refused.err
