from dataclasses import replace
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from coursekit.pages import page
from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence
from research_assistant.domain.findings import Found
from research_assistant.domain.request import Request
from research_assistant.research.dossier import compile_dossier
from research_assistant.research.state import Branch, Task
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks.world import searxng

pytestmark = pytest.mark.usefixtures("each_ranking")


RETENTION = "How long does Lantern keep audit logs?"


async def test_a_remembered_fact_keeps_its_citation_and_date(docs, tmp_path):
    (other := tmp_path / "other.md").write_text("Nothing of interest.")
    with ResearchService(clock=lambda: datetime(2026, 3, 1, tzinfo=UTC)) as service:
        first = await service.research(Request(question=RETENTION, sources=[str(docs)]))
    with ResearchService(clock=lambda: datetime(2026, 4, 1, tzinfo=UTC)) as service:
        later = await service.research(Request(question="Lantern audit logs: kept how long?", sources=[str(other)]))
    (recalled,) = later.evidence
    assert (recalled.url, recalled.accessed_at, recalled.flags) == (
        first.evidence[0].url,
        "2026-03-01T00:00:00Z",
        ["remembered"],
    )
    assert "Remembered from earlier runs" in later.markdown


def test_findings_can_be_listed_and_forgotten(cli, ask, docs, tmp_path):
    (other := tmp_path / "other.md").write_text("Nothing of interest.")
    ask(RETENTION, "--source", docs)
    facts = ask("memory", "list")
    assert "90 days" in ask(RETENTION, "--source", other)["markdown"]
    assert cli("memory", "forget", *(fact["id"] for fact in facts)).code == 0
    assert ask("memory") == [] and "90 days" not in ask(RETENTION, "--source", other)["markdown"]


def test_a_follow_up_uses_the_earlier_question_and_sources(ask, docs):
    run = ask("How many seats has the Starter plan?", "--source", docs)["run_id"]
    assert "Seats: 50" in ask("And Team?", "--follow-up", run)["summary"]


def test_a_conflict_is_researched_again_and_shown_with_both_sources(ask, web):
    site = web(
        {
            "/a": page("A", "Lantern keeps audit logs for 90 days."),
            "/b": page("B", "Lantern keeps its audit logs for 30 days."),
        }
    )
    result = ask(RETENTION)
    shown = result["markdown"].partition("## Where sources disagree")[2].partition("## Limitations")[0]
    assert "90 days" in shown and "30 days" in shown and len(site.requests("/search")) == 2


def test_a_conflict_with_memory_is_shown(ask, docs):
    ask(RETENTION, "--source", docs)
    (docs / "handbook.md").write_text("Lantern keeps audit logs for 30 days.")
    result = ask(RETENTION, "--source", docs)
    assert "30 days" in result["summary"] and "90" not in result["summary"] and len(result["conflicts"]) == 1


def test_an_unanswered_part_is_searched_for_again_more_widely(ask, web):
    site = web({f"/{number}": page("Other", f"Entry {number} is about soil.") for number in range(7)})
    site.routes["/logs"] = page("Logs", "Lantern keeps audit logs for 90 days.")
    site.routes["/search"] = searxng([f"{site.url}/{name}" for name in [*range(7), "logs"]])
    assert "90 days" in ask(RETENTION)["summary"]
    assert [request.query["pageno"] for request in site.requests("/search")] == ["1", "1", "2"]


async def test_a_quote_inside_another_researchers_is_not_numbered_again():
    whole = Evidence("file:///a", "A", "Logs are kept for 90 days. They are compressed.", "", "", "file")
    found = {"How long?": whole, "Compressed?": replace(whole, quote="They are compressed.")}
    branches = [Branch(Task(SubQuestion(question), question), Found([item])) for question, item in found.items()]
    run = SimpleNamespace(earlier=None, models=None, request=Request(question="Logs?", memory=False))
    dossier = await compile_dossier(branches, run)
    assert [finding.evidence for finding in dossier.findings] == [[1], [1]] and len(dossier.evidence) == 1
