"""The heartbeat, the absence alert, and the daily report."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from evidencekit.core.clock import stamp
from evidencekit.language.markup import inert
from research_assistant.ambient.inbox import Inbox, day_of
from research_assistant.ambient.model import Message, Rules
from research_assistant.ambient.watch_store import WatchStore
from research_assistant.store.pruning import prune_snapshots


@dataclass
class Housekeeping:
    store: WatchStore
    inbox: Inbox
    rules: Rules

    def check_absence(self, now: datetime) -> None:
        last = self.store.mark("heartbeat")
        if (
            self.rules.heartbeat
            and last
            and (gap := now - datetime.fromisoformat(last)).total_seconds() > self.rules.absence_seconds
        ):
            body = f"Nothing was watched from {last} to {stamp(now)} ({gap.total_seconds() / 3600:.1f} hours). Any shift that fell due is caught up now."
            self.inbox.send(Message("alert", "The daemon was away", body, key=f"absence:{last}"), now)

    def beat(self, now: datetime) -> None:
        """The first beat of a day also closes the day of the beat before."""
        self.check_absence(now)  # a machine that slept was away too, though the process never stopped
        last = self.store.mark("heartbeat")
        if last and last < day_of(now, self.rules)[0]:
            if self.rules.heartbeat:
                self._report(datetime.fromisoformat(last), now)
            self.store.prune(stamp(now - timedelta(days=self.rules.keep_days)))
            prune_snapshots(self.store.database)
        self.store.set_mark("heartbeat", stamp(now))

    def _report(self, day: datetime, now: datetime) -> None:
        start, end = day_of(day, self.rules)
        totals, messages = self.store.totals(start, end), self.inbox.messages(since=start, until=end)
        lines = [
            f"Interruptions: {sum(message.channel == 'notify' for message in messages)} of {self.rules.quota}",
            f"Alerts: {sum(message.channel == 'alert' for message in messages)}",
            f"Tokens: {sum(tokens for _, tokens in totals.values()):,} of {self.rules.daily_tokens:,}",
            "Shifts: " + (", ".join(f"{count} {outcome}" for outcome, (count, _) in sorted(totals.items())) or "none"),
            *[f"Digest: {inert(m.title)}" for m in messages if m.channel == "digest" and m.watch][:50],
        ]
        title = f"Daily report {day.astimezone(self.rules.zone):%Y-%m-%d}"
        self.inbox.send(
            Message("digest", title, "\n".join(f"- {line}" for line in lines), key=f"daily:{start}"), now, push=True
        )
