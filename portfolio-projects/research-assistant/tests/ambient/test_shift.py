import pytest

from coursekit.pages import Reply, page

from .support import channels, notes


def test_a_moved_deadline_notifies_with_a_cited_correction(cli, ask, watched, tmp_path):
    becomes = watched(notes())
    assert becomes(notes())["outcome"] == "no_change" and "if-none-match" in becomes.site.log[-1].headers
    shift = becomes(notes(end="2026-12-31"))
    assert (shift["level"], channels(ask)) == ("major", ["digest", "notify"])
    body = ask("inbox")[1]["body"]
    assert (
        "Was: Support for Lantern 2 ends on 2027-06-30." in body and "2026-12-31" in body and becomes.site.url in body
    )
    current = ask("watch", "report", "w")["markdown"].partition("## History")[0]
    assert "2026-12-31" in current and "2027-06-30" not in current
    (tmp_path / "brief.md").write_text(ask("show", shift["run_id"])["result"]["markdown"], "utf-8")
    assert cli("verify", "brief.md").code == 0


@pytest.mark.parametrize(
    "failure",
    [Reply(""), page("Wait", "Please verify that you are human."), Reply("x", 500)],
    ids=["empty", "bot", "500"],
)
def test_an_outage_is_one_alert_one_recovery_and_no_change(ask, watched, failure):
    becomes = watched(notes())
    assert {becomes(failure)["outcome"] for _ in range(8)} == {"source_failed"}
    assert ask("watch", "list")[0]["health"] == "failing"
    assert becomes(notes())["outcome"] == "no_change"
    assert channels(ask) == ["digest", "alert", "digest"]


def test_validators_are_stored_only_with_processed_content(watched, monkeypatch):
    becomes = watched(notes())
    with monkeypatch.context() as broken:
        broken.setattr("research_assistant.ambient.shift.compare", lambda *_: 1 / 0)
        assert becomes(notes(price="$30"))["outcome"] == "source_failed"
    assert becomes(notes(price="$30"))["outcome"] == "researched"


def test_the_wallet_holds_the_next_shift_and_says_so_once(ask, watched, model, setenv):
    setenv(DAILY_TOKEN_BUDGET=10)
    model()
    becomes = watched(notes())
    assert [becomes(notes(price="$30"))["outcome"] for _ in range(2)] == ["paused"] * 2
    assert channels(ask) == ["digest", "alert"]
    setenv(DAILY_TOKEN_BUDGET=10**6)
    assert becomes(notes(price="$30"))["outcome"] == "researched"
