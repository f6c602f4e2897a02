"""One shift: period budget, look, compare, research, grade, inbox."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, squeeze
from evidencekit.language.markup import inert
from evidencekit.net.pages import NOT_MODIFIED
from research_assistant.ambient import briefing
from research_assistant.ambient.changes import compare, is_stand_in
from research_assistant.ambient.grading import assess
from research_assistant.ambient.inbox import day_of
from research_assistant.ambient.items import problem_with, view_of
from research_assistant.ambient.model import Capture, Change, Grade, Message, Rules, Shift, Watch
from research_assistant.ambient.recorder import Recorder
from research_assistant.ambient.schedule import Schedule
from research_assistant.ambient.watch_store import Entry, WatchStore
from research_assistant.ambient.watcher import Watcher, with_earlier_results
from research_assistant.records import SHIFT_RUN, Request, Result

Researcher = Callable[[Request, str], Awaitable[Result]]  # given the same run id again, it resumes or repeats nothing
Grader = Callable[[str, list[Change], Grade], Awaitable[tuple[Grade, int]]]  # the grade, and its cost in tokens
_KEPT_CHANGES = 200


@dataclass
class Shifts:
    store: WatchStore
    recorder: Recorder
    watcher: Watcher
    rules: Rules
    clock: Clock
    locks: Path
    research: Researcher
    grade: Grader
    _thinking: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(4))

    def wallet_is_empty(self) -> bool:
        totals = self.store.totals(*day_of(self.clock(), self.rules)) if self.rules.period_budget else {}
        return sum(tokens for _, tokens in totals.values()) >= self.rules.daily_tokens

    async def run(self, watch: Watch, held: bool) -> Shift:
        """`held` is whether the wallet was empty as the sweep began. Research that has started is never cut off."""
        now = self.clock()
        if watch.paused:
            return Shift(watch.spec.name, "paused", reason="the watch is paused", at=stamp(now))
        try:
            return await self._save(self._held(watch, now)) if held else await self._look(watch, now)
        except Exception as error:  # a degradation boundary: the baseline stays, so the change is found again
            return await self._save(self._failed(watch, now, Failure("error", clip(repr(error), 200))))

    async def _save(self, entry: Entry) -> Shift:
        await self.recorder.save(entry)
        return entry.shift

    def _entry(self, watch: Watch, now: datetime, shift: Shift, quiet: int) -> Entry:
        schedule = Schedule(watch.spec.every, datetime.fromisoformat(watch.created_at), self.rules.zone)
        nth = min(2 ** min(quiet, 10), self.rules.max_backoff) if self.rules.adaptive_scan else 1
        shift.at, shift.missed = stamp(now), schedule.missed(datetime.fromisoformat(watch.due_at), now)
        due = stamp(schedule.next(max(now, self.clock()), nth))
        after = replace(watch, due_at=due, checked_at=shift.at, quiet=quiet, failures=0, problem="")
        entry = Entry(watch, after, shift)
        if watch.failures and shift.outcome in ("researched", "no_change"):
            note = f"It can be read again, after {watch.failures} failed check{'s' * (watch.failures > 1)}."
            entry.messages.append(Message("digest", f"{watch.spec.name}: recovered", note, watch.spec.name))
        return entry

    def _held(self, watch: Watch, now: datetime) -> Entry:
        start, end = day_of(now, self.rules)
        entry = self._entry(watch, now, Shift(watch.spec.name, "paused", reason="today's token budget is spent"), 0)
        entry.after = replace(watch, due_at=end)
        body = f"DAILY_TOKEN_BUDGET is {self.rules.daily_tokens:,}. Shifts start again at {end}."
        entry.messages.append(Message("alert", "Today's token budget is spent", body, key=f"budget:{start}"))
        return entry

    def _failed(self, watch: Watch, now: datetime, failure: Failure) -> Entry:
        name = watch.spec.name
        entry = self._entry(watch, now, Shift(name, "source_failed", reason=str(failure)), 0)
        due = max(entry.after.due_at, stamp(now + timedelta(seconds=failure.retry_after or 0)))
        entry.after = replace(entry.after, due_at=due, failures=watch.failures + 1, problem=str(failure))
        if not watch.failures:
            body = inert(f"Could not see {watch.spec.target} ({failure}). Whether it has changed is unknown.")
            entry.messages.append(Message("alert", f"{name}: could not see the source", body, name))
        return entry

    def _quiet(self, watch: Watch, now: datetime, reason: str = "") -> Entry:
        return self._entry(watch, now, Shift(watch.spec.name, "no_change", reason=reason), watch.quiet + 1)

    async def _look(self, watch: Watch, now: datetime) -> Shift:
        detect = self.rules.source_watch
        capture = await self.watcher.look(watch, stamp(now), conditional=detect)
        if isinstance(capture, Failure):
            return await self._save(
                self._quiet(watch, now) if capture is NOT_MODIFIED else self._failed(watch, now, capture)
            )
        if detect and _digest(capture) == watch.digest:
            entry = self._quiet(watch, now)
            entry.after = replace(entry.after, validators=capture.validators)
            return await self._save(entry)
        try:
            lock = FileLock(self.locks / f"watch-{watch.id}.lock", thread_local=False).acquire(timeout=0)
        except Timeout:
            return Shift(watch.spec.name, "paused", reason="another process is running this shift", at=stamp(now))
        with lock:
            if not watch.digest and not self.rules.first_look:
                problem = await asyncio.to_thread(problem_with, capture, watch.spec)
                if not problem:
                    first = self._entry(watch, now, Shift(watch.spec.name, "no_change", reason="first snapshot"), 0)
                    return await self._save(_advanced(first, capture, []))
            async with self._thinking:  # a sweep can find many changes at once, and each must ask the wallet anew
                spent = await asyncio.to_thread(self.wallet_is_empty)
                return await self._save(self._held(watch, now) if spent else await self._examine(watch, now, capture))

    async def _examine(self, watch: Watch, now: datetime, capture: Capture) -> Entry:
        spec = watch.spec
        baseline = await asyncio.to_thread(self.store.baseline, watch) if self.rules.source_watch else None
        if baseline and spec.kind == "search":
            capture = replace(capture, body=with_earlier_results(capture, baseline[0]))
        view = await asyncio.to_thread(view_of, capture, spec)
        if isinstance(view, Failure) and view.reason == "needs_browser" and capture.via == "http":
            rendered = await self.watcher.render(spec.target, self.watcher.policy_for(watch), False)
            capture, view = (
                (capture, rendered)
                if isinstance(rendered, Failure)
                else (rendered, await asyncio.to_thread(view_of, rendered, spec))
            )
        if isinstance(view, Failure):
            return self._failed(watch, now, view)
        new = briefing.Side(capture, view)
        earlier = await asyncio.to_thread(view_of, baseline[0], spec) if baseline else None
        if baseline is None or earlier is None or isinstance(earlier, Failure):
            request = await asyncio.to_thread(briefing.full_request, spec.topic, new)
            return await self._report(
                watch, now, new, request, Grade("minor", briefing.word("first", spec.topic)), [], []
            )
        if earlier.items and not view.items:
            return self._failed(watch, now, Failure("empty", "it has suddenly no entries"))
        found = await asyncio.to_thread(compare, earlier, view, spec.ignore)
        if capture.via != "file" and is_stand_in(earlier, view, found, spec.topic):
            shown = f"an unrelated page is in its place: “{clip(squeeze(view.text), 200)}”"
            return self._failed(watch, now, Failure("replaced", shown))
        grade, changes = await asyncio.to_thread(assess, found, spec.topic, view.title, view.text)
        if not changes:
            return _advanced(self._quiet(watch, now, grade.reason if found else "noise only"), capture, baseline[1])
        if self.rules.incremental_run:
            request = briefing.change_request(
                spec.topic, changes, briefing.Side(baseline[0], earlier), new, baseline[1]
            )
        else:
            request = await asyncio.to_thread(briefing.full_request, spec.topic, new)
        return await self._report(watch, now, new, request, grade, changes, baseline[1])

    async def _report(
        self,
        watch: Watch,
        now: datetime,
        new: briefing.Side,
        request: Request,
        grade: Grade,
        changes: list[Change],
        conclusions: list[briefing.Conclusion],
    ) -> Entry:
        spec, tokens = watch.spec, 0
        result = await self.research(request, SHIFT_RUN + digest(f"{watch.id}:{watch.version}:{new.view.text}")[:14])
        if changes and self.rules.proactivity:
            grade, tokens = await self.grade(spec.topic, changes, grade)
        elif changes:
            grade = Grade("minor", "grading is off")
        tokens += result.usage.prompt_tokens + result.usage.completion_tokens
        text = briefing.brief(spec.topic, changes, new.capture, result)
        shift = Shift(
            spec.name,
            "researched",
            grade.level,
            grade.reason,
            tokens=tokens,
            run_id=result.run_id,
            brief=text,
            changes=changes[:_KEPT_CHANGES],
        )
        entry = self._entry(watch, now, shift, 0)
        major = grade.level == "major"
        headline = grade.reason if major or not changes else changes[0].now or changes[0].was
        title = f"{spec.name}: {clip(headline, 140)}"
        if grade.level != "none":
            acts = spec.action if major and spec.agency == "act" else ""
            entry.messages.append(
                Message("notify" if major else "digest", title, text, spec.name, run_id=result.run_id, action=acts)
            )
        if major and spec.agency == "propose":
            proposal = Message(
                "proposal",
                f"{spec.name}: publish this brief?",
                text,
                spec.name,
                None,
                "waiting",
                result.run_id,
                spec.action,
            )
            entry.messages.append(proposal)
        return _advanced(entry, new.capture, briefing.conclusions_after(conclusions, result, changes, new))


def _digest(capture: Capture) -> str:
    return hashlib.sha256(capture.body).hexdigest()


def _advanced(entry: Entry, capture: Capture, conclusions: list[briefing.Conclusion]) -> Entry:
    """Validators move only with content that was processed; otherwise a 304 would hide a change for good."""
    entry.after = replace(
        entry.after, version=entry.before.version + 1, digest=_digest(capture), validators=capture.validators
    )
    entry.capture, entry.conclusions = capture, conclusions
    return entry
