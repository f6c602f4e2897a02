"""The team's repositories, together."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from evidencekit.core.clock import Clock, system_clock
from evidencekit.core.database import Database
from evidencekit.core.outcomes import UsageError
from evidencekit.team.audit import AuditLog
from evidencekit.team.credentials import Credentials
from evidencekit.team.door import Door
from evidencekit.team.passwords import Passwords
from evidencekit.team.rights import RoleRights
from evidencekit.team.roles import THE_OPERATOR, User
from evidencekit.team.shares import Shares
from evidencekit.team.spending import Allowance
from evidencekit.team.users import Users


class Team:
    """All that one product keeps about people. `has_keys` tells of any way in that the product has besides."""

    def __init__(
        self, database: Database, home: Path, clock: Clock = system_clock, has_keys: Callable[[], bool] = lambda: False
    ) -> None:
        self.database = database
        self.clock = clock
        self.door = Door(home, lambda: self.users.exist() or has_keys())
        self.audit = AuditLog(database, clock)
        self.users: Users = Users(database, self.audit, clock, self.door.close)
        self.credentials = Credentials(database, self.users, self.audit, clock)
        self.passwords = Passwords(database, self.users, self.audit, clock)
        self.rights = RoleRights(database, self.audit)
        self.shares = Shares(database, self.users, self.audit, clock)

    def allowance(self, user: User) -> Allowance:
        """Return a user's daily budget."""
        return Allowance(self.database.acting_for(user.id), self.clock)

    def describe(self, user: User) -> dict[str, Any]:
        """Return an account as `--json` and the API give it."""
        fields = {name: getattr(user, name) for name in ("name", "role", "daily_tokens", "disabled")}
        return {**fields, "spent_today": self.allowance(user).spent()}

    def local_caller(self, token: str) -> User:
        """Return who a program on this machine acts for: the holder of a token or, with none, the operator."""
        user = self.credentials.holder(token, "token") if token else THE_OPERATOR
        if user is None:
            raise UsageError("the API token in the settings is unknown, or has been revoked")
        return user
