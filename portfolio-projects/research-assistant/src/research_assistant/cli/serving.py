"""`serve` and `mcp`."""

from argparse import Namespace
from pathlib import Path

from evidencekit.core.outcomes import UsageError, require_extra
from evidencekit.hosting.mcp_config import enter, print_config
from research_assistant.config import Settings
from research_assistant.services.research import ResearchService


def _readable(settings: Settings, arguments: Namespace) -> list[str]:
    return list(dict.fromkeys(map(_folder, [*settings.allowed_folders, *arguments.allow])))


def _folder(given: str) -> str:
    folder = Path(given).expanduser().resolve()
    if not folder.is_dir():
        raise UsageError(f"not a folder, so it cannot be allowed: {folder}")
    return str(folder)


def serve(arguments: Namespace) -> int:
    """Serve the web app until Ctrl-C."""
    require_extra("serve", "web", "fastapi", "uvicorn")
    from evidencekit.hosting import server
    from research_assistant.web.app import build_app

    with ResearchService() as service:
        app = build_app(service, _readable(service.settings, arguments), daemon=arguments.daemon)
        needs = None if service.settings.server_token else "set SERVER_TOKEN first"
        server.serve(app, server.listen(arguments.host, arguments.port, needs))
    return 0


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
