import json

import pytest

SALES = "Region,Units,Revenue\nNorth,10,1025\nSouth,5,50\nNorth,8,80\nTotal,23,1155\n"
NORTH = "What is the total revenue in the North?"


@pytest.fixture
def sales(docs):
    (docs / "sales.csv").write_text(SALES, "utf-8")
    return docs


@pytest.mark.parametrize(
    ("question", "result"),
    [(NORTH, "1105"), ("What is the difference between North and South in revenue?", "1055 = 1105")],
)
def test_a_report_computes_shows_its_query_cites_the_rows_and_verifies(cli, sales, question, result):
    report = cli(question, "--source", sales, "--json").json
    assert result in report["summary"] and "Units" not in report["summary"]
    assert "```sql\n-- Computed from sales.csv" in report["markdown"]
    assert {"row 2", "row 4"} <= {item["location"] for item in report["evidence"]}
    assert cli("verify", report["report_path"]).code == 0


def test_an_ambiguous_column_is_asked_about_in_the_summary(cli, sales):
    ran = cli("What is the total for the North?", "--source", sales, "--json")
    assert ran.code == 3 and "## Summary\n\nWhich column do you mean" in ran.json["markdown"]


@pytest.mark.parametrize("depth", ["standard", "deep"])
def test_a_model_writes_the_query_and_the_engine_gives_the_figure(cli, sales, model, depth):
    mock = model()
    query = """SELECT sum("Revenue") AS Takings FROM data WHERE "Region" = 'North'"""
    mock.rules = (lambda prompt: json.dumps({"sql": query}) if "SQLite SELECT" in prompt.system else None, *mock.rules)
    report = cli(NORTH, "--source", sales, "--depth", depth, "--no-memory", "--json").json
    assert report["summary"].startswith("Takings: 1105") and query in report["markdown"]
    assert cli("verify", report["report_path"]).code == 0
