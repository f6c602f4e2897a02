from pathlib import Path

import pytest

from .support import notes


def test_watches_survive_opml_and_can_be_paused_edited_and_removed(cli, ask, watched):
    watched(notes(), "--every", "0 9 * * 1-5", "--ignore", '<a & "b">')
    before = ask("watch", "list")[0]
    cli("watch", "export", "w.opml")
    ask("watch", "remove", "w")
    Path("w.opml").write_bytes(Path("w.opml").read_text("utf-8").encode("utf-16"))
    assert [ask("watch", "import", "w.opml")["added"] for _ in range(2)] == [["w"], []]
    assert all(ask("watch", "list")[0][key] == before[key] for key in ("target", "topic", "every", "ignore"))
    assert ask("watch", "edit", "w", "--every", "1h")["every"] == "1h"
    ask("watch", "pause", "w")
    assert ask("watch", "check")[0]["outcome"] == "paused"


@pytest.mark.parametrize(
    "option",
    [
        ("--every", "often"),
        ("--every", "0 0 31 2 *"),
        ("--every", "0s"),
        ("--selector", "p["),
        ("--ignore", "("),
        ("--ignore", "(a+)+"),
        ("--agency", "act"),
    ],
)
def test_a_bad_watch_is_refused_when_it_is_added(cli, ask, docs, option):
    assert cli("watch", "add", docs / "handbook.md", "--name", "w", "--topic", "t", *option).code == 2
    assert ask("watch", "list") == []
