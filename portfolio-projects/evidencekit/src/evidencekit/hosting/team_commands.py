"""`users` and `share`, for both command lines. Whoever can run them is the operator."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any, TypeVar

from evidencekit.core.outcomes import UsageError
from evidencekit.core.settings import ProductSettings
from evidencekit.hosting.terminal import ask, err, out_either, out_json, out_table
from evidencekit.team.passwords import require_usable
from evidencekit.team.roles import THE_OPERATOR
from evidencekit.team.shares import Thing
from evidencekit.team.team import Team

S = TypeVar("S", bound=ProductSettings)


def users_command(team: Team, arguments: Namespace) -> int:
    """Run one of the verbs of `users`."""
    _VERBS[arguments.verb](team, arguments)
    return 0


def share_command(team: Team, arguments: Namespace, find: Callable[[str, str], Thing]) -> int:
    """Share a thing of the operator's, take a share back, or list them."""
    if arguments.withdraw:
        team.shares.withdraw(THE_OPERATOR, arguments.withdraw)
    if arguments.kind:
        if not (arguments.name and arguments.to):
            raise UsageError(f"say what and with whom: share {arguments.kind} NAME --with USER_OR_everyone")
        team.shares.give(THE_OPERATOR, find(arguments.kind, arguments.name), arguments.to)
    _show([share.public() for share in team.shares.given(THE_OPERATOR)], arguments)
    return 0


def moving_settings(kind: type[S], arguments: Namespace) -> S:
    """Return the settings, with the address that `move` was given."""
    settings = kind.load(database_url=arguments.url) if arguments.url else kind.load()
    if settings.database_url is None:
        raise UsageError("say where to: set DATABASE_URL, such as postgresql://USER:PASSWORD@HOST/NAME")
    return settings


def show_copied(counts: dict[str, int], done: str, arguments: Namespace) -> int:
    """Say what a backup, a restore or a move has copied."""
    held = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    out_either(arguments.json, counts, f"{done}: {held or 'nothing, as there is no data yet'}.")
    return 0


def _show(rows: list[dict[str, Any]], arguments: Namespace) -> None:
    if arguments.json or not rows:
        out_either(arguments.json, rows, "There are none.")
    else:
        out_table(list(rows[0]), [["" if value is None else value for value in row.values()] for row in rows])


def _new_password(arguments: Namespace) -> str:
    if not arguments.password:
        return ""
    password = ask(f"Password for {arguments.name}: ", secret=True)
    require_usable(password)
    return password


def _add(team: Team, arguments: Namespace) -> None:
    password = _new_password(arguments)
    is_first = not team.users.exist()
    user = team.users.add(arguments.name, arguments.role, by=THE_OPERATOR)
    if password:
        team.passwords.set(user, password, by=THE_OPERATOR)
    out_either(arguments.json, team.describe(user), f"Added {user.name} as {user.role}.")
    if not password:
        err(f"They have no password yet: `users set {user.name} --password`, or `users token {user.name}`.")
    if is_first:
        err("From now on the server asks every caller to sign in.")
        err("What it holds so far stays the command line's. `share` lets accounts see it.")
    if not any(each.role == "admin" for each in team.users.all()):
        err("Nobody can manage accounts in the browser yet: that takes --role admin.")


def _list(team: Team, arguments: Namespace) -> None:
    _show([team.describe(user) for user in team.users.all()], arguments)


def _set(team: Team, arguments: Namespace) -> None:
    user = team.users.named(arguments.name)
    password = _new_password(arguments)
    fields = {name: getattr(arguments, name) for name in ("role", "disabled", "daily_tokens") if name in arguments}
    user = team.users.change(user.name, THE_OPERATOR, **fields)
    if password:
        team.passwords.set(user, password, by=THE_OPERATOR)
    if arguments.json:
        out_json(team.describe(user))
    else:
        _show([team.describe(user)], arguments)


def _token(team: Team, arguments: Namespace) -> None:
    token = team.credentials.new_token(team.users.named(arguments.name), arguments.label, by=THE_OPERATOR)
    out_either(arguments.json, {"token": token}, token)
    err("Keep it now: only its hash is stored.")


def _tokens(team: Team, arguments: Namespace) -> None:
    _show(team.credentials.tokens(team.users.named(arguments.name)), arguments)


def _revoke(team: Team, arguments: Namespace) -> None:
    count = team.credentials.revoke(team.users.named(arguments.name), arguments.id, by=THE_OPERATOR)
    out_either(arguments.json, {"revoked": count}, f"Revoked {count}.")


def _audit(team: Team, arguments: Namespace) -> None:
    if not 0 < arguments.limit < 2**31:
        raise UsageError("give a --limit of at least 1")
    _show(team.audit.entries(arguments.limit), arguments)


_VERBS = {
    "add": _add,
    "list": _list,
    "set": _set,
    "token": _token,
    "tokens": _tokens,
    "revoke": _revoke,
    "audit": _audit,
}
