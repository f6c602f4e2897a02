"""Settings in, one run's adapters out. Nothing else builds them."""

import asyncio
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from evidencekit.answering.questions import SubQuestion
from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import Guard
from evidencekit.models.client import ModelClient
from evidencekit.models.local import LocalModels
from evidencekit.models.providers import model_client
from evidencekit.models.vision import file_reader, vision_model
from evidencekit.net.fetcher import Fetcher
from evidencekit.net.pages import PageReader
from evidencekit.net.policy import AddressPolicy
from research_assistant.browser.assistance import assisted
from research_assistant.browser.job import Job
from research_assistant.browser.routing import Router
from research_assistant.browser_tool import job_for, wanted_browser
from research_assistant.config import Settings
from research_assistant.records import Found, Notice, Request, Result
from research_assistant.reliability.budget import Budget, Ledger
from research_assistant.reliability.publisher import Publisher
from research_assistant.reliability.sandbox import Sandbox
from research_assistant.research.context import Engine, Limits, RunContext
from research_assistant.research.engines.extractive import ExtractiveEngine
from research_assistant.research.engines.model import ModelEngine
from research_assistant.search.engines import Ddgs, Searxng, WebSearch
from research_assistant.search.knowledge import KnowledgeBase
from research_assistant.search.library import Library, is_url
from research_assistant.search.web import Web
from research_assistant.store.journal import Journal
from research_assistant.store.memory import MemoryStore


@dataclass
class Wiring:
    """Each governing mechanism has a method, so that the chaos benchmark can wire it out."""

    settings: Settings
    models: LocalModels | None = None

    def guard(self) -> Guard:
        s = self.settings
        return Guard(s.max_retries, s.retry_backoff, 30, s.breaker_threshold, s.breaker_cooldown)

    def budget(self) -> Budget:
        s = self.settings
        return Budget(s.soft_token_limit, s.hard_token_limit, s.max_run_cost or math.inf, s.model_prices)

    def limits(self) -> Limits:
        return Limits(self.settings.max_reviews, self.settings.max_steps, memory_days=self.settings.memory_days)

    def publisher(self, journal: Journal, guard: Guard) -> Publisher:
        return Publisher(journal.store, guard, journal.clock, self.settings.fetch_timeout)

    def search(self, guard: Guard) -> WebSearch:
        url, seconds = self.settings.searxng_url, self.settings.fetch_timeout
        return WebSearch(Searxng(url, seconds) if url else Ddgs(seconds), guard, seconds + 1)

    def policy(self, request: Request) -> AddressPolicy:
        policy = AddressPolicy(
            tuple(self.settings.allow_private_hosts), tuple(request.include_domains), tuple(request.exclude_domains)
        )
        # The operator's own --source is trusted. A remote caller's is not.
        return policy.allowing(filter(is_url, request.sources)) if request.readable is None else policy

    @asynccontextmanager
    async def run(
        self, request: Request, journal: Journal, memory: MemoryStore, earlier: Result | None
    ) -> AsyncIterator[RunContext]:
        settings, guard = self.settings, self.guard()

        async def retrying(service: str, failure: Failure, wait: float) -> None:
            await journal.note("retry", service=service, reason=failure.reason, wait=round(wait, 2))

        async def spent(call: dict[str, Any]) -> None:
            await journal.note("model", **call)

        guard.on_retry = retrying
        ledger = Ledger(self.budget(), spent)
        for event in await asyncio.to_thread(journal.store.events, journal.run_id):
            if event.kind == "model":  # a resumed run has already spent this
                ledger.add(event.data)
        async with AsyncExitStack() as stack:
            client = model_client(settings, guard, ledger)
            if client:
                stack.push_async_callback(client.chat.close)
            engine: Engine = ModelEngine(client, journal) if client else ExtractiveEngine()
            reader = PageReader(Fetcher(self.policy(request), guard, settings.fetch_timeout), journal.clock)
            stack.push_async_callback(reader.fetcher.close)
            library = Library(request, journal, reader, settings.research_home / "indexes", self.models)
            if request.web or not (request.sources or request.supplied):
                library.web = Web(self.search(guard), reader, request, journal)
            if client:  # it reads more candidates than a report can quote, and chooses among them itself
                library.models, library.breadth = self.models and self.models.light(), 2
            library.read = file_reader(settings, client)
            if settings.kb_command and not request.supplied:
                library.advisor = knowledge = KnowledgeBase(settings.kb_command, journal)
                stack.push_async_callback(knowledge.close)
            stack.push_async_callback(library.close)
            yield RunContext(
                *(request, engine, library, journal, memory, ledger.usage, self.limits()),
                Sandbox(settings.code_timeout, settings.code_memory_mb),
                self.publisher(journal, guard),
                earlier,
                await self._deepener(request, journal, client),
            )

    async def _deepener(
        self, request: Request, journal: Journal, client: ModelClient | None
    ) -> Callable[[SubQuestion, Found], Awaitable[Found]] | None:
        if request.supplied or not (request.browser or self.settings.enable_browser):
            return None
        settings = self.settings
        if isinstance(tool := wanted_browser(settings), Failure):
            await journal.degraded(Notice("browser_unavailable", detail=tool.detail))
            return None

        def new_job() -> Job:
            job = replace(job_for(settings, self.policy(request)), models=self.models)
            return assisted(job, client, vision_model(settings, client)) if client else job

        return Router(tool, new_job, journal).deepen
