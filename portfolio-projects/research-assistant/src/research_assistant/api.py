"""The offered names: one function for a report, the services for everything else, and what a plug-in needs."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import UsageError
from research_assistant.ambient.daemon import AmbientDaemon
from research_assistant.config import Settings
from research_assistant.domain.audit import Audit
from research_assistant.domain.findings import Found
from research_assistant.domain.report import Report
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.domain.run import Event
from research_assistant.report.export import export
from research_assistant.services.ambient import AmbientService
from research_assistant.services.auditing import AuditService
from research_assistant.services.intake import make_request
from research_assistant.services.research import ResearchService
from research_assistant.sources.base import Advisor, Deepener, Haul, Setup, Source
from research_assistant.sources.search import SearchEngine, SearchResult

__all__ = [
    "Advisor",
    "AmbientDaemon",
    "AmbientService",
    "Audit",
    "AuditService",
    "Deepener",
    "Event",
    "Evidence",
    "Found",
    "Haul",
    "Report",
    "Request",
    "ResearchService",
    "Result",
    "SearchEngine",
    "SearchResult",
    "Settings",
    "Setup",
    "Source",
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
