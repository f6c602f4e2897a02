import asyncio
import json
import time
from contextlib import ExitStack

import pytest
from playwright.async_api import expect
from sqlalchemy import select

from coursekit.pages import page
from coursekit.serving import Served, browser_page
from research_assistant.api import Request, ResearchService, UsageError
from research_assistant.report import layout
from research_assistant.store.tables import snapshots
from research_assistant_benchmarks.world import COMMAND

QUESTION = "Which port does the Lantern daemon listen on?"


@pytest.fixture
def crash(cli, docs, monkeypatch):
    def broken(material):
        raise KeyError("no such section")

    def run(*options):
        with monkeypatch.context() as patch:
            patch.setattr(layout, "_summary", broken)
            return cli(*options, QUESTION, "--source", docs)

    return run


def test_a_crashed_run_keeps_its_cause_and_can_be_resumed(crash, cli, ask):
    ran = crash()
    assert ran.code == 1 and "KeyError: 'no such section'" in ran.err and "Traceback" not in ran.err
    (run,) = ask("runs")
    assert (run["status"], run["cause"]) == ("crashed", "KeyError: 'no such section'")
    assert "Status: crashed (KeyError" in cli("show", run["run_id"]).out
    assert "7421" in ask("resume", run["run_id"])["summary"]
    assert "cause" not in ask("runs")[0]


def test_verbose_shows_each_step_and_where_it_crashed(crash, cli, docs):
    assert "Traceback" in crash("--verbose").err
    verbose = cli(QUESTION, "--source", docs, "--json", "--verbose")
    assert "DEBUG research_assistant" in verbose.err and json.loads(verbose.out)["status"] == "complete"
    assert "DEBUG" not in cli(QUESTION, "--source", docs).err


async def test_the_page_shows_why_a_run_crashed(crash):
    await asyncio.to_thread(crash)
    server = Served([*COMMAND, "serve", "--port", "0"])
    try:
        async with browser_page(f"{server.url}/#/runs") as tab:
            await tab.locator("a.card", has_text="Crashed").click()
            await expect(tab.locator("code")).to_have_text("KeyError: 'no such section'")
            await tab.get_by_role("button", name="Resume").click()
            await expect(tab.locator("article")).to_contain_text("7421")
    finally:
        server.stop()


@pytest.fixture
def busy():
    """A service with three runs that someone else is running."""
    with ResearchService() as service, ExitStack() as locks:
        for run_id in ("a", "b", "c"):
            service.runs.create(run_id, Request(question=QUESTION), "2026-01-01T00:00:00+00:00")
            locks.enter_context(service.runs.lock(run_id).holding())
        yield service


def test_listing_runs_waits_for_no_lock(busy, ask, monkeypatch):
    sleeps = []
    monkeypatch.setattr(time, "sleep", sleeps.append)
    assert [run["status"] for run in ask("runs")] == ["queued"] * 3
    assert sleeps == []


async def test_the_event_loop_goes_on_while_a_lock_is_awaited(busy, monkeypatch):
    sleeps = []
    monkeypatch.setattr(time, "sleep", sleeps.append)
    with pytest.raises(UsageError, match="still running in another process"):
        await busy.resume("a")
    assert sleeps == []


def test_a_run_keeps_only_the_snapshots_that_it_cites_with_no_daemon(ask, docs, model):
    model(write="The Lantern daemon listens on port 7421 [1].")
    (docs / "rumour.txt").write_text("Which port the Lantern daemon should listen on was long debated.")
    result = ask(QUESTION, "--source", docs)
    with ResearchService() as service:
        kept = {row.sha256 for row in service.uow.database.rows(select(snapshots))}
    found = sum(event.get("evidence", 0) for event in ask("show", result["run_id"])["trace"])
    assert found > len(result["evidence"])
    assert kept == {item["sha256"] for item in result["evidence"]}


async def test_memory_keeps_a_private_hosts_words_from_a_remote_caller(serve, docs, setenv):
    intranet = serve({"/": page("Vault", "The Zephyr vault opens with code 8841.")})
    question = "Which code opens the Zephyr vault?"
    remote = Request(question=question, sources=[str(docs)], readable=[str(docs)])
    with ResearchService() as service:
        await service.research(Request(question=question, sources=[intranet.url]))
        assert "8841" not in (await service.research(remote)).markdown
        assert "8841" in (await service.research(Request(question=question, sources=[str(docs)]))).markdown
    setenv(ALLOW_PRIVATE_HOSTS=intranet.host)
    with ResearchService() as service:
        assert "8841" in (await service.research(remote)).markdown
