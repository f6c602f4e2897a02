"""The real research assistant, set up for a lesson: a temporary home, a local search engine, none of your settings."""

import asyncio
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pydantic_settings import BaseSettings, PydanticBaseSettingsSource

from coursekit.lesson import Options
from coursekit.mock import real_model
from coursekit.pages import PageServer
from evidencekit.core.outcomes import UsageError
from research_assistant.browser_tool import BrowserTool, Job, browser_problem, get_browser_tool, job_for
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.domain.result import Result
from research_assistant.services.research import ResearchService
from research_assistant.services.verifying import verify_report

T = TypeVar("T")


class LessonSettings(Settings):
    @classmethod
    def settings_customise_sources(
        cls, settings_cls: type[BaseSettings], init_settings: PydanticBaseSettingsSource, *_: Any, **__: Any
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Arguments only. A key that is exported in your shell must not turn an offline lesson into a bill."""
        return (init_settings,)


def wait(work: Coroutine[Any, Any, T]) -> T:
    """On another thread, because sync Playwright keeps an event loop running on this one."""
    with ThreadPoolExecutor(1) as worker:
        return worker.submit(asyncio.run, work).result()


@dataclass(frozen=True)
class Product:
    home: Path
    options: Options

    def settings(self, site: PageServer, **changes: Any) -> Settings:
        values: dict[str, Any] = {
            "research_home": self.home,
            "local_models": "off",
            "searxng_url": site.url,
            "allow_private_hosts": [site.host],
            "browser_domain_allowlist": [site.host],
            "browser_headless": not self.options.headed,
            "browser_page_timeout": 60,
            "fetch_timeout": 60,
        }
        if self.options.real:
            model = real_model()
            values |= {"openai_base_url": model.base_url, "llm_model": model.name, "openai_api_key": model.key or None}
            values["llm_extra_body"] = model.extra_body
        return LessonSettings(**values | changes)

    def tool(self, site: PageServer) -> BrowserTool:
        """The process's one tool. Give each call a `job`, which holds the limits for this site."""
        settings = self.settings(site, enable_browser=True)
        if (tool := get_browser_tool(settings)) is None:
            raise UsageError(str(browser_problem(settings)))
        return tool

    def job(self, site: PageServer) -> Job:
        return job_for(self.settings(site))

    def research(self, site: PageServer, question: str, **changes: Any) -> tuple[Result, list[str]]:
        """The result, and what the router decided for each part of the question."""
        with ResearchService(self.settings(site, **changes)) as service:
            result = wait(service.research(Request(question=question, memory=False, reports_dir=None)))
            events = [event.data for event in service.runs.events(result.run_id) if event.kind == "browser"]
        return result, sorted({f"{event['decision']}: {event['why']}" for event in events})

    def verify(self, site: PageServer, report: str, *, live: bool = False) -> list[str]:
        """The problems that `research-assistant verify` would print."""
        with ResearchService(self.settings(site)) as service:
            return wait(verify_report(service.settings, service.runs, report, live=live)).problems


@contextmanager
def product(options: Options) -> Iterator[Product]:
    with TemporaryDirectory() as home:
        try:
            yield Product(Path(home), options)
        finally:
            values: dict[str, Any] = {"enable_browser": True, "browser_headless": not options.headed}
            if tool := get_browser_tool(LessonSettings(**values)):
                tool.shut_down()  # it starts again when it is next needed
