"""`serve` and `mcp`."""

from argparse import Namespace
from pathlib import Path

from evidencekit.core.outcomes import UsageError, require_extra
from research_assistant.services.research import ResearchService


def _readable(service: ResearchService, arguments: Namespace) -> list[str]:
    readable = []
    for given in [*service.settings.allowed_folders, *arguments.allow]:
        folder = Path(given).expanduser().resolve()
        if not folder.is_dir():
            raise UsageError(f"not a folder, so it cannot be allowed: {folder}")
        readable.append(str(folder))
    return list(dict.fromkeys(readable))


def serve(arguments: Namespace) -> int:
    """Serve the web app until Ctrl-C."""
    require_extra("serve", "web", "fastapi", "uvicorn")
    from evidencekit.hosting import server
    from research_assistant.web.app import build_app

    with ResearchService() as service:
        app = build_app(service, _readable(service, arguments), daemon=arguments.daemon)
        needs = None if service.settings.server_token else "set SERVER_TOKEN first"
        server.serve(app, server.listen(arguments.host, arguments.port, needs))
    return 0


def mcp(arguments: Namespace) -> int:
    """Serve MCP on standard input and output."""
    require_extra("mcp", "mcp", "mcp")
    from research_assistant.mcp_server import build_server

    with ResearchService() as service:
        build_server(service, _readable(service, arguments)).run("stdio")
    return 0
