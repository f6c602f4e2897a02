"""The operator's commands: serving, accounts, sharing and backups."""

import json
from argparse import Namespace
from functools import partial
from pathlib import Path

from evidencekit.core.outcomes import require_extra
from evidencekit.core.tracing import events
from evidencekit.hosting.team_commands import moving_settings, share_command, show_copied, users_command
from evidencekit.hosting.telemetry import start_telemetry
from evidencekit.hosting.terminal import err
from evidencekit.team.roles import THE_OPERATOR
from kb_qa import copying
from kb_qa.config import Settings
from kb_qa.service import KnowledgeBase
from kb_qa.sharing import own_thing


def serve(kb: KnowledgeBase, arguments: Namespace) -> None:
    """Serve the page until Ctrl-C."""
    require_extra("serve", "web,kb", "fastapi", "uvicorn", "argon2", "prometheus_client", "PIL")
    with_mcp = getattr(arguments, "mcp", False)
    if with_mcp:
        require_extra("--mcp", "mcp", "mcp")
    from evidencekit.hosting import server
    from kb_qa.web import build_app

    start_telemetry(kb.settings, "kb-qa")
    kb.team.door.require_intact()
    is_open = kb.team.door.is_open() and not kb.settings.oidc_issuer
    needs = "make a key first, with `kb-qa keys add NAME`, or an account with `kb-qa users add`" if is_open else None
    listener = server.listen(arguments.host, arguments.port, needs)
    server.serve(build_app(kb, mcp=with_mcp), listener, kb.settings.drain_seconds)


def log_answer(line: str) -> None:
    """Write an answer's line of JSON, by itself or as a part of the JSON log."""
    if events.handlers:
        events.info("answer", extra=json.loads(line))
    else:
        err(line)


def mcp(kb: KnowledgeBase, arguments: Namespace) -> None:
    """Serve MCP on standard input and output."""
    require_extra("mcp", "mcp", "mcp")
    from kb_qa.mcp_server import build_server

    build_server(kb).run("stdio")


def users(kb: KnowledgeBase, arguments: Namespace) -> int:
    """Manage the accounts."""
    return users_command(kb.team, arguments)


def share(kb: KnowledgeBase, arguments: Namespace) -> int:
    """Share a collection or a conversation of the operator's."""
    return share_command(kb.team, arguments, partial(own_thing, kb, THE_OPERATOR))


def copy(arguments: Namespace) -> int:
    """Back up, restore or move."""
    if arguments.command == "backup":
        return show_copied(copying.back_up(Settings.load(), Path(arguments.file)), "Backed up", arguments)
    if arguments.command == "restore":
        counts = copying.restore(Settings.load(), Path(arguments.file), err)
        return show_copied(counts, "Restored and checked", arguments)
    show_copied(copying.move(moving_settings(Settings, arguments), err), "Copied and checked", arguments)
    err("With DATABASE_URL set, every command now uses the copy. The home's own data has been left in place.")
    return 0
