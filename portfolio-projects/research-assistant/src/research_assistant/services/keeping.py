"""Keep a finished report up to date: when a source changes in a way that matters, its question is asked again."""

import asyncio
import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip
from evidencekit.net.addresses import host_of
from research_assistant.domain.places import is_url, scheme_of
from research_assistant.domain.result import ANSWERED, Result
from research_assistant.domain.run import SHIFT_RUN, Run
from research_assistant.domain.watch import Watch
from research_assistant.report.export import export
from research_assistant.services.intake import locate
from research_assistant.services.research import ResearchService

if TYPE_CHECKING:
    from research_assistant.services.ambient import AmbientService

MOST_SOURCES = 30  # that are watched for one report
_READ_DIRECTLY = ("file", "http", "browser")
_ONLY_ONCE = {"publish": None, "dry_run": False, "approval": False, "reports_dir": None, "memory": False}
_QUESTION_IN_A_NAME = 50  # characters
_LONGEST_TOPIC = 1000


class KeptReports:
    """Knows each kept report's latest version, and writes the next."""

    def __init__(self, research: ResearchService) -> None:
        self._research = research
        self._marks = research.uow.watches
        self._refreshing = asyncio.Lock()

    def begin(self, report: str, readable: list[str] | None) -> None:
        """Note that a report is kept. It is rewritten with the rights of whoever first asked, or of the operator."""
        if readable is None or self.latest(report) is None:
            self._note(report, latest=self.latest(report) or report, readable=readable)

    def require(self, report: str) -> None:
        """Raise `UsageError` if a watch names a report that is not kept."""
        if report and self.latest(report) is None:
            raise UsageError(f"run {report} is not being kept up to date; `watch keep {report}` starts that")

    def latest(self, report: str) -> str | None:
        """Return the run that wrote a report's latest version, or None if it has never been kept."""
        return self._noted(report).get("latest")

    def quotes(self, report: str) -> list[str]:
        """Return what its latest version quotes."""
        return [item.quote for item in self._research.history.result(self.latest(report) or report).evidence]

    async def is_behind(self, report: str) -> bool:
        """Say whether the last try to rewrite it came to nothing."""
        return bool((await asyncio.to_thread(self._noted, report)).get("behind"))

    async def refresh(self, report: str, run_id: str) -> Result:
        """Ask its question again, under this id. If no answer is found, the last version stays the latest."""
        async with self._refreshing:
            noted = await asyncio.to_thread(self._noted, report)
            first = await asyncio.to_thread(self._research.history.run, report)
            readable = first.request.readable if noted["readable"] is None else noted["readable"]
            request = first.request.model_copy(update={**_ONLY_ONCE, "readable": readable})
            result = await self._research.research_once(request, run_id)
            if result.status in ANSWERED:
                await asyncio.to_thread(self._replace_file, noted["latest"], result)
                await asyncio.to_thread(self._note, report, latest=result.run_id, behind=False)
            else:
                await asyncio.to_thread(self._note, report, behind=True)
            return result

    def _replace_file(self, earlier_run: str, result: Result) -> None:
        """A saved report is rewritten only if nobody has edited it, which can be told of Markdown and HTML."""
        earlier = self._research.history.result(earlier_run)
        path = Path(earlier.report_path or "")
        kind = path.suffix.removeprefix(".")
        if kind in ("md", "html") and path.is_file() and path.read_bytes() == export(earlier, kind):
            self._research.save(result, path, kind)

    def _noted(self, report: str) -> dict[str, Any]:
        noted: dict[str, Any] = json.loads(self._marks.mark(f"report:{report}") or "{}")
        return noted

    def _note(self, report: str, **fields: object) -> None:
        self._marks.set_mark(f"report:{report}", json.dumps(self._noted(report) | fields))


async def keep(ambient: "AmbientService", name: str, every: str, readable: list[str] | None = None) -> list[Watch]:
    """Watch a report's sources, and take their baselines. If it is out of date already, it is rewritten now."""
    run = await asyncio.to_thread(ambient.research.history.run, name)
    if run.result is None or not can_be_kept(run):
        raise UsageError(f"run {run.run_id} has no report of its own to keep up to date")
    watches = await asyncio.to_thread(_add_watches, ambient, run, _sources(run, run.result, readable), every, readable)
    await asyncio.gather(*(ambient.check(watch.spec.name) for watch in watches))
    if await _is_stale(ambient, run, readable):
        await ambient.kept.refresh(run.run_id, ambient.research.new_run_id())
    return [await asyncio.to_thread(ambient.watch, watch.spec.name) for watch in watches]


def can_be_kept(run: Run) -> bool:
    """Say whether a run ended in a report that somebody asked for. A shift's own run did not."""
    return run.status in ANSWERED and not run.request.supplied and not run.run_id.startswith(SHIFT_RUN)


def watches_of(ambient: "AmbientService", report: str) -> list[Watch]:
    """Return the watches that keep a report up to date."""
    return [watch for watch in ambient.watches() if report and watch.spec.report == report]


def tag_of(report: str) -> str:
    """Return the tag that a report's watches share."""
    return f"report {report}"


def _sources(run: Run, result: Result, readable: list[str] | None) -> dict[str, bool]:
    """Return the folders and files that were given, and the pages that were cited: each with whether to render it."""
    given = [locate(source, readable) for source in run.request.sources if scheme_of(source) == "file"]
    cited = [item for item in result.evidence if item.via in _READ_DIRECTLY and is_url(item.url)]
    sources = dict.fromkeys(given, False) | {item.url.partition("#")[0]: item.via == "browser" for item in cited}
    if not sources:
        raise UsageError(f"run {run.run_id} cites no file or page that could be watched")
    return dict(list(sources.items())[:MOST_SOURCES])


def _add_watches(
    ambient: "AmbientService", run: Run, sources: dict[str, bool], every: str, readable: list[str] | None
) -> list[Watch]:
    question = run.request.question
    existing = {watch.spec.target: watch for watch in watches_of(ambient, run.run_id)}
    shared = {"topic": clip(question, _LONGEST_TOPIC), "every": every, "tags": [tag_of(run.run_id)]}
    # A page that a search turned up was never the operator's choice, so its host earns no trust.
    chosen_hosts = {host_of(source) for source in run.request.sources}
    watches = []
    with ambient.research.uow:
        ambient.kept.begin(run.run_id, readable)
        for number, (target, rendered) in enumerate(sources.items(), 1):
            name = f"{clip(question, _QUESTION_IN_A_NAME)} ({run.run_id[-4:]}/{number})"
            is_chosen = not is_url(target) or (host_of(target) in chosen_hosts and not run.request.is_remote)
            fields = {"name": name, "target": target, "browser": rendered, "report": run.run_id, **shared}
            if target in existing:
                watches.append(ambient.edit(existing[target].spec.name, readable, every=every))
            else:
                watches.append(ambient.add(readable if is_chosen else [], **fields))
    return watches


async def _is_stale(ambient: "AmbientService", run: Run, readable: list[str] | None) -> bool:
    from research_assistant.services.rereading import Rereader

    research = ambient.research
    request = run.request if readable is None else run.request.model_copy(update={"readable": readable})
    rereader = Rereader(research.settings, research.wiring.policy(request), request.readable)
    latest = await asyncio.to_thread(lambda: research.history.result(ambient.kept.latest(run.run_id) or run.run_id))
    for item in latest.evidence:
        if item.via in _READ_DIRECTLY and await rereader.still_holds(item, item.quote) is False:
            return True
    return False
