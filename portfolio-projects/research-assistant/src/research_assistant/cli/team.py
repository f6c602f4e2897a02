"""`users`, `share`, `backup`, `restore` and `move`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from evidencekit.hosting.team_commands import moving_settings, share_command, show_copied, users_command
from evidencekit.hosting.terminal import err
from evidencekit.team.roles import THE_OPERATOR
from research_assistant.config import Settings
from research_assistant.services import copying
from research_assistant.services.research import ResearchService


def users(arguments: Namespace) -> int:
    """Manage the accounts."""
    with ResearchService() as service:
        return users_command(service.team, arguments)


def share(arguments: Namespace) -> int:
    """Share a run or a watch of the operator's."""
    from research_assistant.services.spaces import Spaces

    with ResearchService() as service:
        return share_command(service.team, arguments, partial(Spaces(service, []).thing, THE_OPERATOR))


def backup(arguments: Namespace) -> int:
    """Write a backup."""
    return show_copied(copying.back_up(Settings.load(), Path(arguments.file)), "Backed up", arguments)


def restore(arguments: Namespace) -> int:
    """Restore one."""
    return show_copied(copying.restore(Settings.load(), Path(arguments.file), err), "Restored and checked", arguments)


def move(arguments: Namespace) -> int:
    """Copy the home into PostgreSQL."""
    show_copied(copying.move(moving_settings(Settings, arguments), err), "Copied and checked", arguments)
    err("With DATABASE_URL set, every command now uses the copy. The home's own data has been left in place.")
    return 0
