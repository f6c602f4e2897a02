"""The pages that a site lists in its sitemaps."""

import asyncio
import zlib
from urllib.parse import urljoin

from lxml import etree

from evidencekit.core.outcomes import UnreadableError
from evidencekit.documents.reader import gunzip
from evidencekit.net.fetcher import Fetcher
from evidencekit.net.transport import Response

_MOST_SITEMAPS = 8


async def listed_pages(fetcher: Fetcher, folder: str) -> list[str]:
    """Return the addresses in the sitemaps that robots.txt names, and in those at the usual places."""
    robots = await fetcher.robots(folder)
    waiting = [*robots.sitemaps, f"{folder}/sitemap.xml", urljoin(folder, "/sitemap.xml")]
    asked: set[str] = set()
    pages: list[str] = []
    while waiting and len(asked) < _MOST_SITEMAPS:
        url = waiting.pop(0)
        if url in asked:
            continue
        asked.add(url)
        response = await fetcher.get(url)
        if isinstance(response, Response):
            found_pages, further_maps = await asyncio.to_thread(_read, response.body)
            pages += found_pages
            waiting += further_maps
    return pages


def _read(body: bytes) -> tuple[list[str], list[str]]:
    """Return the pages in a sitemap, and the sitemaps in an index of them."""
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(gunzip(body).lstrip(), parser)
    except (etree.XMLSyntaxError, zlib.error, UnreadableError):
        return [], []
    if root is None:
        return [], []
    return _addresses(root, "url"), _addresses(root, "sitemap")


def _addresses(root: etree._Element, parent: str) -> list[str]:
    return [(place.text or "").strip() for place in root.iterfind(f".//{{*}}{parent}/{{*}}loc")]
