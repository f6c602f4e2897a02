"""The folders and private hosts that each role may read. An admin chooses within what the operator allows."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import delete, insert, select

from evidencekit.core.database import Database
from evidencekit.core.outcomes import UsageError
from evidencekit.team.audit import AuditLog
from evidencekit.team.roles import Role, User
from evidencekit.team.tables import role_rights


@dataclass(frozen=True)
class Rights:
    """Real paths of folders, and hosts as ALLOW_PRIVATE_HOSTS has them."""

    folders: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()

    def has_path(self, path: str) -> bool:
        """Say whether a real path is inside one of the folders."""
        return any(Path(path).is_relative_to(folder) for folder in self.folders)

    def has_host(self, entry: str) -> bool:
        """Say whether a host, a host and port, or a network is among the hosts, or inside one of them."""
        return any(_is_within(entry.lower(), allowed.lower()) for allowed in self.hosts)

    def within(self, ceiling: "Rights") -> "Rights":
        """Return what both allow."""
        folders = [*filter(ceiling.has_path, self.folders), *filter(self.has_path, ceiling.folders)]
        hosts = [*filter(ceiling.has_host, self.hosts), *filter(self.has_host, ceiling.hosts)]
        return Rights(tuple(dict.fromkeys(folders)), tuple(dict.fromkeys(hosts)))


def _is_within(entry: str, allowed: str) -> bool:
    name, _, port = entry.partition(":")
    host = name if port.isdecimal() else entry
    if allowed in (entry, host):
        return True
    try:
        inner = ipaddress.ip_network(host, strict=False)
        outer = ipaddress.ip_network(allowed, strict=False)
    except ValueError:
        return False
    return inner[0] in outer and inner[-1] in outer


class RoleRights:
    """The admin's choices."""

    def __init__(self, database: Database, audit: AuditLog) -> None:
        self._db = database
        self._audit = audit

    def chosen(self, role: Role) -> Rights | None:
        """Return what was chosen for a role, if anything has been."""
        row = self._db.first(select(role_rights).where(role_rights.c.role == role))
        return Rights(tuple(row.folders), tuple(row.hosts)) if row else None

    def choose(self, role: Role, wanted: Rights, ceiling: Rights, by: User) -> None:
        """Set what a role may read. Past the ceiling lie the server's own files, and other people's."""
        folders = [_real_path(folder) for folder in wanted.folders]
        beyond = [folder for folder in folders if not ceiling.has_path(folder)]
        beyond += [host for host in wanted.hosts if not ceiling.has_host(host)]
        if beyond:
            allowed = ", ".join([*ceiling.folders, *ceiling.hosts]) or "nothing"
            raise UsageError(f"{beyond[0]} is outside what the operator allows, which is: {allowed}")
        with self._db.write() as db:
            db.execute(delete(role_rights).where(role_rights.c.role == role))
            db.execute(insert(role_rights).values(role=role, folders=folders, hosts=list(wanted.hosts)))
            self._audit.note(by.name, "rights set", f"{role}: {', '.join([*folders, *wanted.hosts]) or 'nothing'}")


def _real_path(folder: str) -> str:
    try:
        return str(Path(folder).resolve())
    except (OSError, ValueError, RuntimeError):
        raise UsageError(f"{folder!r} is not a usable path") from None
