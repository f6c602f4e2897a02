"""Memory, conflicts and calculations."""

import json
from datetime import UTC, datetime

import pytest

from coursekit.pages import page
from research_assistant.domain.request import Request
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks.world import searxng

RETENTION = "How long does Lantern keep audit logs?"
GROWTH = "What was the revenue growth from 2023 to 2024?"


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
    assert "90 days" in ask(RETENTION)["summary"] and len(site.requests("/search")) == 2


@pytest.fixture
def accounts(tmp_path):
    (path := tmp_path / "accounts.md").write_text(
        "# Results\n\nRevenue in 2023 was 120 dollars. Revenue in 2024 was 150 dollars.\n\n2023 年收入为 120 元，2024 年收入为 150 元。",
        "utf-8",
    )
    return path


@pytest.mark.parametrize(
    ("question", "value"),
    [
        (GROWTH, "25%"),
        ("By how much did revenue increase from 2023 to 2024?", "30"),
        ("2023 年到 2024 年收入的增长率是多少？", "25%"),
    ],
)
def test_a_number_is_computed_with_no_model(cli, ask, accounts, question, value):
    result = ask(question, "--source", accounts)
    assert value in result["claims"][0]["text"] and "a = 120" in result["markdown"]
    assert cli("verify", result["report_path"]).code == 0


def test_a_difference_between_table_rows(ask, docs):
    assert (
        ask("What is the difference in monthly price between Team and Starter?", "--source", docs)["calculations"][0][
            "result"
        ]
        == "160"
    )


def proposal(code, a="120"):
    inputs = {"a": {"value": a, "source": 1}, "b": {"value": 150, "source": 1}}
    return json.dumps({"calculations": [{"label": "Growth", "inputs": inputs, "code": code, "unit": "%"}]})


def test_a_models_figure_passes_only_because_code_computed_it(ask, accounts, model):
    draft = "Revenue in 2024 was 150 dollars [1]. Revenue grew 25% [1]."
    model(write=draft)
    assert "grew 25%" not in ask(GROWTH, "--source", accounts)["markdown"]
    model(write=draft, calculate=proposal("(b - a) / a * 100"))
    assert "grew 25%" in ask(GROWTH, "--source", accounts)["markdown"]


@pytest.mark.parametrize(
    ("code", "a", "reason"),
    [
        ("open('escaped.txt', 'w').write('x')", "120", "code_stopped"),
        ("import socket\nsocket.create_connection(('127.0.0.1', PORT))\na", "120", "code_stopped"),
        ("while True:\n    pass", "120", "code_stopped"),
        ("x = []\nwhile True:\n    x.append('a' * 10**6)", "120", "code_stopped"),
        ("a * 0 + 87", "120", "code_ungrounded"),
        ("b - a", "63", "code_ungrounded"),
    ],
)
def test_bad_code_is_stopped_and_the_report_still_finishes(
    ask, accounts, model, serve, setenv, tmp_path, code, a, reason
):
    listener = serve()
    setenv(CODE_TIMEOUT=0.5)
    model(calculate=proposal(code.replace("PORT", str(listener.port)), a))
    result = ask(GROWTH, "--source", accounts)
    assert result["calculations"] == [] and reason in result["markdown"] and "120" in result["summary"]
    assert listener.connections == 0 and not (tmp_path / "escaped.txt").exists()


@pytest.mark.parametrize(
    "question",
    [
        "What is the total revenue from 2021 to 2024?",
        "What is the total rent for 3 months in Oslo and 2 in Bergen?",
        "What is the difference in rent between Oslo and Boston?",
    ],
)
def test_rules_compute_nothing_beyond_two_like_figures(ask, tmp_path, question):
    lines = [
        "Revenue in 2021 was 90.",
        "Revenue in 2024 was 150.",
        "Oslo rent is €200.",
        "Bergen rent is €150.",
        "Boston rent is $350.",
    ]
    (path := tmp_path / "a.md").write_text("\n\n".join(lines), "utf-8")
    assert ask(question, "--source", path)["calculations"] == []
