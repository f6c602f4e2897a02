"""Reading one document, from a file or a page."""

import asyncio
from pathlib import Path

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.documents import Document, read_file
from evidencekit.net.policy import AddressPolicy
from research_assistant.config import Settings
from research_assistant.domain.places import is_url
from research_assistant.services.intake import locate
from research_assistant.services.wiring.network import address_policy, page_reader


async def read_source(settings: Settings, source: str, readable: list[str] | None = None) -> Document | Failure:
    """Read a file or a page. A remote caller gets only `readable` folders, and no private host that is not allowed."""
    place = locate(source, readable)
    if is_url(place):
        policy = address_policy(settings)
        return await fetch_document(settings, place, policy.allowing([place]) if readable is None else policy)
    if Path(place).is_dir():
        raise UsageError(f"{source} is a folder; give one file")
    return await asyncio.to_thread(read_file, Path(place))


async def read_for_caller(settings: Settings, source: str, readable: list[str]) -> Document:
    """Like `read_source`, but a failure is a `UsageError`."""
    document = await read_source(settings, source, readable)
    if isinstance(document, Failure):
        raise UsageError(f"could not read {source} ({document})")
    return document


async def fetch_document(settings: Settings, url: str, policy: AddressPolicy) -> Document | Failure:
    """Read one page, if `policy` allows it."""
    reader = page_reader(settings, policy)
    try:
        page = await reader.read(url)
    finally:
        await reader.fetcher.close()
    return page if isinstance(page, Failure) else page.document
