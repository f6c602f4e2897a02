"""Five channels. Posting a message queues its deliveries in the same transaction."""

from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime, time, timedelta

from sqlalchemy import Connection, func, insert, select, update

from evidencekit.core.clock import stamp
from evidencekit.core.database import Database
from evidencekit.core.outcomes import NotFoundError, UsageError
from research_assistant.ambient.model import Message, Rules
from research_assistant.ambient.tables import inbox, outbox

ACTION = "action"  # the outbox target that carries out a watch's action


def day_of(moment: datetime, rules: Rules) -> tuple[str, str]:
    """The start and end of the user's own day."""
    midnight = datetime.combine(moment.astimezone(rules.zone).date(), time(), rules.zone)
    return stamp(midnight.astimezone(UTC)), stamp((midnight + timedelta(days=1)).astimezone(UTC))


@dataclass
class Inbox:
    database: Database
    rules: Rules
    targets: tuple[str, ...] = ()  # a digest of each outside address: the addresses themselves hold secrets

    def post(self, db: Connection, message: Message, now: datetime, *, push: bool | None = None) -> Message | None:
        """A notification that may not interrupt goes to the digest. Nothing is dropped."""
        if not self.rules.inbox or (message.key and db.scalar(select(inbox.c.id).where(inbox.c.key == message.key))):
            return None
        if message.channel == "notify" and (why := self._held_back(db, now)):
            message = replace(message, channel="digest", body=f"{message.body}\n\n(Held for the digest: {why}.)")
        values = asdict(replace(message, at=stamp(now)))
        del values["id"]
        number = db.execute(insert(inbox).values(values).returning(inbox.c.id)).scalar_one()
        if message.channel != "digest" if push is None else push:
            self.queue(db, number, self.targets, now)
        if message.action and message.state != "waiting":
            self.queue(db, number, (ACTION,), now)
        return replace(message, id=number)

    def queue(self, db: Connection, item: int, targets: tuple[str, ...], now: datetime) -> None:
        for target in targets:
            due = now if target == ACTION else self._quiet_until(now) or now
            db.execute(insert(outbox).values(item_id=item, target=target, due_at=stamp(due), attempts=0, problem=""))

    def push_latest_alert(self, db: Connection, watch: str, now: datetime) -> None:
        latest = db.scalar(select(func.max(inbox.c.id)).where(inbox.c.watch == watch, inbox.c.channel == "alert"))
        if latest and not db.scalar(select(outbox.c.item_id).where(outbox.c.item_id == latest)):
            self.queue(db, latest, self.targets, now)

    def _quiet_until(self, now: datetime) -> datetime | None:
        if self.rules.quiet_hours is None:
            return None
        (start, end), local = self.rules.quiet_hours, now.astimezone(self.rules.zone)
        if not (start <= local.time() < end if start < end else not end <= local.time() < start):
            return None
        return datetime.combine(local.date() + timedelta(days=local.time() >= end), end, self.rules.zone)

    def _held_back(self, db: Connection, now: datetime) -> str | None:
        if self._quiet_until(now):
            return "quiet hours"
        start, end = day_of(now, self.rules)
        sent = db.scalar(select(func.count()).where(inbox.c.channel == "notify", inbox.c.at >= start, inbox.c.at < end))
        return "today's quota of interruptions is used" if (sent or 0) >= self.rules.quota else None

    def send(self, message: Message, now: datetime, *, push: bool | None = None) -> Message | None:
        with self.database.write() as db:
            return self.post(db, message, now, push=push)

    def messages(
        self, channel: str | None = None, unread: bool = False, since: str = "", until: str = "~"
    ) -> list[Message]:
        query = select(inbox).where(inbox.c.at >= since, inbox.c.at < until).order_by(inbox.c.id)
        query = query.where(inbox.c.channel == channel) if channel else query
        return [Message(**row._asdict()) for row in self.database.rows(query.where(~inbox.c.read) if unread else query)]

    def get(self, number: int) -> Message:
        found = self.database.rows(select(inbox).where(inbox.c.id == number)) if 0 < number < 2**31 else []
        if not found:
            raise NotFoundError(f"there is no inbox item {number}")
        return Message(**found[0]._asdict())

    def mark_read(self, numbers: list[int] | None) -> int:
        chosen = ~inbox.c.read if numbers is None else inbox.c.id.in_([self.get(number).id for number in numbers])
        return self.database.change(update(inbox).where(chosen).values(read=True))

    def settle(self, message: Message, state: str, now: datetime) -> None:
        with self.database.write() as db:
            waiting = update(inbox).where(inbox.c.id == message.id, inbox.c.state == "waiting")
            if not db.execute(waiting.values(state=state, read=True)).rowcount:
                raise UsageError(f"inbox item {message.id} is not waiting for a decision")
            if state == "approved" and message.action:
                self.queue(db, message.id, (ACTION,), now)
