"""The heartbeat, the absence alert, and the daily report."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

from evidencekit.core.clock import stamp
from research_assistant.ambient.deliver.inbox import Inbox, compose, day_of
from research_assistant.domain.report import bullets
from research_assistant.domain.watch import Rules
from research_assistant.store.watches import WatchRepository

_LISTED_DIGESTS = 50


@dataclass
class Housekeeping:
    """What the daemon does besides shifts."""

    store: WatchRepository
    inbox: Inbox
    rules: Rules

    def check_absence(self, now: datetime) -> None:
        """Post an alert if the last heartbeat is too long ago."""
        last = self.store.mark("heartbeat")
        if not self.rules.heartbeat or last is None:
            return
        seconds = (now - datetime.fromisoformat(last)).total_seconds()
        if seconds > self.rules.absence_seconds:
            gap = f"from {last} to {stamp(now)} ({seconds / 3600:.1f} hours)"
            body = f"Nothing was watched {gap}. Any shift that fell due is caught up now."
            self.inbox.send(compose("alert", "The daemon was away", body, key=f"absence:{last}"), now)

    def beat(self, now: datetime) -> None:
        """Record that the daemon is alive. The first beat of a day also closes the day of the beat before."""
        self.check_absence(now)  # a machine that slept was away too, though the process never stopped
        last = self.store.mark("heartbeat")
        today, _ = day_of(now, self.rules)
        if last and last < today:
            if self.rules.heartbeat:
                self._report(datetime.fromisoformat(last), now)
            self.store.prune(stamp(now - timedelta(days=self.rules.keep_days)))
        self.store.set_mark("heartbeat", stamp(now))

    def _report(self, day: datetime, now: datetime) -> None:
        start, end = day_of(day, self.rules)
        messages = self.inbox.messages(since=start, until=end)
        channels = Counter(message.channel for message in messages)
        shifts = [f"{count} {outcome}" for outcome, (count, _) in sorted(self.store.totals(start, end).items())]
        digests = [message.title for message in messages if message.channel == "digest" and message.watch]
        lines = [
            f"Interruptions: {channels['notify']} of {self.rules.quota}",
            f"Alerts: {channels['alert']}",
            f"Tokens: {self.store.tokens(start, end):,} of {self.rules.daily_tokens:,}",
            f"Shifts: {', '.join(shifts) or 'none'}",
            *(f"Digest: {title}" for title in digests[:_LISTED_DIGESTS]),
        ]
        title = f"Daily report {day.astimezone(self.rules.zone):%Y-%m-%d}"
        self.inbox.send(compose("digest", title, [bullets(lines)], key=f"daily:{start}"), now, push=True)
