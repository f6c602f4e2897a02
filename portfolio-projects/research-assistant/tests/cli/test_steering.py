"""The user's say: a question back, the outline, a length, an audience, and revisions."""

import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidencekit.core.outcomes import UsageError
from research_assistant.domain.outline import outline_text, read_outline

PORT = "Which port does the Lantern daemon listen on?"
OUTLINE = "## 日志\n- How long are audit logs kept?\n\n## Plans [table]\n- How many seats has the Team plan?\n"


def unsure(prompt):
    meant = "audit logs" if "(the logs)" in prompt.last else "daemon port"
    return json.dumps({"question_back": "Which part?", "sections": [{"heading": meant.title(), "questions": [meant]}]})


@pytest.fixture
def typing(monkeypatch):
    return lambda text: monkeypatch.setattr(sys, "stdin", io.StringIO(text))


def test_plan_prints_the_outline_and_its_cost_and_starts_nothing(cli, ask, docs, model, setenv):
    setenv(MODEL_PRICES="strong=100/100,fast=1/1")
    mock = model(outline=unsure)
    ran = cli("Describe Lantern", "--source", docs, "--depth", "deep", "--plan")
    assert ran.out == "## Daemon Port\n- daemon port\n" and "Which part?" in ran.err and ", cost " in ran.err
    assert len(mock.prompts) == 1 and ask("runs") == []
    plan = ask("Describe Lantern", "--source", docs, "--depth", "deep", "--plan")
    assert plan["estimate"]["cost"] == pytest.approx(plan["estimate"]["tokens"] / 10_000, rel=0.05)


def test_an_unanswered_question_back_is_in_the_report(ask, docs, model):
    model(outline=unsure)
    assert "Which part?" in ask("Describe Lantern", "--source", docs, "--depth", "deep")["markdown"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("with_model", [True, False])
def test_an_outline_file_is_followed(ask, docs, model, tmp_path, encoding, with_model):
    mock = model() if with_model else None
    (tmp_path / "o.md").write_bytes(
        OUTLINE.replace("日志", "审计日志的保存期限").replace("\n", "\r\n").encode(encoding)
    )
    markdown = ask("Describe Lantern", "--source", docs, "--outline", "o.md")["markdown"]
    assert "90 days" in markdown.partition("\n## 审计日志的保存期限\n")[2].partition("\n## Plans\n")[0]
    assert mock is None or not (mock.asked("outline") or mock.asked("research"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "1 to 12"),
        ("- a\n## b", "before its first"),
        ("## a\n" + "- q\n" * 7, "at most 6"),
        ("## a [keep]", "--revise"),
    ],
)
def test_a_bad_outline_is_named(cli, docs, tmp_path, text, cause):
    (tmp_path / "o.md").write_text(text)
    ran = cli(PORT, "--source", docs, "--outline", "o.md")
    assert ran.code == 2 and cause in ran.err


@given(
    st.lists(
        st.sampled_from(["## ", "#", "- ", "* ", "\n", "\r\n", "a", "中", " [table]", "[keep]", "\x1b[0m", " "])
    ).map("".join)
)
def test_any_text_is_refused_or_is_an_outline_that_keeps_its_sections(text):
    try:
        outline = read_outline(text)
    except UsageError:
        return
    assert len(read_outline(outline_text(outline))) == len(outline)


def test_steering_asks_back_and_opens_the_editor(cli, docs, model, setenv, typing, tmp_path):
    model(outline=unsure)
    (tmp_path / "edit.py").write_text("import sys\nopen(sys.argv[1], 'a').write('## Mine\\n- request timeout\\n')")
    setenv(VISUAL=f'"{sys.executable}" edit.py')
    typing("the logs\ne\n\n")
    ran = cli("Describe Lantern", "--source", docs, "--depth", "deep", "--steer", "--json")
    assert "Which part?" in ran.err and "Which part?" not in ran.json["markdown"]
    assert (
        "## Audit Logs\n\nLantern keeps" in ran.json["markdown"]
        and "## Mine\n\nA Lantern request" in ran.json["markdown"]
    )


@pytest.mark.parametrize(("typed", "code"), [("q\n", 1), ("", 2)])
def test_steering_can_end_with_no_run(cli, ask, docs, typing, typed, code):
    typing(typed)
    assert cli(PORT, "--source", docs, "--steer").code == code and ask("runs") == []


def test_a_length_and_an_audience_reach_the_writer(cli, ask, docs, model):
    assert "needs a language model" in ask(PORT, "--source", docs, "--audience", "a child")["markdown"]
    assert "from 50 to 20,000" in cli(PORT, "--source", docs, "--length", "5").err
    mock = model()
    ask(PORT, "--source", docs, "--length", "300", "--audience", "a child")
    assert "about 300 words" in mock.asked("write")[0].last and "The reader: a child" in mock.asked("write")[0].last
    ask(PORT, "--source", docs, "--length", "3000")
    assert "about 1500 words" in mock.asked("section")[0].last


def test_a_revision_keeps_rewrites_and_adds_sections(cli, ask, docs, model):
    model()
    first = ask("Describe Lantern: daemon port; audit logs; Team seats.", "--source", docs, "--depth", "deep")
    sections = [
        {"heading": "daemon port", "form": "keep"},
        {"heading": "audit logs"},
        {"heading": "Timeouts", "questions": ["request timeout"]},
    ]
    mock = model(outline=json.dumps({"sections": sections}))
    second = ask("Drop the seats, shorten the logs and add timeouts", "--revise", first["run_id"])
    assert second["markdown"].startswith("# Describe Lantern") and "Revised as asked: Drop" in second["markdown"]
    assert (
        all(fact in second["markdown"] for fact in ("7421", "90 days", "45 seconds"))
        and "Seats" not in second["markdown"]
    )
    assert len(mock.asked("section")) == 2 and "in the earlier report:\nLantern keeps" in mock.asked("section")[0].last
    assert all("Your section: Timeouts" in prompt.text for prompt in mock.asked("research"))
    assert cli("verify", second["report_path"]).code == 0


def test_a_revision_that_needs_no_research_does_none(ask, docs, model):
    model()
    first = ask(PORT, "--source", docs)
    mock = model(outline=json.dumps({"sections": [{"heading": PORT}]}))
    second = ask("Make it shorter", "--revise", first["run_id"])
    assert second["status"] == "complete" and "7421" in second["summary"] and not mock.asked("read")


def test_with_no_model_a_revision_extends(cli, ask, docs):
    first = ask(PORT, "--source", docs)
    second = ask("How long are audit logs kept?", "--revise", first["run_id"])
    assert "7421" in second["summary"] and "90 days" in second["summary"]
    assert cli("verify", second["report_path"]).code == 0
