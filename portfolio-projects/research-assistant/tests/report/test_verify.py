from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("each_ranking")


TIMEOUT = "After how many seconds does a Lantern request time out?"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("> A Lantern request times out after 45", "> A Lantern request times out after 46"),
        ("45 seconds. [1]", "99 seconds. [1]"),
        ("seconds. [1]", "seconds. [9]"),
        ("handbook.md>", "other.md>"),
    ],
)
def test_verify_notices_an_edited_report(cli, ask, docs, before, after):
    report = Path(ask(TIMEOUT, "--source", docs)["report_path"])
    text = report.read_text("utf-8")
    report.write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert cli("verify", report).code == 0
    report.write_text(text.replace(before, after), "utf-8")
    assert cli("verify", report).code == 1


def test_verify_live_notices_a_changed_source(cli, ask, docs):
    report = ask(TIMEOUT, "--source", docs)["report_path"]
    assert cli("verify", report, "--live").code == 0
    (docs / "handbook.md").write_text("A Lantern request times out after 60 seconds.")
    assert (cli("verify", report).code, cli("verify", report, "--live").code) == (0, 1)
