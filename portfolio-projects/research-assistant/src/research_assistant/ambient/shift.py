"""One shift: period budget, look, compare, research, grade, inbox."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.evidence import digest
from evidencekit.core.forwarding import Retired
from evidencekit.core.locks import Lock, LockTakenError
from evidencekit.core.outcomes import Failure, cause_of
from evidencekit.core.text import clip, squeeze
from evidencekit.language.messages import translate
from evidencekit.language.scripts import language_of
from evidencekit.net.pages import NOT_MODIFIED
from research_assistant.ambient.deliver.briefing import brief_blocks, conclusions_after, word
from research_assistant.ambient.deliver.inbox import day_of
from research_assistant.ambient.detect.changes import compare, is_stand_in
from research_assistant.ambient.detect.items import problem_with, view_of
from research_assistant.ambient.detect.watcher import Watcher, with_earlier_results
from research_assistant.ambient.grade.rules import assess
from research_assistant.ambient.outcomes import Outcomes, with_baseline
from research_assistant.ambient.recorder import ShiftRecorder
from research_assistant.ambient.requests import Side, change_request, full_request
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.domain.run import SHIFT_RUN
from research_assistant.domain.watch import (
    Capture,
    Change,
    Conclusion,
    Grade,
    Rules,
    Shift,
    ShiftRecord,
    Watch,
    WatchSpec,
)
from research_assistant.report.formats.markdown import blocks_markdown
from research_assistant.store.watches import WatchRepository

log = logging.getLogger(__name__)

Researcher = Callable[[Request, str], Awaitable[Result]]  # given the same run id again, it resumes or repeats nothing
Grader = Callable[[str, list[Change], Grade], Awaitable[tuple[Grade, int]]]  # the grade, and its cost in tokens
_KEPT_CHANGES = 200
_EXAMINED_AT_ONCE = 4


@dataclass(frozen=True)
class _News:
    """What a shift found worth researching."""

    request: Request
    grade: Grade  # by rule
    changes: list[Change] = field(default_factory=list)  # none, at a first look
    conclusions: list[Conclusion] = field(default_factory=list)  # from before


@dataclass
class ShiftRunner:
    """Runs shifts, for the daemon and for `watch check` alike."""

    store: WatchRepository
    recorder: ShiftRecorder
    watcher: Watcher
    rules: Rules
    clock: Clock
    lock: Callable[[str], Lock]
    research: Researcher
    grade: Grader
    _examining: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_EXAMINED_AT_ONCE))

    def due(self, busy: set[str]) -> list[Watch]:
        """Return the watches that are due and not under way; none if schedules are off."""
        return self.store.due(stamp(self.clock()), busy) if self.rules.schedules else []

    def wallet_is_empty(self) -> bool:
        """Say whether today's shifts have spent the daily budget."""
        if not self.rules.period_budget:
            return False
        return self.store.tokens(*day_of(self.clock(), self.rules)) >= self.rules.daily_tokens

    async def rest(self) -> None:
        """Drop idle connections. The next shift opens new ones, and reads robots.txt afresh."""
        await self.watcher.close()

    async def run(self, watch: Watch, held: bool) -> Shift:
        """Run one shift. `held` is whether the wallet was empty as the sweep began."""
        ending = Outcomes(watch, self.clock(), self.rules, self.clock)
        if watch.paused:
            return ending.skipped("the watch is paused")
        try:
            if held:
                return await self._save(ending.over_budget())
            return await self._look(watch, ending)
        except Exception as error:  # a boundary: the baseline stays, so the change is found again
            log.info("the shift of %s failed", watch.spec.name, exc_info=True)
            return await self._save(ending.failed(Failure("error", cause_of(error))))

    async def _save(self, record: ShiftRecord) -> Shift:
        await self.recorder.save(record)
        return record.shift

    async def _look(self, watch: Watch, ending: Outcomes) -> Shift:
        capture = await self.watcher.look(watch, stamp(ending.now), conditional=self.rules.source_watch)
        if capture is NOT_MODIFIED:
            return await self._save(ending.quiet())
        if isinstance(capture, Failure):
            return await self._save(ending.failed(capture))
        if self.rules.source_watch and capture.digest == watch.digest:
            record = ending.quiet()
            record.after = replace(record.after, validators=capture.validators)
            return await self._save(record)
        try:
            holding = self.lock(f"watch-{watch.id}").holding()
        except LockTakenError:
            return ending.skipped("another process is running this shift")
        with holding:
            return await self._take_up(watch, capture, ending)

    async def _take_up(self, watch: Watch, capture: Capture, ending: Outcomes) -> Shift:
        only_snapshot = not watch.digest and not self.rules.first_look
        if only_snapshot and not await asyncio.to_thread(problem_with, capture, watch.spec):
            return await self._save(with_baseline(ending.first_snapshot(), capture, []))
        async with self._examining:
            # A sweep can find many changes at once, so each asks anew. Research that has started is never cut off.
            if await asyncio.to_thread(self.wallet_is_empty):
                return await self._save(ending.over_budget())
            return await self._save(await self._examine(watch, capture, ending))

    async def _examine(self, watch: Watch, capture: Capture, ending: Outcomes) -> ShiftRecord:
        spec = watch.spec
        earlier, conclusions = await asyncio.to_thread(self._baseline, watch)
        if earlier and spec.kind == "search":
            capture = replace(capture, body=with_earlier_results(capture, earlier))
        new = await self._read(watch, capture)
        if isinstance(new, Failure):
            return ending.failed(new)
        old = await asyncio.to_thread(_side, earlier, spec) if earlier else None
        if not isinstance(old, Side):
            request = await asyncio.to_thread(full_request, spec.topic, new)
            return await self._report(watch, new, _News(request, Grade("minor", word("first", spec.topic))), ending)

        found = await asyncio.to_thread(_differences, old, new, spec)
        if isinstance(found, Failure):
            return ending.failed(found)
        grade, changes = await asyncio.to_thread(assess, found, spec.topic, new.view.title, new.view.text)
        if not changes:
            return with_baseline(ending.quiet(grade.reason if found else "noise only"), new.capture, conclusions)
        if self.rules.incremental_run:
            request = change_request(spec.topic, changes, old, new, conclusions)
        else:
            request = await asyncio.to_thread(full_request, spec.topic, new)
        return await self._report(watch, new, _News(request, grade, changes, conclusions), ending)

    def _baseline(self, watch: Watch) -> tuple[Capture | None, list[Conclusion]]:
        """Return the last capture and its conclusions; none if this is to be a first look."""
        if not self.rules.source_watch:
            return None, []
        return self.store.baseline(watch) or (None, [])

    async def _read(self, watch: Watch, capture: Capture) -> Side | Failure:
        """Read a capture, turning to the browser if it is only a shell."""
        side = await asyncio.to_thread(_side, capture, watch.spec)
        is_shell = isinstance(side, Failure) and side.reason == "needs_browser"
        if not is_shell or capture.via != "http":
            return side
        rendered = await self.watcher.rendered(watch)
        return rendered if isinstance(rendered, Failure) else await asyncio.to_thread(_side, rendered, watch.spec)

    async def _report(self, watch: Watch, new: Side, news: _News, ending: Outcomes) -> ShiftRecord:
        topic = watch.spec.topic
        # The same change always gets the same id, so after a kill its research is resumed and not repeated.
        run_id = SHIFT_RUN + digest(f"{watch.id}:{watch.version}:{new.view.text}")[:14]
        result = await self.research(news.request, run_id)
        grade, grading_tokens = await self._final_grade(topic, news)
        blocks = brief_blocks(topic, news.changes, new.capture, result)
        shift = Shift(
            watch.spec.name,
            "researched",
            grade.level,
            grade.reason,
            tokens=grading_tokens + result.usage.tokens,
            run_id=result.run_id,
            brief=blocks_markdown(blocks),
            changes=news.changes[:_KEPT_CHANGES],
            blocks=blocks,
        )
        conclusions = conclusions_after(news.conclusions, result, news.changes, new)
        return with_baseline(ending.researched(shift), new.capture, conclusions)

    async def _final_grade(self, topic: str, news: _News) -> tuple[Grade, int]:
        if not news.changes:
            return news.grade, 0
        if not self.rules.proactivity:
            return Grade("minor", translate("grade.off", language_of(topic))), 0
        return await self.grade(topic, news.changes, news.grade)

    locks = Retired("ambient:lock_folder")


def _side(capture: Capture, spec: WatchSpec) -> Side | Failure:
    view = view_of(capture, spec)
    return view if isinstance(view, Failure) else Side(capture, view)


def _differences(old: Side, new: Side, spec: WatchSpec) -> list[Change] | Failure:
    """Return the changes, or a failure if what was fetched is not the source at all."""
    if old.view.items and not new.view.items:
        return Failure("empty", "it has suddenly no entries")
    changes = compare(old.view, new.view, spec.ignore)
    if new.capture.via != "file" and is_stand_in(old.view, new.view, changes, spec.topic):
        return Failure("replaced", f"an unrelated page is in its place: “{clip(squeeze(new.view.text), 200)}”")
    return changes
