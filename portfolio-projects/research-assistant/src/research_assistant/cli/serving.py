"""`serve`, `worker` and `mcp`."""

import asyncio
import signal
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from evidencekit.core.outcomes import UsageError, require_extra
from evidencekit.hosting.mcp_config import enter, print_config
from evidencekit.hosting.telemetry import announce, start_telemetry
from research_assistant.config import Settings
from research_assistant.services.research import ResearchService


def _readable(settings: Settings, arguments: Namespace) -> list[str]:
    return list(dict.fromkeys(map(_folder, [*settings.allowed_folders, *arguments.allow])))


def folders_if_told(settings: Settings, arguments: Namespace) -> list[str] | None:
    """Return what a worker or a daemon may let accounts read; None leaves that to the servers and the admins."""
    given = [*settings.allowed_folders, *getattr(arguments, "allow", [])]
    return [str(Path(folder).expanduser().resolve()) for folder in given] or None


def _folder(given: str) -> str:
    folder = Path(given).expanduser().resolve()
    if not folder.is_dir():
        raise UsageError(f"not a folder, so it cannot be allowed: {folder}")
    return str(folder)


def serve(arguments: Namespace) -> int:
    """Serve the web app until Ctrl-C."""
    require_extra("serve", "web", "fastapi", "uvicorn", "argon2", "prometheus_client")
    with_mcp = getattr(arguments, "mcp", False)
    if with_mcp:
        require_extra("--mcp", "mcp", "mcp")
    from evidencekit.hosting import server
    from research_assistant.web.app import build_app

    with ResearchService() as service:
        settings = service.settings
        start_telemetry(settings, "research-assistant")
        has_other_way_in = settings.server_token or settings.oidc_issuer
        if not settings.server_token:
            service.team.door.require_intact()
        app = build_app(service, _readable(settings, arguments), daemon=arguments.daemon, mcp=with_mcp)
        is_open = not has_other_way_in and service.team.door.is_open()
        needs = "set SERVER_TOKEN first, or make an account with `users add NAME --role admin`" if is_open else None
        server.serve(app, server.listen(arguments.host, arguments.port, needs), settings.drain_seconds)
    return 0


def stop_on_signal() -> asyncio.Event:
    """Return an event that SIGTERM and Ctrl-C set."""
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        with suppress(NotImplementedError):  # on Windows, Ctrl-C cancels the task instead
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    return stop


def worker(arguments: Namespace) -> int:
    """Work until SIGTERM or Ctrl-C."""
    settings = Settings.load()
    if settings.database_url is None:
        raise UsageError("a worker needs DATABASE_URL. With SQLite, `serve --daemon` does all the work itself")
    start_telemetry(settings, "research-assistant-worker")
    with ResearchService(settings, notice=announce) as service:
        asyncio.run(_work(service, folders_if_told(settings, arguments)))
    return 0


async def _work(service: ResearchService, folders: list[str] | None) -> None:
    from research_assistant.services.worker import work

    stop = stop_on_signal()
    announce(f"Working on up to {service.settings.max_parallel_runs} runs at once, and on the watches. Ctrl-C stops.")
    await work(service, folders, stop)


def mcp(arguments: Namespace) -> int:
    """Serve MCP on standard input and output."""
    require_extra("mcp", "mcp", "mcp")
    enter(getattr(arguments, "directory", None))
    if getattr(arguments, "print_config", False):
        allowed = [word for folder in arguments.allow for word in ("--allow", _folder(folder))]
        print_config("research-assistant", "research_assistant.cli", Settings, allowed)
        return 0
    from research_assistant.mcp_server import build_server

    with ResearchService() as service:
        build_server(service, _readable(service.settings, arguments)).run("stdio")
    return 0
