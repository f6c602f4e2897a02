"""Any MCP server's tools as a source. What a tool returns is kept, and quoted, as a document."""

import asyncio
import json
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Self
from urllib.parse import quote, urlencode

from pydantic import BaseModel, ValidationError

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.clock import stamp
from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import Failure, UsageError, require_extra
from evidencekit.core.text import clip, one_line
from evidencekit.documents import Document, read_bytes
from evidencekit.models.chat import Tool
from research_assistant.config import Settings
from research_assistant.domain.findings import Notice
from research_assistant.sources.base import Haul, Setup, Source
from research_assistant.sources.mcp_connection import SECONDS, Connection, detail_of

log = logging.getLogger(__name__)

_MOST_TOOLS = 20  # each is described in every prompt
_MOST_LISTINGS = 50  # pages of tools
_LONGEST_NAME = 64  # what OpenAI's protocol allows
_LONGEST_DESCRIPTION = 400


class _Server(BaseModel):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: str = ""
    headers: dict[str, str] = {}
    tools: list[str] | None = None


class _Config(BaseModel):
    mcpServers: dict[str, _Server]


class McpTools(Source):
    """`mcp://NAME`: a server in the MCP_CONFIG file.

    A page can talk a model into a call, so only the tools that the file lists, or else those that declare
    themselves read-only, are used.
    """

    schemes = ("mcp",)

    def __init__(self, name: str, server: _Server, setup: Setup) -> None:
        self._name = name
        self._server = server
        self._setup = setup
        self._connection = Connection(self._connect)
        self._listing: asyncio.Task[dict[str, Any] | Failure] | None = None

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self:
        """Look the server up. It is started when it is first asked."""
        require_extra("mcp://", "mcp", "mcp")
        name = place.partition("://")[2]
        return cls(name, await asyncio.to_thread(_configured, name, setup.settings), setup)

    @asynccontextmanager
    async def _connect(self) -> AsyncIterator[Any]:
        import httpx2
        from mcp import Client, StdioServerParameters
        from mcp.client.stdio import stdio_client
        from mcp.client.streamable_http import streamable_http_client

        server = self._server
        if server.command:
            program = StdioServerParameters(command=server.command, args=server.args, env=server.env)
            async with Client(stdio_client(program, errlog=sys.__stderr__ or sys.stderr)) as client:
                yield client
            return
        http = httpx2.AsyncClient(headers=server.headers, timeout=SECONDS)
        async with http, Client(streamable_http_client(server.url, http_client=http)) as client:
            yield client

    async def close(self) -> None:
        """Disconnect."""
        if self._listing:
            self._listing.cancel()
        await self._connection.close()

    async def _usable(self) -> dict[str, Any] | Failure:
        """Return the tools that may be used, by the names that a model knows them under."""
        self._listing = self._listing or asyncio.create_task(self._list())
        return await asyncio.shield(self._listing)

    async def _list(self) -> dict[str, Any] | Failure:
        try:
            offered = await asyncio.wait_for(self._all_tools(), SECONDS)
        except Exception as error:  # a boundary: the research goes on without this server
            log.info("listing the tools of %s failed", self._name, exc_info=True)
            return Failure("mcp_down", detail_of(error))
        usable = [tool for tool in offered if self._may_use(tool)]
        if not usable or len(usable) > _MOST_TOOLS:
            names = ", ".join(tool.name for tool in offered)
            return Failure(
                "no_tools", f'list 1 to {_MOST_TOOLS} harmless ones as "tools" in MCP_CONFIG; it has {names}'
            )
        return {_safe_name(f"{self._name}__{tool.name}"): tool for tool in usable}

    async def _all_tools(self) -> list[Any]:
        client = await self._connection.client()
        tools, cursor = [], None
        for _ in range(_MOST_LISTINGS):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            cursor = page.next_cursor
            if not cursor:
                break
        return tools

    def _may_use(self, tool: Any) -> bool:
        if self._server.tools is not None:
            return tool.name in self._server.tools
        return bool(tool.annotations and tool.annotations.read_only_hint)

    async def tools(self) -> list[Tool]:
        """Return the tools for a researcher."""
        usable = await self._usable()
        if isinstance(usable, Failure):
            return []
        return [Tool(name, _description(tool), tool.input_schema) for name, tool in usable.items()]

    def notice(self, failure: Failure) -> Notice:
        """Say that the server failed."""
        return Notice("source_failed", f"mcp://{self._name}", failure.reason, failure.detail)

    async def gather(self, part: SubQuestion, wider: bool) -> Haul:
        """Give the question to each tool that needs only one text. A researcher with tools chooses for itself."""
        usable = await self._usable()
        if isinstance(usable, Failure):
            return Haul(notices=[self.notice(usable)])
        searches = {name: argument for name, tool in usable.items() if (argument := _only_text(tool))}
        if not searches:
            needs_a_model = Failure("no_tools", "none takes just a question, so only a deep run's model can call them")
            return Haul() if self._setup.has_tool_users else Haul(notices=[self.notice(needs_a_model)])
        results = [await self.call(name, {argument: part.whole}) for name, argument in searches.items()]
        documents = [result for result in results if isinstance(result, Document)]
        if documents:
            return Haul.of(documents)
        return Haul(notices=[self.notice(result) for result in results if isinstance(result, Failure)])

    async def call(self, name: str, arguments: dict[str, Any]) -> Document | Failure:
        """Call a tool, under the run's breaker."""
        usable = await self._usable()
        if isinstance(usable, Failure):
            return usable
        tool = usable[name].name
        text = await self._setup.guard.call(f"mcp://{self._name}", lambda: self._text_from(tool, arguments), SECONDS)
        if isinstance(text, Failure):
            return text
        url = f"mcp://{quote(self._name, safe='')}/{quote(tool, safe='')}?{urlencode(arguments)}"
        document = await asyncio.to_thread(read_bytes, text.encode("utf-8", "replace"), "result.md")
        if isinstance(document, Failure):
            return document
        now = stamp(self._setup.journal.clock())
        return Document(url, one_line(f"{self._name}: {tool}"), document.blocks, True, via="mcp", accessed_at=now)

    async def _text_from(self, tool: str, arguments: dict[str, Any]) -> str | Failure:
        try:
            client = await self._connection.client()
            result = await client.call_tool(tool, arguments)
        except Exception as error:  # a boundary, as above
            log.info("the tool %s of %s failed", tool, self._name, exc_info=True)
            return Failure("mcp_down", detail_of(error), transient=True)
        parts = [getattr(part, "resource", part) for part in result.content]
        text = "\n\n".join(part.text for part in parts if hasattr(part, "text"))
        if result.is_error:
            return Failure("tool_failed", clip(one_line(text), 160))
        return text or json.dumps(result.structured_content or "", ensure_ascii=False)


def _configured(name: str, settings: Settings) -> _Server:
    if settings.mcp_config is None:
        raise UsageError(
            f'mcp://{name} needs MCP_CONFIG: a file like {{"mcpServers": {{"{name}": {{"command": ...}}}}}}'
        )
    try:
        servers = _Config.model_validate_json(read_text(settings.mcp_config)).mcpServers
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"{settings.mcp_config}: {'.'.join(map(str, first['loc']))} {first['msg']}") from None
    if name not in servers:
        raise UsageError(f"{settings.mcp_config} has no server {name!r}; it has {', '.join(servers) or 'none'}")
    if not (servers[name].command or servers[name].url):
        raise UsageError(f'{settings.mcp_config}: {name} needs a "command" or a "url"')
    return servers[name]


def _safe_name(name: str) -> str:
    return "".join(each if each.isascii() and each.isalnum() else "_" for each in name)[-_LONGEST_NAME:]


def _description(tool: Any) -> str:
    return clip(one_line(tool.description or tool.name), _LONGEST_DESCRIPTION)


def _only_text(tool: Any) -> str | None:
    """Return the name of a tool's one required argument, if that is a text."""
    match tool.input_schema:
        case {"required": [str(name)], "properties": dict(properties)} if isinstance(properties.get(name), dict):
            return name if properties[name].get("type") == "string" else None
    return None
