"""The user's logins: one file that only they can read, apart from the database, which gets copied and shared."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import UsageError
from evidencekit.net.logins import Login

_FORMAT = TypeAdapter(list[Login])


class LoginFile:
    """Keeps one login for each site."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def all(self) -> list[Login]:
        """Return the logins."""
        if not self.path.exists():
            return []
        try:
            return _FORMAT.validate_json(self.path.read_bytes())
        except ValidationError:  # its text would show the secrets
            raise UsageError(f"{self.path} is damaged; delete it, and add your logins again") from None

    def put(self, login: Login) -> None:
        """Keep a login, in place of any for the same site."""
        self._write([*self._others(login.origin), login])

    def remove(self, origin: str) -> None:
        """Forget a site's login."""
        others = self._others(origin)
        if len(others) == len(self.all()):
            raise UsageError(f"there is no login for {origin}; `login list` shows them")
        self._write(others)

    def _others(self, origin: str) -> list[Login]:
        return [login for login in self.all() if login.origin != origin]

    def _write(self, logins: list[Login]) -> None:
        write_atomically(self.path, _FORMAT.dump_json(logins, indent=1), private=True)
