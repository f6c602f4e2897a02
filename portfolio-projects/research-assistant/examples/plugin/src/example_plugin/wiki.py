"""A search engine: a MediaWiki's own, with `SEARCH_ENGINE=wiki`."""

import os

import aiohttp

from evidencekit.api import Failure
from research_assistant.api import SearchEngine, SearchResult, Settings


class Wiki(SearchEngine):
    """Its results are then read and cited like any others."""

    def __init__(self, settings: Settings) -> None:
        self._api = os.environ["WIKI_API"]  # such as https://wiki.example.org/w/api.php

    async def search(self, query: str, language: str) -> list[SearchResult] | Failure:
        """Ask once."""
        try:
            async with aiohttp.request("GET", self._api, params={"action": "opensearch", "search": query}) as response:
                _, titles, snippets, urls = await response.json()
        except aiohttp.ClientError as error:
            return Failure("connection", str(error), transient=True)
        return [SearchResult(*found) for found in zip(urls, titles, snippets, strict=True)]
