"""Who someone is, and what a role may do. Cheap to import."""

from dataclasses import dataclass
from typing import Literal

from evidencekit.core.outcomes import ForbiddenError

Role = Literal["viewer", "member", "admin"]
ROLES: tuple[Role, ...] = ("viewer", "member", "admin")  # each may do all that those before it may


@dataclass(frozen=True)
class User:
    """Someone who can own things. `id` is what owned rows hold."""

    id: str
    name: str
    role: Role
    daily_tokens: int | None = None  # None is no limit
    disabled: bool = False

    @property
    def has_account(self) -> bool:
        """False for the operator, and for whoever acts for the operator with a shared key."""
        return bool(self.id)

    @property
    def can_work(self) -> bool:
        """Whether their runs and watches may go on."""
        return self.role != "viewer" and not self.disabled

    def require(self, role: Role) -> None:
        """Raise `ForbiddenError` unless this user has that role, or a higher one."""
        if ROLES.index(self.role) < ROLES.index(role):
            raise ForbiddenError(f"this needs the role {role}, and {self.name} has the role {self.role}")


THE_OPERATOR = User("", "operator", "admin")
GUEST = User("guest", "guest", "viewer")  # sees only what is shared with everyone
EVERYONE = "everyone"
