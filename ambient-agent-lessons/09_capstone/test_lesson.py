import os
import shutil
import signal
from datetime import datetime, timedelta

import pytest

from ambient_lessons.l00.story import DAY, HOUR, REVERSAL, UPDATE, StoryClock, at, stamp
from ambient_lessons.l09 import solution
from ambient_lessons.l09.mock import analyst
from ambient_lessons.l09.resident import opened
from ambient_lessons.l09.week import END, SWITCHES, Ending, live, switches
from coursekit.checking import case, cases, step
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


MINUTE = timedelta(minutes=1)
SAW, DID_NOT_SEE = ["researched", "no_change"], ["source_failed", "paused"]


def random_looks(dice):
    """Successful shifts as (time, outcome), the longest gap allowed, and the gaps that were made longer than it."""
    longest = dice.randint(2, 30) * HOUR
    rows, spots = [(at(dice.randint(1, 3), dice.randrange(24)), dice.choice(SAW))], []
    for _ in range(dice.randint(1, 3)):
        start = rows[-1][0]
        if dice.choice([True, False]):
            end = start + longest + dice.choice([MINUTE, 5 * HOUR, DAY])
            spots.append((start, end))
        else:
            end = start + longest - dice.choice([0, 1, 60]) * MINUTE
        rows.append((end, dice.choice(SAW)))
    return rows, longest, spots


def readable(value):
    """The same value, with the story's stamps for its datetimes."""
    if isinstance(value, list | tuple):
        parts = [readable(part) for part in value]
        return parts if isinstance(value, list) else tuple(parts)
    return stamp(value) if isinstance(value, datetime) else value


def expect_spots(module, rows, now, longest, spots):
    shifts = [Shift("support", outcome, at=moment.isoformat()) for moment, outcome in rows]
    lines = [f"now={stamp(now)}, longest={longest // HOUR} hours"]
    lines += [f"shift: {stamp(moment)} {outcome}" for moment, outcome in rows]
    with case("\n".join(lines), readable(spots)) as compare:
        came = module.blind_spots(shifts, now, longest)
        compare(readable(came), accepted=came == spots)


def check_exercise(module):
    """Each case is laid out gap by gap, so its answer is known before it is run."""
    with step("Parse each `shift.at`, take the times in pairs, and keep the pairs more than `longest` apart."):
        for dice in cases(30):
            rows, longest, spots = random_looks(dice)
            expect_spots(module, rows, rows[-1][0], longest, spots)

    with step("The last stretch is still open, so add `now` to the times. With no shifts, return an empty list."):
        for dice in cases(20):
            rows, longest, spots = random_looks(dice)
            now, _ = rows.pop()
            expect_spots(module, rows, now, longest, spots)
        expect_spots(module, [], at(9), DAY, [])

    with step('A "source_failed" or "paused" shift saw nothing. Leave it out of the times, unless it is the earliest.'):
        for dice in cases(40):
            rows, longest, spots = random_looks(dice)
            now = rows[-1][0]
            for position in dice.sample([0, -1], dice.randint(0, 2)):
                rows[position] = (rows[position][0], dice.choice(DID_NOT_SEE))
            rows.append((dice.choice(rows[:-1])[0] + 30 * MINUTE, dice.choice(DID_NOT_SEE)))
            expect_spots(module, sorted(rows), now, longest, spots)

    with step("The shifts may come in any order. Sort by time before you pick the earliest or form pairs."):
        for dice in cases(30):
            rows, longest, spots = random_looks(dice)
            now = rows[-1][0]
            rows[0] = (rows[0][0], dice.choice(SAW + DID_NOT_SEE))
            dice.shuffle(rows)
            expect_spots(module, rows, now, longest, spots)


def test_the_solution_passes_the_check_and_finds_the_weeks_two_blind_spots(weeks):
    check_exercise(solution)
    assert solution.blind_spots(weeks["v4"].shifts, END, DAY + HOUR) == [(at(2), at(4)), (at(4), END)]
