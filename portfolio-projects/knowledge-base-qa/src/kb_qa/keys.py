"""Who may call the server, and how often."""

from dataclasses import dataclass
from typing import Any

from evidencekit.team.door import Door
from kb_qa.store import Repository


@dataclass(frozen=True)
class ApiKeys:
    """Until the first key or account is made, the server asks for none."""

    store: Repository
    default_rate: int  # requests a minute
    door: Door

    def all(self) -> list[dict[str, Any]]:
        """Describe every key that was ever made."""
        return self.store.all_keys()

    def add(self, name: str, per_minute: int | None) -> str:
        """Make a key, and return its secret."""
        key = self.store.add_key(name, per_minute)
        self.door.close()
        return key

    def revoke(self, name: str) -> None:
        """Make a key useless."""
        self.store.revoke_key(name)

    def identify(self, secret: str) -> tuple[str, int] | None:
        """Return whose key this is and how many requests it may make a minute; None if it may make none."""
        key = self.store.key(secret)
        if key is None:
            return None
        name, own_rate = key
        return f"key {name}", own_rate or self.default_rate
