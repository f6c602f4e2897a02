"""The one entry to watches, the inbox and the daemon. Using it is the opt-in to the ambient switches."""

import asyncio
from dataclasses import asdict
from datetime import datetime, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

from evidencekit.core.clock import stamp
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.language.markup import inert
from research_assistant.ambient.briefing import living_report
from research_assistant.ambient.inbox import ACTION, Inbox, day_of
from research_assistant.ambient.model import Log, Message, Rules, Shift, Watch
from research_assistant.ambient.outbox import Outbox, apprise_sender
from research_assistant.ambient.specs import checked_spec
from research_assistant.ambient.watch_store import WatchStore
from research_assistant.config import Settings
from research_assistant.intake import publish_target
from research_assistant.reliability.publisher import shown
from research_assistant.service import ResearchService

if TYPE_CHECKING:
    from research_assistant.ambient.daemon import AmbientDaemon
    from research_assistant.ambient.shift import Shifts

_SWITCHES = (
    "schedules",
    "source_watch",
    "incremental_run",
    "proactivity",
    "inbox",
    "period_budget",
    "adaptive_scan",
    "heartbeat",
)


def rules_from(settings: Settings) -> Rules:
    """Each switch is on unless the user has set it to false."""
    switches = {
        name: getattr(settings, f"enable_{name}") or f"enable_{name}" not in settings.model_fields_set
        for name in _SWITCHES
    }
    return Rules(
        settings.zone(),
        first_look=settings.report_first_look,
        quota=settings.daily_interrupt_quota,
        quiet_hours=settings.quiet_hours,
        daily_tokens=settings.daily_token_budget,
        max_backoff=settings.max_backoff,
        absence_seconds=settings.absence_seconds,
        keep_days=settings.keep_days,
        **switches,
    )


class AmbientService:
    def __init__(self, research: ResearchService) -> None:
        self.research, self.clock = research, research.clock
        self.rules = rules_from(research.settings)
        self.store = WatchStore(research.database)
        self._locks = research.settings.research_home / "locks"
        self._locks.mkdir(exist_ok=True)
        self._senders = {digest(url)[:16]: apprise_sender(url) for url in research.settings.notify_urls}
        self.inbox = Inbox(research.database, self.rules, tuple(self._senders))
        self.outbox = Outbox(self.inbox, {**self._senders, ACTION: self._act}, self.clock, self._locks / "outbox.lock")

    @cached_property
    def shifts(self) -> "Shifts":
        from research_assistant.ambient_wiring import shifts_for

        return shifts_for(self.research, self.store, self.inbox, self._locks)

    def daemon(self, log: Log = lambda line: None) -> "AmbientDaemon":
        from research_assistant.ambient.daemon import AmbientDaemon
        from research_assistant.ambient.housekeeping import Housekeeping

        chores = Housekeeping(self.store, self.inbox, self.rules)
        return AmbientDaemon(
            self.shifts, chores, self.outbox, self._locks / "daemon.lock", self._recover, self.collect_approvals, log
        )

    def add(self, readable: list[str] | None = None, **fields: Any) -> Watch:
        spec = checked_spec(fields, readable)
        spec.action = publish_target(spec.action, readable) or ""
        return self.store.add(spec, readable is None, stamp(self.clock()))

    def edit(self, name: str, readable: list[str] | None = None, /, **fields: Any) -> Watch:
        watch = self.store.get(name)
        same = all(fields.get(key, getattr(watch.spec, key)) == getattr(watch.spec, key) for key in ("target", "kind"))
        spec = checked_spec({**watch.spec.model_dump(), **fields, "name": name}, None if same else readable)
        if spec.action != watch.spec.action:
            spec.action = publish_target(spec.action, readable) or ""
        self.store.edit(watch, spec, watch.trusted if same else readable is None, stamp(self.clock()))
        return self.store.get(name)

    def describe(self, watch: Watch) -> dict[str, Any]:
        health = "paused" if watch.paused else "failing" if watch.failures else "ok" if watch.digest else "new"
        state = {name: getattr(watch, name) for name in ("paused", "due_at", "checked_at", "failures", "problem")}
        return {**watch.spec.model_dump(), "action": shown(watch.spec.action), "health": health, **state}

    async def check(self, name: str | None = None) -> list[Shift]:
        """Run shifts now, due or not, and deliver what they post."""
        watches = await asyncio.to_thread(lambda: [self.store.get(name)] if name else self.store.all())
        shifts = await asyncio.to_thread(lambda: self.shifts)
        held, slots = await asyncio.to_thread(shifts.wallet_is_empty), asyncio.Semaphore(100)

        async def run(watch: Watch) -> Shift:
            async with slots:
                return await shifts.run(watch, held)

        done = await asyncio.gather(*map(run, watches))
        await self.outbox.flush()
        return done

    async def close(self) -> None:
        if "shifts" in vars(self):
            await self.shifts.watcher.close()

    def living_report(self, name: str) -> str:
        topic = self.store.get(name).spec.topic
        watches = [watch for watch in self.store.all() if watch.spec.topic == topic]
        conclusions = [item for watch in watches if (baseline := self.store.baseline(watch)) for item in baseline[1]]
        return living_report(topic, conclusions, self.store.shifts([watch.id for watch in watches], 30, "researched"))

    def collect_approvals(self) -> None:
        """Runs know nothing of the inbox, so it is the inbox that looks at them."""
        for run in self.research.runs.recent(1000, statuses=("awaiting_approval",)):
            body = inert(f"{run.result.summary if run.result else ''} Publish to {shown(run.request.publish or '')}?")
            waiting = Message(
                "approval", run.request.question, body, "", f"approval:{run.run_id}", "waiting", run.run_id
            )
            self.inbox.send(waiting, self.clock())
        for message in self.inbox.messages("approval"):
            if message.state == "waiting" and (decision := self.research.runs.get(message.run_id).decision):
                self.inbox.settle(message, decision, self.clock())

    def messages(self, channel: str | None = None, unread: bool = False) -> list[dict[str, Any]]:
        self.collect_approvals()
        return [public(message) for message in self.inbox.messages(channel, unread)]

    async def decide(self, number: int, approve: bool) -> dict[str, Any]:
        message = await asyncio.to_thread(self.inbox.get, number)
        if message.channel == "approval":
            await self.research.decide(message.run_id, approve)
            await asyncio.to_thread(self.collect_approvals)
        else:
            await asyncio.to_thread(self.inbox.settle, message, "approved" if approve else "rejected", self.clock())
            await self.outbox.flush()
        return public(await asyncio.to_thread(self.inbox.get, number))

    async def send_test(self) -> list[Failure | None]:
        if not self._senders:
            raise UsageError("set NOTIFY_URLS first, for example to ntfy://TOPIC or mailto://USER:PASSWORD@HOST")
        message = Message("notify", "research-assistant test", "If you can read this, delivery works.")
        return list(await asyncio.gather(*(send(message) for send in self._senders.values())))

    def status(self) -> dict[str, Any]:
        from research_assistant.ambient.daemon import is_running

        beat, running, watches = self.store.mark("heartbeat"), is_running(self._locks / "daemon.lock"), self.store.all()
        fresh = (
            beat is not None
            and (self.clock() - datetime.fromisoformat(beat)).total_seconds() <= self.rules.absence_seconds
        )
        return {
            "healthy": running and fresh,
            "running": running,
            "heartbeat": beat,
            "watches": len(watches),
            "failing": [watch.spec.name for watch in watches if watch.failures],
            "undelivered": [
                {"item": row.item_id, "attempts": row.attempts, "problem": row.problem} for row in self.outbox.waiting()
            ],
        }

    def daily_usage(self, days: int = 14) -> list[dict[str, Any]]:
        usage = []
        for ago in reversed(range(days)):
            moment = self.clock().astimezone(self.rules.zone) - timedelta(days=ago)
            start, end = day_of(moment, self.rules)
            interruptions = len(self.inbox.messages("notify", since=start, until=end))
            usage.append(
                {
                    "day": f"{moment:%Y-%m-%d}",
                    "tokens": self.research.runs.tokens(start, end)
                    + sum(tokens for _, tokens in self.store.totals(start, end).values()),
                    "interruptions": interruptions,
                }
            )
        return usage

    async def _act(self, message: Message) -> Failure | None:
        try:
            outcome = await self.research.publish(message.run_id, message.action)
        except UsageError as error:
            return Failure("not_published", str(error))
        return Failure("not_published", outcome.detail) if outcome.status == "failed" else None

    async def _recover(self, own: bool) -> list[str]:
        runs = await asyncio.to_thread(self.research.runs.recent, 1000, "", ("queued", "running"))
        orphans = [run.run_id for run in runs if run.status == "orphaned" and bool(run.request.supplied) == own]
        outcomes = [await asyncio.gather(self.research.resume(run_id), return_exceptions=True) for run_id in orphans]
        return [
            run_id
            for run_id, (outcome,) in zip(orphans, outcomes, strict=True)
            if not isinstance(outcome, BaseException)
        ]


def public(message: Message) -> dict[str, Any]:
    shape = {**asdict(message), "action": shown(message.action)}
    del shape["key"]
    return shape
