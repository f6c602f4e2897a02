"""Register MCP tools that report progress while they work, and whose refusals reach the client as readable errors."""

import asyncio
import inspect
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings

from evidencekit.core.outcomes import UsageError
from evidencekit.team.roles import User

Tool = Callable[..., Awaitable[Any]]

_HEARTBEAT_SECONDS = 5  # hosts end a call that is silent for about a minute
_news: ContextVar[Callable[[str], object]] = ContextVar("news")
_request: ContextVar[Any] = ContextVar("request")


def calling_user(local: Callable[[], User]) -> User:
    """Return who is calling the running tool: over HTTP whom the gate let in, and otherwise `local()`."""
    request = _request.get()
    user: User = local() if request is None else request.state.user
    return user


@asynccontextmanager
async def offered_over_http(server: MCPServer, app: Any) -> AsyncIterator[None]:
    """Answer MCP at the web app's /mcp, behind its gate. No state is kept, so any of several servers can answer."""
    gate_checks_hosts = TransportSecuritySettings(enable_dns_rebinding_protection=False)
    app.routes.extend(server.streamable_http_app(stateless_http=True, transport_security=gate_checks_hosts).routes)
    async with server.session_manager.run():
        yield


def progress_reporter() -> Callable[[str], object]:
    """Return the function with which the running tool tells its client what it is doing. Any thread may call it."""
    return _news.get()


def tool_of(server: MCPServer) -> Callable[[Tool], Tool]:
    """Return a decorator that offers a function as one of this server's tools."""

    def register(function: Tool) -> Tool:
        @wraps(function)
        async def tool(*arguments: Any, context_of_call: Context, **named: Any) -> Any:
            lines: asyncio.Queue[str] = asyncio.Queue()
            loop = asyncio.get_running_loop()
            _news.set(lambda line: loop.call_soon_threadsafe(lines.put_nowait, line))
            reporting = asyncio.create_task(_report(context_of_call, lines))
            _request.set(context_of_call.request_context.request)
            try:
                return await function(*arguments, **named)
            except UsageError as error:
                raise ToolError(str(error)) from None
            finally:
                reporting.cancel()

        _ask_for_context(tool, function)
        server.tool()(tool)
        return function

    return register


def _ask_for_context(tool: Any, function: Tool) -> None:
    """The SDK reads a tool's signature. It fills in a `Context`, and shows the client the other parameters."""
    signature = inspect.signature(function)
    context = inspect.Parameter("context_of_call", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    tool.__signature__ = signature.replace(parameters=[*signature.parameters.values(), context])
    tool.__annotations__ = {**function.__annotations__, context.name: Context}


async def _report(context: Context, lines: asyncio.Queue[str]) -> None:
    """Pass each line on, and repeat the last whenever nothing new has come for a while."""
    line = "working"
    for count in itertools.count(1):
        with suppress(TimeoutError):
            async with asyncio.timeout(_HEARTBEAT_SECONDS):
                line = await lines.get()
        await context.report_progress(count, message=line)
