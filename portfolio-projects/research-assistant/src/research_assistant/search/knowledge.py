"""`kb_search`: ask a knowledge base over MCP. If it is down, the run goes on and says so."""

import asyncio
import os
import shlex
import sys
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import require_extra
from evidencekit.core.text import clip, squeeze
from research_assistant.records import Found, Notice
from research_assistant.store.journal import Journal

_SECONDS = 120


class _Reply(BaseModel):
    answered: bool
    evidence: list[Evidence]


class KnowledgeBase:
    def __init__(self, command: str, journal: Journal) -> None:
        self._command, self._journal = command, journal
        self._holder: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._closing = asyncio.Event()

    async def _hold(self) -> None:
        """The SDK's client must be opened and closed by one task, and researchers are many."""
        try:
            require_extra("KB_COMMAND", "mcp", "mcp")
            from mcp import Client, StdioServerParameters

            program, *arguments = (word.strip('"') for word in shlex.split(self._command, posix=os.name != "nt"))
            beside = Path(sys.executable).with_name(Path(program).name)  # .venv need not be on the PATH
            command = str(beside) if program == beside.name and beside.exists() else program
            async with Client(StdioServerParameters(command=command, args=arguments, env=dict(os.environ))) as client:
                self._client.set_result(client)
                await self._closing.wait()
        except Exception as error:  # handed to whoever asks
            if not self._client.done():
                self._client.set_exception(error)

    async def close(self) -> None:
        self._closing.set()
        if self._holder:
            if not self._client.done():
                self._holder.cancel()
            await asyncio.gather(self._holder, return_exceptions=True)

    async def ask(self, part: SubQuestion, characters: int) -> Found:
        self._holder = self._holder or asyncio.create_task(self._hold())
        try:
            async with asyncio.timeout(_SECONDS):
                client = await asyncio.shield(self._client)
                result = await client.call_tool(
                    "kb_search", {"question": part.text, "context": part.context, "characters": characters}
                )
            if result.is_error:
                raise RuntimeError(result.content[0].text)
            reply = _Reply.model_validate(result.structured_content)
        except Exception as error:  # a degradation boundary
            cause: BaseException = error
            while isinstance(cause, ExceptionGroup):
                cause = cause.exceptions[0]
            return Found(
                notices=[Notice("kb_failed", reason="kb_down", detail=clip(squeeze(str(cause) or repr(cause)), 160))]
            )
        evidence = [
            item for item in reply.evidence if item.quote in item.snapshot and digest(item.snapshot) == item.sha256
        ]
        await self._journal.note("kb_search", question=part.text, evidence=len(evidence))
        return Found(evidence if reply.answered else [], reply.answered and bool(evidence), looked=True)
