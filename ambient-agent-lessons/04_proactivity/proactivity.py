"""Whether a finding is worth an interruption. The model judges what matters; code decides who is disturbed."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from enum import StrEnum

from ambient_lessons.l00.baseline import ask
from ambient_lessons.l03.incremental import Finding, json_in
from coursekit.mock import Model, ModelError

GRADE = (
    "You grade news for someone who follows a topic. major: a reversal, a withdrawal, a moved deadline, "
    "a security fix or a breaking change. minor: on the topic, but it can wait, or you are unsure. "
    'none: not about the topic. Reply with JSON only: {"reason": "...", "level": "major|minor|none"}'
)


class Level(StrEnum):
    MAJOR = "major"
    MINOR = "minor"
    NONE = "none"


class Channel(StrEnum):
    NOTIFY = "notify"  # interrupts now
    DIGEST = "digest"  # waits to be read
    ALERT = "alert"  # this and the next two are for lesson 05
    APPROVAL = "approval"
    PROPOSAL = "proposal"


@dataclass(frozen=True)
class Grade:
    level: Level
    reason: str


FIRST_LOOK = Grade(Level.MINOR, "a first look")  # all of it is new to the agent, yet nothing has just happened


def as_news(finding: Finding) -> str:
    """Write a finding as the grader will read it."""
    if finding.was:
        return f"Was: {finding.was}\nNow: {finding.now or '(withdrawn)'}"
    return f"New: {finding.now}"


def grade(model: Model, topic: str, findings: list[Finding]) -> Grade:
    """Ask the model how much the findings matter. If it fails, they are minor: kept, without interrupting."""
    news = "\n".join(as_news(finding) for finding in findings)
    try:
        answer = json_in(ask(model, GRADE, f"Topic: {topic}\n\n{news}"))
        named = str(answer.get("level", ""))
        level = Level(named.strip().lower())
    except ModelError as error:
        return Grade(Level.MINOR, f"ungraded: {error}")
    except ValueError:
        return Grade(Level.MINOR, "ungraded: the reply named no level")
    is_correction = any(finding.was for finding in findings)
    if level is Level.NONE and is_correction:
        return Grade(Level.MINOR, "it corrects something that you were told")
    return Grade(level, str(answer.get("reason") or "no reason was given"))


@dataclass(frozen=True)
class Quota:
    """A daily limit on notifications. It counts those already sent: a counter would be reset by a restart."""

    a_day: int = 2
    zone: tzinfo = UTC  # the user's, so that the day turns at their midnight

    def day(self, moment: datetime) -> date:
        return moment.astimezone(self.zone).date()

    def route(self, level: Level, now: datetime, notified: Iterable[datetime]) -> Channel | None:
        """Choose the channel, or None for no message. `notified` holds the times of earlier notifications."""
        if level is Level.NONE:
            return None
        sent_today = [moment for moment in notified if self.day(moment) == self.day(now)]
        if level is Level.MAJOR and len(sent_today) < self.a_day:
            return Channel.NOTIFY
        return Channel.DIGEST
