"""The Python API: one function for a report, and the services for everything else."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import UsageError
from research_assistant.ambient.daemon import AmbientDaemon
from research_assistant.ambient_service import AmbientService
from research_assistant.config import Settings
from research_assistant.intake import make_request
from research_assistant.records import Event, Request, Result
from research_assistant.report.export import export
from research_assistant.service import ResearchService

__all__ = [
    "AmbientDaemon",
    "AmbientService",
    "Event",
    "Evidence",
    "Request",
    "ResearchService",
    "Result",
    "Settings",
    "UsageError",
    "export",
    "research",
]


def research(
    question: str, sources: Sequence[str | Path] = (), settings: Settings | None = None, **options: Any
) -> Result:
    """Research and wait. `options` are further fields of `Request`. In async code, use `ResearchService.research`."""
    request = make_request(question=question, sources=[str(source) for source in sources], **options)
    with ResearchService(settings) as service:
        return asyncio.run(service.research(request))
