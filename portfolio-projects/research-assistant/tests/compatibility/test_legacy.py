"""Programs as they were written against 1.0.0. The surface test shows that the names are there; these, that they work."""

import importlib
import subprocess
import sys
from datetime import UTC, datetime

import pytest

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

QUESTION = "Which port does the Lantern daemon listen on?"
NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)


def released(module):
    return importlib.import_module(f"research_assistant.{module}")


@pytest.fixture
def service():
    with released("service").ResearchService() as opened:
        yield opened


@pytest.mark.filterwarnings("error")
def test_a_moved_name_is_the_same_object_and_only_a_retired_one_warns(service):
    assert released("records").Result is released("api").Result
    with pytest.warns(DeprecationWarning, match="report.html.to_html is deprecated"):
        to_html = released("report.html").to_html
    assert 'data-cite="1"' in to_html("Seen [1]")
    with pytest.warns(DeprecationWarning, match="owning is deprecated"), service.runs.owning("r"):
        assert service.runs.lock("r").is_held()
    with pytest.raises(ImportError):
        from research_assistant.records import NeverThere  # noqa: F401


async def test_a_run_can_be_put_together_by_hand(service, docs, tmp_path):
    from dataclasses import replace

    from evidencekit.net.fetcher import Fetcher
    from evidencekit.net.pages import PageReader

    request = released("records").Request(question=QUESTION, sources=[str(docs)], reports_dir=None)
    store = released("store.runs").RunStore(service.database, tmp_path / "home")
    store.create("r", request, NOW.isoformat())
    journal = released("store.journal").Journal(store, "r", lambda: NOW)
    wiring = released("wiring").Wiring(service.settings)
    reader = PageReader(Fetcher(wiring.policy(request), wiring.guard(), 5))
    library = released("search.library").Library(request, journal, reader, tmp_path / "indexes")
    async with wiring.run(request, journal, released("store.memory").MemoryStore(service.database), None) as context:
        result = await released("research.graph").run_graph(replace(context, sources=library), tmp_path / "c.sqlite")
    await library.close()
    assert "7421" in result.summary
    assert 'id="ref-1"' in released("report.html").standalone(result.markdown, "Title", "en")


async def test_the_ambient_parts_can_be_put_together_by_hand(service, docs, tmp_path):
    model = released("ambient.model")
    store = released("ambient.watch_store").WatchStore(service.database)
    inbox = released("ambient.inbox").Inbox(service.database, model.Rules(UTC), ("phone",))
    spec = model.WatchSpec(name="w", target=str(docs / "handbook.md"), topic="ports")
    shifts = released("ambient_wiring").shifts_for(service, store, inbox, tmp_path)
    shift = await shifts.run(store.add(spec, True, NOW.isoformat()), False)
    await shifts.watcher.close()
    assert "7421" in released("ambient.briefing").living_report("ports", [], [shift])

    sent = []

    async def send(message):
        sent.append(message.title)

    with inbox.database.write() as db:
        inbox.post(db, model.Message("alert", "Down", "It is down."), NOW)
    await released("ambient.outbox").Outbox(inbox, {"phone": send}, lambda: NOW, tmp_path / "outbox.lock").flush()
    assert sent == ["Down"]


def test_patching_an_old_path_changes_the_running_code_and_is_undone(service):
    from unittest import mock

    from evidencekit.documents import formats

    before = released("services.intake").make_request
    with mock.patch("research_assistant.intake.make_request", print):
        assert released("services.intake").make_request is print
    assert released("services.intake").make_request is before
    with mock.patch("evidencekit.documents.reader.MAX_TEXT_BYTES", 5):
        assert formats.MAX_TEXT_BYTES == 5
    assert formats.MAX_TEXT_BYTES > 5


def test_old_names_are_reached_by_a_star_by_an_attribute_and_through_a_module_that_imported_them(service):
    script = """
import research_assistant
from research_assistant.store.runs import *
from research_assistant.service import RunStore as Imported
with research_assistant.intake.make_request and research_assistant.service.ResearchService() as service:
    assert isinstance(service.runs, RunStore) and Imported is RunStore and not isinstance(service, RunStore)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_comparing_leaves_noise_out_and_the_rules_grade():
    item, view = released("ambient.model").Item, released("ambient.items").View
    old = view("", [item("Support ends on 2027-06-30."), item("121 views"), item("Build a1")])
    new = view("", [item("Build b2"), item("Support ends on 2026-12-31."), item("133 views")])
    changes = released("ambient.changes").compare(old, new, [r"Build \w+"])
    assert changes == [released("ambient.model").Change("Support ends on 2027-06-30.", "Support ends on 2026-12-31.")]
    grade, weighty = released("ambient.grading").assess(changes, "support", "", new.text)
    assert (grade.level, weighty) == ("major", changes)
