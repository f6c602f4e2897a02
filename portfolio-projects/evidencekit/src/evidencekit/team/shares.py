"""What people have let others read: one person, everyone with an account, or whoever has a link."""

import secrets
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, insert, select

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.database import Database
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.team.audit import AuditLog
from evidencekit.team.roles import EVERYONE, User
from evidencekit.team.tables import shares
from evidencekit.team.users import Users

_LINK = "link:"  # and the digest of its secret
_MOST_SHARES = 1000  # of one thing


@dataclass(frozen=True)
class Thing:
    """Something that can be shared, such as a run or a collection. `name` is its id among its owner's of that kind."""

    kind: str
    name: str
    title: str


@dataclass(frozen=True)
class Share:
    """One permission to read."""

    id: str
    giver: User
    thing: Thing
    to: str  # a user's name, "everyone", or "" for a link
    created_at: str

    def public(self) -> dict[str, Any]:
        """Return it as the API gives it."""
        return {
            "id": self.id,
            "from": self.giver.name,
            "to": self.to,
            "created_at": self.created_at,
            **vars(self.thing),
        }


class Shares:
    """Sharing never lets anyone change a thing, or share it further."""

    def __init__(self, database: Database, users: Users, audit: AuditLog, clock: Clock) -> None:
        self._db = database
        self._users = users
        self._audit = audit
        self._clock = clock

    def give(self, giver: User, thing: Thing, to: str) -> Share:
        """Share one of the giver's own things with a user, or with "everyone"."""
        grantee = EVERYONE if to == EVERYONE else self._users.named(to).id
        if grantee == giver.id:
            raise UsageError("it is yours already")
        return self._add(giver, thing, grantee)

    def give_link(self, giver: User, thing: Thing) -> tuple[Share, str]:
        """Return a new share and the secret of its link, which cannot be shown again."""
        secret = secrets.token_urlsafe(24)
        return self._add(giver, thing, _LINK + digest(secret)), secret

    def _add(self, giver: User, thing: Thing, grantee: str) -> Share:
        its_own = _of(giver.id, thing.kind, thing.name)
        with self._db.write() as db:
            if existing := self._find(*its_own, shares.c.grantee == grantee):
                return existing[0]
            if db.execute(select(func.count()).where(*its_own)).scalar_one() >= _MOST_SHARES:
                raise UsageError(f"one {thing.kind} is shared at most {_MOST_SHARES:,} times")
            row = {"id": secrets.token_hex(6), "giver": giver.id, "grantee": grantee, **vars(thing)}
            db.execute(insert(shares).values(created_at=stamp(self._clock()), **row))
            (share,) = self._find(shares.c.id == row["id"])
            self._audit.note(giver.name, "shared", _told(share))
        return share

    def withdraw(self, giver: User, share_id: str) -> None:
        """Take one of the giver's shares back."""
        with self._db.write() as db:
            found = self._find(shares.c.giver == giver.id, shares.c.id == share_id)
            if not found:
                raise NotFoundError(f"you have no share {share_id!r}")
            db.execute(delete(shares).where(shares.c.id == share_id))
            self._audit.note(giver.name, "share withdrawn", _told(found[0]))

    def drop(self, owner: str, kind: str, name: str) -> None:
        """Forget the shares of a thing that has gone, so that none passes to another of its name."""
        self._db.change(delete(shares).where(*_of(owner, kind, name)))

    def given(self, giver: User, thing: Thing | None = None) -> list[Share]:
        """Return a user's shares, of one thing or of all."""
        if thing is None:
            return self._find(shares.c.giver == giver.id)
        return self._find(*_of(giver.id, thing.kind, thing.name))

    def received(self, user: User, kind: str | None = None, name: str | None = None) -> list[Share]:
        """Return what others have shared with a user: each thing once, the latest first."""
        conditions = [shares.c.grantee.in_([user.id, EVERYONE]), shares.c.giver != user.id]
        if kind is not None:
            conditions.append(shares.c.kind == kind)
        if name is not None:
            conditions.append(shares.c.name == name)
        by_thing = {
            (share.giver.id, share.thing): share for share in self._find(*conditions) if not share.giver.disabled
        }
        return list(by_thing.values())

    def linked(self, secret: str) -> Share:
        """Return the share that a link stands for."""
        found = self._find(shares.c.grantee == _LINK + digest(secret))
        if not found or found[0].giver.disabled:
            raise NotFoundError("this link is wrong, or has been withdrawn")
        return found[0]

    def _find(self, *conditions: Any) -> list[Share]:
        rows = self._db.rows(select(shares).where(*conditions).order_by(shares.c.created_at.desc(), shares.c.id))
        givers = {owner: self._users.get(owner) for owner in {row.giver for row in rows}}
        names = {grantee: self._name_of(grantee) for grantee in {row.grantee for row in rows}}
        return [
            Share(row.id, givers[row.giver], Thing(row.kind, row.name, row.title), names[row.grantee], row.created_at)
            for row in rows
        ]

    def _name_of(self, grantee: str) -> str:
        if grantee.startswith(_LINK):
            return ""
        return grantee if grantee == EVERYONE else self._users.get(grantee).name


def _of(owner: str, kind: str, name: str) -> list[Any]:
    return [shares.c.giver == owner, shares.c.kind == kind, shares.c.name == name]


def _told(share: Share) -> str:
    return f"{share.thing.kind} {share.thing.name} with {share.to or 'a link'}"
