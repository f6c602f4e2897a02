"""Lessons 02 to 04 as one function. It writes nothing, so it is always safe to run again."""

from dataclasses import dataclass
from enum import StrEnum

from ambient_lessons.l00.baseline import Item, render, research
from ambient_lessons.l02.watcher import Failed, Snapshot, Watch, look
from ambient_lessons.l03.incremental import Finding, update
from ambient_lessons.l04.proactivity import FIRST_LOOK, Grade, Level, grade
from coursekit.mock import Model

UNGRADED = Grade(Level.MAJOR, "without grading, everything interrupts")


class Outcome(StrEnum):
    RESEARCHED = "researched"
    NO_CHANGE = "no_change"
    SOURCE_FAILED = "source_failed"


@dataclass(frozen=True)
class Memory:
    snapshot: Snapshot
    conclusions: list[Item]


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    title: str = ""
    body: str = ""
    grade: Grade | None = None
    memory: Memory | None = None


@dataclass(frozen=True)
class Worker:
    model: Model
    incremental: bool = True  # lesson 08 turns these off to measure them
    grading: bool = True

    def shift(self, watch: Watch, memory: Memory | None) -> Result:
        seen = look(watch, memory.snapshot if memory else {})
        if isinstance(seen, Failed):
            return Result(Outcome.SOURCE_FAILED, f"Could not see: {seen.reason}")
        if not seen.changes:
            return Result(Outcome.NO_CHANGE)
        if memory and self.incremental:
            brief = update(self.model, watch.topic, memory.conclusions, seen.changes)
            findings = brief.findings
            conclusions = brief.conclusions
            title = "Correction" if any(finding.was for finding in findings) else "Update"
            body = brief.text(watch.url)
        else:
            findings = [Finding(change.section, change.new, change.old) for change in seen.changes]
            conclusions = research(self.model, watch.topic, seen.snapshot.values())
            title = "Full report" if memory else "First look"
            body = render(conclusions)
        if not self.grading:
            graded = UNGRADED
        elif memory:
            graded = grade(self.model, watch.topic, findings)
        else:
            graded = FIRST_LOOK
        return Result(Outcome.RESEARCHED, title, body, graded, Memory(seen.snapshot, conclusions))
