"""`kb_search`: ask a knowledge base over MCP. If it is down, the run goes on and says so."""

import asyncio
import logging
import os
import shlex
import sysconfig
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.tables.asking import TableAnswer
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import require_extra
from evidencekit.language.scripts import language_of
from research_assistant.domain.findings import Found, Notice
from research_assistant.sources.base import Setup, Source
from research_assistant.sources.computed import computed_finding
from research_assistant.sources.mcp_connection import SECONDS, Connection, detail_of
from research_assistant.store.journal import Journal

log = logging.getLogger(__name__)


class _Reply(BaseModel):
    answered: bool
    evidence: list[Evidence]
    table: TableAnswer | None = None


class KnowledgeBase(Source):
    """An MCP server with a `kb_search` tool, started by KB_COMMAND when it is first asked."""

    def __init__(self, command: str, journal: Journal, as_guest: bool = False) -> None:
        self._as_guest = as_guest  # the knowledge base is the operator's, so an account sees what is shared with all
        self._command = command
        self._journal = journal
        self._connection = Connection(self._connect)

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self | None:
        """Take part if there is a knowledge base, unless the request brings its own material."""
        command = setup.settings.kb_command
        if not command or setup.request.supplied:
            return None
        return cls(command, setup.journal, as_guest=not setup.is_for_operator)

    def _connect(self) -> Any:
        require_extra("KB_COMMAND", "mcp", "mcp")
        from mcp import Client, StdioServerParameters

        program, *arguments = _command_line(self._command)
        guest = {"KB_AS_GUEST": "true"} if self._as_guest else {}
        return Client(StdioServerParameters(command=program, args=arguments, env={**os.environ, **guest}))

    async def close(self) -> None:
        """Stop the server."""
        await self._connection.close()

    async def ask(self, part: SubQuestion, characters: int) -> Found:
        """Ask for quotes, and keep those that really are in the snapshots that come with them."""
        try:
            reply = await self._search(part, characters)
        except Exception as error:  # a boundary: the research goes on without the knowledge base
            log.info("the knowledge base failed", exc_info=True)
            return Found(notices=[Notice("kb_failed", reason="kb_down", detail=detail_of(error))])
        evidence = list(filter(_is_in_its_snapshot, reply.evidence))
        await self._journal.note("kb_search", question=part.text, evidence=len(evidence))
        if reply.table and all(map(_is_in_its_snapshot, reply.table.evidence)):
            return computed_finding(Found(), reply.table, language_of(part.text))
        if not reply.answered:
            return Found(looked=True)
        return Found(evidence, answered=bool(evidence), looked=True)

    async def _search(self, part: SubQuestion, characters: int) -> _Reply:
        arguments = {"question": part.text, "context": part.context, "characters": characters}
        async with asyncio.timeout(SECONDS):
            client = await self._connection.client()
            result = await client.call_tool("kb_search", arguments)
        if result.is_error:
            raise RuntimeError(result.content[0].text)
        return _Reply.model_validate(result.structured_content)


def _is_in_its_snapshot(item: Evidence) -> bool:
    return item.quote in item.snapshot and digest(item.snapshot) == item.sha256


def _command_line(command: str) -> list[str]:
    program, *arguments = [word.strip('"') for word in shlex.split(command, posix=os.name != "nt")]
    for name in (program, f"{program}.exe"):
        beside_python = Path(sysconfig.get_path("scripts"), name)  # .venv need not be on the PATH
        if beside_python.is_file():
            return [str(beside_python), *arguments]
    return [program, *arguments]
