"""Passwords, hashed with Argon2id. Tries are counted in the database, so that more servers give no more guesses."""

import threading
import unicodedata
from datetime import timedelta

from sqlalchemy import delete, func, insert, select, update

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.database import Database
from evidencekit.core.outcomes import TooManyError, UsageError, require_extra
from evidencekit.team.audit import AuditLog
from evidencekit.team.roles import User
from evidencekit.team.tables import credentials, sign_in_tries, users
from evidencekit.team.users import Users, normal_name

SHORTEST = 10  # characters
LONGEST = 1000
MOST_TRIES = 10  # at one name, within the window
_WINDOW = timedelta(minutes=15)
_HASHED_AT_ONCE = 2  # each takes 64 MB


def require_usable(password: str) -> None:
    """Raise `UsageError` unless a password may be set."""
    require_extra("a password", "web", "argon2")
    if not SHORTEST <= len(password) <= LONGEST:
        raise UsageError(f"a password has from {SHORTEST} to {LONGEST:,} characters")


class Passwords:
    """Sets and checks passwords."""

    def __init__(self, database: Database, users: Users, audit: AuditLog, clock: Clock) -> None:
        self._db = database
        self._users = users
        self._audit = audit
        self._clock = clock
        self._hashing = threading.Semaphore(_HASHED_AT_ONCE)

    def set(self, user: User, password: str, by: User) -> None:
        """Set a password. That ends the user's sessions, and forgives their failed tries."""
        require_usable(password)
        hashed = self._hash(password)
        with self._db.write() as db:
            db.execute(update(users).where(users.c.id == user.id).values(password_hash=hashed))
            db.execute(delete(credentials).where(credentials.c.user_id == user.id, credentials.c.kind == "session"))
            db.execute(delete(sign_in_tries).where(sign_in_tries.c.name == user.name))
            self._audit.note(by.name, "password set", user.name)

    def check(self, given_name: str, password: str) -> User | None:
        """Return the user whose name and password these are. An unknown name is treated, and timed, like any other."""
        name = normal_name(given_name)
        self._count_try(name)
        row = self._db.first(select(users).where(users.c.name == name, ~users.c.disabled))
        if not self._matches(row.password_hash if row else None, password):
            # What is typed as a name is sometimes a password, so an unknown one is not written down.
            self._audit.note(name if row else "unknown", "sign-in failed")
            return None
        self._db.change(delete(sign_in_tries).where(sign_in_tries.c.name == name))
        return self._users.get(row.id)

    def _count_try(self, name: str) -> None:
        """A try is counted before it is checked, so that many at once gain nothing."""
        now = self._clock()
        with self._db.write() as db:
            db.execute(delete(sign_in_tries).where(sign_in_tries.c.at < stamp(now - _WINDOW)))
            tries = db.execute(select(func.count()).where(sign_in_tries.c.name == name)).scalar_one()
            if tries >= MOST_TRIES:
                raise TooManyError(f"too many tries; wait {_WINDOW.seconds // 60} minutes", _WINDOW.seconds)
            db.execute(insert(sign_in_tries).values(name=name, at=stamp(now)))

    def _hash(self, password: str) -> str:
        from argon2 import PasswordHasher

        with self._hashing:
            return PasswordHasher().hash(_normal(password))

    def _matches(self, hashed: str | None, password: str) -> bool:
        from argon2 import PasswordHasher
        from argon2.exceptions import VerificationError

        if hashed is None:
            self._hash(password)
            return False
        try:
            with self._hashing:
                return PasswordHasher().verify(hashed, _normal(password))
        except VerificationError:
            return False


def _normal(password: str) -> str:
    """Keyboards and input methods spell one character in several ways."""
    return unicodedata.normalize("NFKC", password)
