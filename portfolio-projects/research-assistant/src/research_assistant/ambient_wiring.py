"""Builds a shift's adapters from the settings."""

import asyncio
from pathlib import Path

from evidencekit.core.clock import stamp
from evidencekit.core.outcomes import Failure
from evidencekit.models.client import Usage
from evidencekit.models.providers import model_client
from evidencekit.net.policy import AddressPolicy
from research_assistant.ambient.inbox import Inbox
from research_assistant.ambient.model import Capture, Change, Grade
from research_assistant.ambient.model_grader import grade_with_model
from research_assistant.ambient.recorder import Recorder
from research_assistant.ambient.shift import Shifts
from research_assistant.ambient.watch_store import WatchStore
from research_assistant.ambient.watcher import Watcher
from research_assistant.browser_tool import job_for, wanted_browser
from research_assistant.records import Request, Result
from research_assistant.service import ResearchService


def shifts_for(service: ResearchService, store: WatchStore, inbox: Inbox, locks: Path) -> Shifts:
    settings = service.settings

    async def research(request: Request, run_id: str) -> Result:
        started = await asyncio.to_thread(service.runs.exists, run_id)
        return await (service.resume(run_id) if started else service.research(request, run_id=run_id))

    async def grade(topic: str, changes: list[Change], by_rule: Grade) -> tuple[Grade, int]:
        usage = Usage()
        client = model_client(settings, service.wiring.guard(), usage)
        if client is None:
            return by_rule, 0
        try:
            graded = await grade_with_model(client, topic, changes, by_rule)
            return graded, usage.prompt_tokens + usage.completion_tokens
        finally:
            await client.chat.close()

    async def render(url: str, policy: AddressPolicy, asked: bool) -> Capture | Failure:
        if not (asked or settings.enable_browser):
            return Failure("needs_browser", "its text is drawn by scripts; give the watch --browser")
        tool = wanted_browser(settings)
        page = tool if isinstance(tool, Failure) else await tool.rendered_html(url, job_for(settings, policy))
        if isinstance(page, Failure):
            return page
        final, markup = page
        return Capture(
            markup.encode("utf-8", "replace"), final, "text/html", "utf-8", "browser", stamp(service.clock())
        )

    policy = AddressPolicy(tuple(settings.allow_private_hosts))
    watcher = Watcher(policy, settings.fetch_timeout, lambda: service.wiring.search(service.wiring.guard()), render)
    return Shifts(store, Recorder(store, inbox), watcher, inbox.rules, service.clock, locks, research, grade)
