"""The adapters of shifts and of the inbox."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evidencekit.core.clock import Clock, stamp
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import Failure
from evidencekit.net.policy import AddressPolicy
from evidencekit.team.rights import Rights
from evidencekit.team.spending import Allowance
from research_assistant.ambient.deliver.channels import apprise_sender
from research_assistant.ambient.deliver.inbox import Inbox
from research_assistant.ambient.deliver.outbox import Sender
from research_assistant.ambient.recorder import ShiftRecorder
from research_assistant.config import Settings
from research_assistant.domain.watch import Capture, Change, Grade, Rules
from research_assistant.services.wiring.network import address_policy
from research_assistant.sources.search import WebSearch
from research_assistant.store.unit_of_work import UnitOfWork

if TYPE_CHECKING:
    from evidencekit.models.local.models import LocalModels
    from research_assistant.ambient.detect.watcher import Watcher
    from research_assistant.ambient.grade.judge import Judge
    from research_assistant.ambient.shift import Reports, Researcher, ShiftRunner
    from research_assistant.services.wiring.research import Wiring

_SWITCHES = (
    "schedules",
    "source_watch",
    "incremental_run",
    "proactivity",
    "inbox",
    "period_budget",
    "adaptive_scan",
    "heartbeat",
)


def rules_from(settings: Settings) -> Rules:
    """Return the ambient rules. Each switch is on unless the user has set it to false."""
    given = settings.model_dump(exclude_unset=True)
    switches = {name: given.get(f"enable_{name}", True) for name in _SWITCHES}
    return Rules(
        settings.zone(),
        first_look=settings.report_first_look,
        quota=settings.daily_interrupt_quota,
        quiet_hours=settings.quiet_hours,
        daily_tokens=settings.daily_token_budget,
        max_backoff=settings.max_backoff,
        absence_seconds=settings.absence_seconds,
        keep_days=settings.keep_days,
        **switches,
    )


def senders_from(settings: Settings) -> dict[str, Sender]:
    """Return a sender for each outside address, under a name that gives no secret away."""
    return {digest(url)[:16]: apprise_sender(url, settings.public_url) for url in settings.notify_urls}


@dataclass
class ShiftWiring:
    """Builds the runner of shifts. A run's wiring is slow to load, so it is fetched only when a shift needs it."""

    settings: Settings
    clock: Clock
    run_wiring: "Callable[[], Wiring]"
    models: "Callable[[], LocalModels | None]" = lambda: None
    rights: Rights | None = None
    allowance: Allowance | None = None

    def runner(
        self, uow: UnitOfWork, inbox: Inbox, research: "Researcher", reports: "Reports | None" = None
    ) -> "ShiftRunner":
        """Put a runner together."""
        from research_assistant.ambient.shift import ShiftRunner

        return ShiftRunner(
            store=uow.watches,
            recorder=ShiftRecorder(uow, inbox),
            watcher=self.watcher(),
            rules=inbox.rules,
            clock=self.clock,
            lock=uow.lock,
            research=research,
            grade=self._grade,
            judge_for=self._judge_for,
            reports=reports,
            release_models=self._release_models,
            is_over_budget=lambda: bool(self.allowance and self.allowance.problem()),
        )

    def watcher(self) -> "Watcher":
        """Return what fetches sources. Close it after use."""
        from research_assistant.ambient.detect.watcher import Watcher

        watcher = Watcher(address_policy(self.settings), self.settings.fetch_timeout, self._search, self._render)
        if self.rights:
            watcher.may_read = self.rights.has_path
        return watcher

    def _judge_for(self, sample: str) -> "Judge":
        from research_assistant.ambient.grade.by_models import judge_for

        return judge_for(self.models(), sample)

    def _release_models(self) -> None:
        if models := self.models():
            models.release()

    def _search(self) -> WebSearch:
        wiring = self.run_wiring()
        return wiring.search(wiring.guard())

    async def _grade(self, topic: str, changes: list[Change], by_rule: Grade) -> tuple[Grade, int]:
        from evidencekit.models.client import Usage
        from research_assistant.ambient.grade.model import in_doubt, settle_doubts

        if not in_doubt(changes):
            return by_rule, 0
        wiring = self.run_wiring()
        usage = Usage()
        client = wiring.model(wiring.guard(), usage)
        if client is None:
            return by_rule, 0
        try:
            grade = await settle_doubts(client, topic, changes, by_rule)
        finally:
            await client.close()
        return grade, usage.prompt_tokens + usage.completion_tokens

    async def _render(self, url: str, policy: AddressPolicy, asked: bool) -> Capture | Failure:
        from research_assistant.services.wiring.browser import job_for, wanted_browser

        if not (asked or self.settings.enable_browser):
            return Failure("needs_browser", "its text is drawn by scripts; give the watch --browser")
        tool = wanted_browser(self.settings)
        if isinstance(tool, Failure):
            return tool
        page = await tool.rendered_html(url, job_for(self.settings, policy))
        if isinstance(page, Failure):
            return page
        final_url, markup = page
        body = markup.encode("utf-8", "replace")
        return Capture(body, final_url, "text/html", "utf-8", "browser", stamp(self.clock()))
