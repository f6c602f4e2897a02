"""Read a folder or a site into its lasting index outside a run, and embed all of it ahead of need."""

import asyncio
from collections import deque
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from evidencekit.core.clock import stamp
from evidencekit.core.outcomes import Unread, UsageError
from evidencekit.language.scripts import Language
from evidencekit.net.pages import PageReader
from evidencekit.retrieval.crawl import Crawler
from evidencekit.retrieval.folder_sync import sync_folder
from evidencekit.retrieval.index import PassageIndex
from evidencekit.retrieval.ranking import are_english
from research_assistant.domain.places import is_url
from research_assistant.domain.request import DEPTHS
from research_assistant.services.intake import locate
from research_assistant.services.research import ResearchService
from research_assistant.services.wiring.network import address_policy, page_reader
from research_assistant.sources.site import index_name


async def index_place(
    service: ResearchService, place: str, reader: PageReader, subject: str = ""
) -> tuple[PassageIndex, list[Unread]]:
    """Bring a place's index up to date. Return it, to be closed after use, and what could not be read."""
    wiring = await asyncio.to_thread(lambda: service.wiring)
    index = await asyncio.to_thread(wiring.open_index, index_name(place) if is_url(place) else place)
    if is_url(place):
        limits = DEPTHS["standard"]
        crawl = await Crawler(reader, index, place, subject).run(limits.site_pages, limits.site_seconds)
        return await asyncio.to_thread(index.only, crawl.confirmed), crawl.unread
    steps = sync_folder(index, Path(place), stamp(service.clock()))
    (last,) = await asyncio.to_thread(deque, steps, 1)
    return index, last.unread


async def embed_place(
    service: ResearchService, source: str, language: Language | None, progress: Callable[[int, int], None]
) -> tuple[int, list[Unread]]:
    """Embed every passage of a place, for questions in `language`. Return how many it has, and what was not read."""
    from evidencekit.retrieval.growing import GrowingVectors

    place = locate(source)
    models = service.models
    if models is None:
        raise UsageError("search by meaning needs the local models, and LOCAL_MODELS is off")
    reader = page_reader(service.settings, address_policy(service.settings).allowing(filter(is_url, [place])))
    try:
        index, unread = await index_place(service, place, reader)
    finally:
        await reader.fetcher.close()
    with closing(index):
        embedder = models.for_job("embedding", english=language != "zh" and are_english(index.openings()))
        if embedder is None:
            raise UsageError(models.problems[0] if models.problems else "LOCAL_MODELS=english embeds only English")
        steps = GrowingVectors(index, embedder).fill()
        while step := await asyncio.to_thread(next, steps, None):
            progress(*step)
        return index.size(), unread
