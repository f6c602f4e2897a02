"""Register MCP tools whose refusals reach the client as readable errors."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from evidencekit.core.outcomes import UsageError

Tool = Callable[..., Awaitable[Any]]


def tool_of(server: MCPServer) -> Callable[[Tool], Tool]:
    """Return a decorator that offers a function as one of this server's tools."""

    def register(function: Tool) -> Tool:
        @wraps(function)
        async def tool(*arguments: Any, **named: Any) -> Any:
            try:
                return await function(*arguments, **named)
            except UsageError as error:
                raise ToolError(str(error)) from None

        server.tool()(tool)
        return function

    return register
