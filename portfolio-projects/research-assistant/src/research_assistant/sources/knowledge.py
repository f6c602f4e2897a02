"""`kb_search`: ask a knowledge base over MCP. If it is down, the run goes on and says so."""

import asyncio
import logging
import os
import shlex
import sys
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import innermost, require_extra
from evidencekit.core.text import clip, squeeze
from research_assistant.domain.findings import Found, Notice
from research_assistant.sources.base import Setup, Source
from research_assistant.store.journal import Journal

log = logging.getLogger(__name__)

_SECONDS = 120


class _Reply(BaseModel):
    answered: bool
    evidence: list[Evidence]


class KnowledgeBase(Source):
    """An MCP server with a `kb_search` tool, started by KB_COMMAND when it is first asked."""

    def __init__(self, command: str, journal: Journal) -> None:
        self._command = command
        self._journal = journal
        self._holder: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self | None:
        """Take part if there is a knowledge base, unless the request brings its own material."""
        command = setup.settings.kb_command
        return cls(command, setup.journal) if command and not setup.request.supplied else None

    async def _hold(self) -> None:
        """The SDK's client must be opened and closed by one task, and researchers are many."""
        try:
            require_extra("KB_COMMAND", "mcp", "mcp")
            from mcp import Client, StdioServerParameters

            program, *arguments = _command_line(self._command)
            async with Client(StdioServerParameters(command=program, args=arguments, env=dict(os.environ))) as client:
                self._client.set_result(client)
                await self._closing.wait()
        except Exception as error:  # handed to whoever asks
            log.info("the connection to the knowledge base ended", exc_info=True)
            if not self._client.done():
                self._client.set_exception(error)

    async def close(self) -> None:
        """Stop the server."""
        self._closing.set()
        if self._holder:
            if not self._client.done():
                self._holder.cancel()
            await asyncio.gather(self._holder, return_exceptions=True)

    async def ask(self, part: SubQuestion, characters: int) -> Found:
        """Ask for quotes, and keep those that really are in the snapshots that come with them."""
        try:
            reply = await self._search(part, characters)
        except Exception as error:  # a boundary: the research goes on without the knowledge base
            log.info("the knowledge base failed", exc_info=True)
            cause = innermost(error)
            detail = clip(squeeze(str(cause) or repr(cause)), 160)
            return Found(notices=[Notice("kb_failed", reason="kb_down", detail=detail)])
        evidence = [
            item for item in reply.evidence if item.quote in item.snapshot and digest(item.snapshot) == item.sha256
        ]
        await self._journal.note("kb_search", question=part.text, evidence=len(evidence))
        if not reply.answered:
            return Found(looked=True)
        return Found(evidence, answered=bool(evidence), looked=True)

    async def _search(self, part: SubQuestion, characters: int) -> _Reply:
        self._holder = self._holder or asyncio.create_task(self._hold())
        arguments = {"question": part.text, "context": part.context, "characters": characters}
        async with asyncio.timeout(_SECONDS):
            client = await asyncio.shield(self._client)
            result = await client.call_tool("kb_search", arguments)
        if result.is_error:
            raise RuntimeError(result.content[0].text)
        return _Reply.model_validate(result.structured_content)


def _command_line(command: str) -> list[str]:
    program, *arguments = [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
    beside_python = Path(sys.executable).with_name(Path(program).name)  # .venv need not be on the PATH
    if program == beside_python.name and beside_python.exists():
        program = str(beside_python)
    return [program, *arguments]
