"""Search with no key, through the ddgs library."""

import asyncio
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Self

from evidencekit.core.outcomes import Failure, UsageError
from evidencekit.core.text import clip
from evidencekit.core.threads import abandonable
from evidencekit.language.scripts import Language
from evidencekit.net.certificates import bundle_path
from evidencekit.net.proxies import miswritten, proxy_for, through
from research_assistant.config import Settings
from research_assistant.sources.engines.exchange import PAGE, results_in
from research_assistant.sources.search import SearchResult

_REGIONS = {"en": "us-en", "zh": "cn-zh"}
_ENOUGH = 10  # results: one page of one back end, after which the slow ones are not waited for
_HEAD_START = 0.05  # of the deadline, before the next back end is asked as well
_ENCYCLOPAEDIAS = ("wikipedia", "grokipedia")  # they give one result at most

Results = list[SearchResult] | Failure


@dataclass(frozen=True)
class Ddgs:
    """Several public engines. Each is asked by itself, since ddgs gives nothing until its slowest has ended."""

    seconds: float
    backends: tuple[str, ...] = ()
    region: str | None = None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """Use FETCH_TIMEOUT, SEARCH_BACKEND and SEARCH_REGION."""
        backends = tuple(name.lower() for name in settings.search_backend if name.lower() != "auto")
        if backends and (unknown := set(backends) - set(_available())):  # ddgs would quietly ask all the others
            raise UsageError(f"SEARCH_BACKEND: ddgs has no {min(unknown)}; choose from {', '.join(_available())}")
        return cls(settings.fetch_timeout, backends, settings.search_region)

    async def search(self, query: str, language: Language) -> Results:
        """Ask for the first page of results."""
        return await self.search_page(query, language, 1)

    async def search_page(self, query: str, language: Language, page: int) -> Results:
        """Ask one back end after another until there are enough results. At the deadline, keep what has come."""
        proxy = proxy_for("https://duckduckgo.com")
        if problem := miswritten(proxy):
            return problem
        waiting = list(self.backends) or list(await asyncio.to_thread(_available))
        ask = partial(self._ask, query, self.region or _REGIONS[language], page, proxy)
        answers: list[Results] = []
        asking: set[asyncio.Task[Results]] = set()
        try:
            async with asyncio.timeout(self.seconds):
                while (waiting or asking) and len(_merged(answers)) < _ENOUGH:
                    if waiting:
                        asking.add(asyncio.create_task(abandonable(partial(ask, waiting.pop(0)))))
                    pause = self.seconds * _HEAD_START
                    done, asking = await asyncio.wait(asking, timeout=pause, return_when=asyncio.FIRST_COMPLETED)
                    answers += [task.result() for task in done]
        except TimeoutError:
            answers.append(Failure("timeout", f"no back end answered in {self.seconds:g} s{through(proxy)}", True))
        finally:
            for task in asking:
                task.cancel()
        return _merged(answers) or answers[-1]

    def _ask(self, query: str, region: str, page: int, proxy: str | None, backend: str) -> Results:
        import ddgs
        from ddgs.exceptions import DDGSException

        try:
            engine = ddgs.DDGS(timeout=max(1, int(self.seconds / 2)), proxy=proxy, verify=bundle_path())
            found = engine.text(query, region=region, max_results=PAGE, page=page, backend=backend)
        except DDGSException as error:  # it raises alike for no results, throttling and no network
            detail = f"nothing came back, possibly throttled or offline ({clip(str(error), 80)}){through(proxy)}"
            return Failure("search_failed", detail, transient=True)
        return results_in("ddgs", found, "href", "body")


def _available() -> list[str]:
    from ddgs.engines import ENGINES

    return sorted(ENGINES["text"], key=lambda name: (name in _ENCYCLOPAEDIAS, name != "duckduckgo", name))


def _merged(answers: list[Results]) -> list[SearchResult]:
    """Take each back end's first result, then each one's second, and so on."""
    lists = [answer for answer in answers if not isinstance(answer, Failure)]
    by_url: dict[str, SearchResult] = {}
    for rank in zip_longest(*lists):
        for result in filter(None, rank):
            by_url.setdefault(result.url, result)
    return list(by_url.values())
