from datetime import UTC, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

from ambient_lessons.l00.story import TOPIC, at
from ambient_lessons.l03.incremental import Finding
from ambient_lessons.l04 import solution
from ambient_lessons.l04.mock import colleague
from ambient_lessons.l04.proactivity import Channel, Level, Quota, grade
from coursekit.checking import case, cases, step
from coursekit.mock import MockModel

BEIJING = timezone(timedelta(hours=8))
REVERSED = Finding("Policy", "Quillstore 3 is no longer supported.", "Quillstore 3 is supported.")


@pytest.mark.parametrize(
    ("finding", "channel"),
    [
        (REVERSED, Channel.NOTIFY),
        (Finding("Policy", "", "Quillstore 3 is supported."), Channel.NOTIFY),
        (Finding("News", "Quillstore 3.8.2 adds a progress bar."), Channel.DIGEST),
        (Finding("News", "Quillstore 2 is no longer supported."), None),
    ],
)
def test_only_major_news_interrupts(finding, channel):
    assert Quota().route(grade(colleague(), TOPIC, [finding]).level, at(1), []) is channel


def test_the_same_news_is_graded_against_the_topic():
    news = [Finding("News", "Quillstore 2 is no longer supported.")]
    assert grade(colleague(), "Is Quillstore 2 safe?", news).level is Level.MAJOR


@pytest.mark.parametrize("reply", [None, "", "major", '{"level": "urgent"}', '{"level": ["major"]}'])
def test_a_failing_grader_keeps_the_item_and_says_so(reply):
    graded = grade(MockModel(lambda prompt: reply), TOPIC, [REVERSED])
    assert graded.level is Level.MINOR and graded.reason.startswith("ungraded")


def test_a_correction_is_never_dropped():
    assert grade(MockModel(lambda prompt: '{"level": "None"}'), TOPIC, [REVERSED]).level is Level.MINOR


def test_over_the_quota_news_waits_until_the_users_midnight():
    quota, notified = Quota(2, BEIJING), [at(1, 3), at(1, 4)]
    assert quota.route(Level.MAJOR, at(1, 5), notified[:1]) is Channel.NOTIFY
    assert quota.route(Level.MAJOR, at(1, 15, 59), notified) is Channel.DIGEST
    assert quota.route(Level.MAJOR, at(1, 16), notified) is Channel.NOTIFY


MINUTES_A_DAY = 24 * 60
ZONES = [ZoneInfo(name) for name in ("Asia/Shanghai", "Asia/Kolkata", "America/New_York")]


def on_the_clock(minute):
    return time(*divmod(minute % MINUTES_A_DAY, 60))


def expect_hush(module, dice, start, end, minute, answer, channel=Channel.NOTIFY, zone=UTC):
    """`start`, `end` and `minute` are minutes after the user's midnight, and may run into the next day."""
    day = at(dice.randint(1, 200)).date()
    now = datetime.combine(day, on_the_clock(minute), zone)
    if zone is not UTC:
        now = now.astimezone(dice.choice([UTC, *ZONES]))
    start, end = on_the_clock(start), on_the_clock(end)
    with case(f"channel = {channel}, now = {now}, start = {start}, end = {end}, zone = {zone}", answer) as compare:
        compare(module.hush(channel, now, start, end, zone))


def expect_both_sides(module, dice, start, end, **others):
    """One moment inside the quiet hours, and one between their end and their next start."""
    expect_hush(module, dice, start, end, dice.randrange(start, end), Channel.DIGEST, **others)
    expect_hush(module, dice, start, end, dice.randrange(end, start + MINUTES_A_DAY), Channel.NOTIFY, **others)


def an_afternoon(dice):
    start = dice.randrange(12 * 60, 15 * 60)
    return start, start + dice.randint(5, 180)


def a_night(dice):
    start = dice.randrange(20 * 60, 24 * 60)
    return start, start + dice.randint(4 * 60, 10 * 60)


def check_exercise(module):
    """Each case chooses the quiet hours, and then a moment that is known to be inside or outside them."""
    with step("Return Channel.DIGEST if the time of day is between `start` and `end`, and otherwise the channel."):
        for dice in cases(20):
            expect_both_sides(module, dice, *an_afternoon(dice))

    with step("If `end` is earlier than `start`, quiet hours cross midnight: from `start` on, and also before `end`."):
        for dice in cases(30):
            expect_both_sides(module, dice, *a_night(dice))

    with step("Compare whole times, minutes included. `start` itself is quiet, and `end` is not."):
        for dice in cases(20):
            start, end = dice.choice([an_afternoon, a_night])(dice)
            expect_hush(module, dice, start, end, start - 1, Channel.NOTIFY)
            expect_hush(module, dice, start, end, start, Channel.DIGEST)
            expect_hush(module, dice, start, end, end - 1, Channel.DIGEST)
            expect_hush(module, dice, start, end, end, Channel.NOTIFY)

    with step("Convert `now` to `zone` before you take its time of day."):
        for dice in cases(40):
            start, end = an_afternoon(dice)
            expect_hush(module, dice, start, end, start, Channel.DIGEST, zone=dice.choice(ZONES))
            expect_hush(module, dice, start, end, end, Channel.NOTIFY, zone=dice.choice(ZONES))
            expect_both_sides(module, dice, *a_night(dice), zone=ZONES[0])

    with step("Equal `start` and `end` mean no quiet hours. Do not treat that as crossing midnight."):
        for dice in cases(10):
            start = dice.randrange(MINUTES_A_DAY)
            expect_hush(module, dice, start, start, start + dice.choice([-90, 0, 90]), Channel.NOTIFY)

    with step("Only Channel.NOTIFY is moved. Return any other channel, and None, as it came."):
        for dice in cases(5):
            start, end = a_night(dice)
            for channel in (None, Channel.DIGEST, Channel.ALERT, Channel.APPROVAL, Channel.PROPOSAL):
                expect_hush(module, dice, start, end, dice.randrange(start, end), channel, channel)
                expect_hush(module, dice, start, end, end, channel, channel)


def test_the_solution_passes_the_check():
    check_exercise(solution)
