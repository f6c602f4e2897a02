import os
import shutil
import signal
from datetime import datetime

import pytest

from ambient_lessons.l00.story import DAY, HOUR, REVERSAL, UPDATE, StoryClock, at, stamp
from ambient_lessons.l09 import solution
from ambient_lessons.l09.mock import analyst
from ambient_lessons.l09.resident import opened
from ambient_lessons.l09.week import END, SWITCHES, Ending, live, switches
from coursekit.lesson import pages_of
from research_assistant.config import Settings
from research_assistant.domain.watch import Shift


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    pages = shutil.copytree(pages_of("ambient/00"), tmp_path_factory.mktemp("story") / "pages")
    (pages / "day4.html").write_bytes((pages / "day4.html").read_bytes().replace(b"30 June 2027", b"31 May 2027"))
    endings = {
        "v4": Ending(),
        "edited": Ending(pages=pages),
        "calm": Ending(days=(1, 2, 3, 3, 3)),
        "off": Ending(off=["heartbeat", "proactivity"]),
    }
    return dict(zip(endings, live(analyst(), *endings.values()), strict=True))


def when(record):
    return stamp(datetime.fromisoformat(record.at))


def channels(week):
    return [message.channel for message in week.news]


def test_four_shifts_can_be_audited(weeks):
    week = weeks["v4"]
    assert [(when(s), s.outcome, s.level, s.missed, s.tokens > 0) for s in week.shifts] == [
        ("day 1 09:00", "researched", "minor", 0, True),
        ("day 2 09:00", "no_change", "none", 0, False),
        ("day 4 09:00", "researched", "major", 0, True),
        ("day 5 09:00", "source_failed", "none", 0, False),
    ]
    assert week.visits == [(at(1), 200), (at(2), 200), (at(4), 200), (at(5), 503)]


def test_the_inbox_ends_with_one_notification_one_digest_item_and_two_alerts(weeks):
    week = weeks["v4"]
    assert [(when(message), message.channel) for message in week.news] == [
        ("day 1 09:00", "digest"),
        ("day 4 08:00", "alert"),
        ("day 4 09:00", "notify"),
        ("day 5 09:00", "alert"),
    ]
    first, absence, correction, outage = (message.body for message in week.news)
    promise = "Quillstore 3 will be supported until 31 December 2028."
    assert promise in first and f"Was: {promise}" in correction
    assert REVERSAL.words in correction and UPDATE.words in correction
    assert "9.0 hours" in absence and "http_503" in outage
    current = week.report.partition("## History")[0]
    assert REVERSAL.words in current and promise not in current
    assert ["Shifts: none" in report.body for report in week.daily_reports] == [False, False, True, False]


def test_the_process_was_alive_all_of_day_3_and_then_really_killed(weeks):
    week = weeks["v4"]
    assert week.exit_code == (1 if os.name == "nt" else -signal.SIGKILL)
    assert [(c.running, c.healthy) for c in week.checks] == [(True, True), (True, True), (False, False), (True, True)]
    assert datetime.fromisoformat(week.checks[2].heartbeat) == at(3, 23)


def test_other_pages_give_another_week(weeks):
    assert "support now ends on 31 May 2027" in weeks["edited"].news[2].body
    assert not any(REVERSAL.words in message.body for message in weeks["edited"].inbox)
    assert channels(weeks["calm"]) == ["digest", "alert", "digest"]


def test_without_heartbeat_and_grading_the_absence_and_the_interruption_are_gone(weeks):
    assert channels(weeks["off"]) == ["digest", "digest", "alert"]


def test_all_eight_switches_are_on_and_the_learners_settings_are_never_read(monkeypatch, tmp_path):
    own = {"NOTIFY_URLS": "json://127.0.0.1/", "QUIET_HOURS": "08:00-10:00", "LLM_MODEL": "mine", "MAX_BACKOFF": "1"}
    for name, value in own.items():
        monkeypatch.setenv(name, value)
    with opened({"research_home": tmp_path / "lesson", **switches()}, StoryClock()) as ambient:
        settings, rules = ambient.research.settings, ambient.rules
    assert (settings.notify_urls, settings.llm_model, rules.quiet_hours, rules.max_backoff) == ([], None, None, 4)
    assert switches().keys() == {name for name in Settings.model_fields if "enable_" in name} - {"enable_browser"}
    assert [getattr(rules, name) for name in SWITCHES] == [True] * 8
    assert not (tmp_path / "home").exists()


def check_exercise(module):
    def spots(now, *shifts):
        records = [Shift("w", outcome, at=at(day).isoformat()) for day, outcome in shifts]
        return module.blind_spots(records, now, DAY)

    assert spots(at(9)) == [], "with no shifts there are no stretches"
    assert spots(at(2), (1, "researched"), (2, "no_change")) == [], "exactly `longest` is not too long"
    assert spots(at(3), (1, "researched"), (3, "no_change")) == [(at(1), at(3))], "compare each look with the next"
    assert spots(at(4), (1, "no_change")) == [(at(1), at(4))], "the last stretch is still open: it ends at `now`"
    for outcome in ("source_failed", "paused"):
        found = spots(at(3), (1, "researched"), (2, outcome), (3, "no_change"))
        assert found == [(at(1), at(3))], f"a shift that is {outcome} saw nothing, so it ends no stretch"
    assert spots(at(3), (1, "source_failed")) == [(at(1), at(3))], "a source never seen is unseen from the first shift"
    found = spots(at(6), (6, "no_change"), (3, "researched"), (1, "researched"))
    assert found == [(at(1), at(3)), (at(3), at(6))], "the store gives the newest shift first: sort them"


def test_the_solution_passes_the_check_and_finds_the_weeks_two_blind_spots(weeks):
    check_exercise(solution)
    assert solution.blind_spots(weeks["v4"].shifts, END, DAY + HOUR) == [(at(2), at(4)), (at(4), END)]
