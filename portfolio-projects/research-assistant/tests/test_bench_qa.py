"""`run.py bench qa`, on files laid out as SimpleQA's and FRAMES's are."""

import json
import sys

import pytest

from coursekit import cli as course
from coursekit.pages import page

ROWS = [
    ("Which port does the Lantern daemon listen on?", "7421"),
    ("How long are audit logs kept?", "一年"),
    ("Who painted zebras?", "Nobody"),
]
FILES = {
    "simple.csv": "metadata,problem,answer\n" + "".join(f"\"{{'topic': 'x', 'urls': []}}\",{q},{a}\n" for q, a in ROWS),
    "frames.tsv": "\tPrompt\tAnswer\twiki_links\n" + "".join(f"{n}\t{q}\t{a}\t[]\n" for n, (q, a) in enumerate(ROWS)),
    "semicolons.csv": "My questions\nquestion;answer\n" + "".join(f"{q};{a}\n" for q, a in ROWS),
    "lines.jsonl": "".join(json.dumps({"question": q, "answer": a}) + "\n" for q, a in ROWS),
}


@pytest.fixture
def bench(monkeypatch, capsys, tmp_path):
    def run(name, text, *options):
        (tmp_path / name).write_text(text, "utf-16")
        monkeypatch.setattr(sys, "argv", ["run.py", "bench", "qa", "--data", name, *map(str, options)])
        return course.main(), " ".join("".join(capsys.readouterr()).split())

    return run


@pytest.mark.parametrize("name", FILES)
def test_with_no_model_answers_are_compared_as_text(bench, docs, name):
    code, shown = bench(name, FILES[name], "--source", docs)
    assert code == 0 and "stand in the summary) 1 of 3 (33%)" in shown and "those answered 1 of 2" in shown


def test_the_users_model_answers_and_grades_and_its_cost_is_counted(bench, docs, model, setenv, ask):
    setenv(MODEL_PRICES="strong=1000/1000,fast=1000/1000")
    mock = model(
        write="The Lantern daemon listens on port 7421 [1]. It has 99 ports [1].", grade='{"grade": "correct"}'
    )
    _, shown = bench("simple.csv", FILES["simple.csv"], "--source", docs, "--limit", 1)
    answering = mock.usage.tokens - mock.asked("grade")[0].tokens
    assert "(graded by openai:strong) 1 of 1" in shown and "count against 1 of 2" in shown
    assert float(shown.partition("Cost of a question ")[2].split()[0]) == pytest.approx(answering / 1000, abs=0.02)
    assert ask("runs") == []


def test_the_files_own_links_can_be_the_sources(bench, serve):
    site = serve({"/Lantern_(daemon)": page("Lantern", "The Lantern daemon listens on port 7421.")})
    text = f"Prompt\tAnswer\twiki_links\n{ROWS[0][0]}\t7421\t['{site.url}/Lantern_(daemon)']\n"
    assert "1 of 1 (100%)" in bench("frames.tsv", text, "--links")[1]


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("a.csv", "x,y\nq,r\n", [], "entry 1 needs"),
        ("a.jsonl", "{", [], "one object a line"),
        ("a.csv", "", ["--save"], "not recorded"),
    ],
)
def test_a_wrong_file_or_call_is_named(bench, name, text, options, cause):
    code, shown = bench(name, text, *options)
    assert code == 2 and cause in shown
