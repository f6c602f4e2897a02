"""API tokens and sessions. Each is 256 random bits, so a plain hash of it is enough: there is nothing to guess."""

import hmac
import secrets
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import delete, insert, or_, select

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.database import Database
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.core.text import clip, one_line
from evidencekit.team.audit import AuditLog
from evidencekit.team.roles import User
from evidencekit.team.tables import credentials
from evidencekit.team.users import Users

Kind = Literal["token", "session"]
SESSION_LIFE = timedelta(days=14)
_MOST_TOKENS = 100  # of one user
_LONGEST_LABEL = 80


def csrf_token(session: str) -> str:
    """Return what a page must send back with each change. Another site can work out neither it nor the session."""
    return hmac.new(session.encode(), b"csrf", "sha256").hexdigest()


class Credentials:
    """Gives secrets out, and knows whose each is."""

    def __init__(self, database: Database, users: Users, audit: AuditLog, clock: Clock) -> None:
        self._db = database
        self._users = users
        self._audit = audit
        self._clock = clock

    def holder(self, secret: str, kind: Kind) -> User | None:
        """Return whose secret this is; None if it is unknown, revoked or too old."""
        is_current = or_(credentials.c.expires_at.is_(None), credentials.c.expires_at > stamp(self._clock()))
        query = select(credentials.c.user_id).where(credentials.c.digest == digest(secret), credentials.c.kind == kind)
        row = self._db.first(query.where(is_current))
        user = self._users.get(row.user_id) if row else None
        return user if user and not user.disabled else None

    def new_token(self, user: User, label: str, by: User) -> str:
        """Make an API token, and return it. It cannot be shown again."""
        with self._db.write():
            if len(self.tokens(user)) >= _MOST_TOKENS:
                raise UsageError(f"a user has at most {_MOST_TOKENS} tokens; revoke one first")
            self._audit.note(by.name, "token made", user.name)
            return self._issue(user, "token", clip(one_line(label), _LONGEST_LABEL), expires_at=None)

    def tokens(self, user: User) -> list[dict[str, Any]]:
        """Describe a user's tokens, the oldest first."""
        query = select(credentials.c.id, credentials.c.label, credentials.c.created_at)
        query = query.where(credentials.c.user_id == user.id, credentials.c.kind == "token")
        return [row._asdict() for row in self._db.rows(query.order_by(credentials.c.created_at, credentials.c.id))]

    def revoke(self, user: User, token_id: str | None, by: User) -> int:
        """Revoke one of a user's tokens, or with None all of them and every session. Return how many went."""
        theirs = delete(credentials).where(credentials.c.user_id == user.id)
        with self._db.write():
            count = self._db.change(theirs if token_id is None else theirs.where(credentials.c.id == token_id))
            if token_id is not None and not count:
                raise NotFoundError(f"{user.name} has no token {token_id!r}")
            self._audit.note(by.name, "token revoked", f"{user.name}: {token_id or 'all'}")
        return count

    def begin_session(self, user: User, how: str) -> str:
        """Sign a user in, and return the secret for their cookie."""
        now = self._clock()
        with self._db.write() as db:
            db.execute(delete(credentials).where(credentials.c.expires_at < stamp(now)))
            self._audit.note(user.name, "signed in", how)
            return self._issue(user, "session", how, stamp(now + SESSION_LIFE))

    def end_session(self, secret: str) -> None:
        """Sign out."""
        this = delete(credentials).where(credentials.c.digest == digest(secret), credentials.c.kind == "session")
        self._db.change(this)

    def _issue(self, user: User, kind: Kind, label: str, expires_at: str | None) -> str:
        if user.disabled or not user.has_account:
            raise UsageError(f"{user.name} has no account that is enabled")
        secret = f"ek_{secrets.token_urlsafe(32)}"
        row = {"id": secrets.token_hex(4), "digest": digest(secret), "user_id": user.id, "kind": kind, "label": label}
        self._db.change(insert(credentials).values(created_at=stamp(self._clock()), expires_at=expires_at, **row))
        return secret
