"""The browser as a source: when it is worth its cost, and what the researcher keeps when it fails."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from evidencekit.answering.questions import SubQuestion, expected_kind
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Failure, Unread
from evidencekit.language.wordlists import pattern
from research_assistant.domain.findings import Found, Notice
from research_assistant.sources.base import Setup, Source
from research_assistant.sources.browser.explorer import settles
from research_assistant.sources.browser.job import Job
from research_assistant.sources.browser.tool import BrowserTool
from research_assistant.store.journal import Journal

_STARTS = 2  # pages that one sub-question may start from
_TRIED_STARTS = 6
_LISTED_HOSTS = 8
_CONCEPTUAL = pattern("browsing.conceptual")
_DETAIL = pattern("browsing.detail")
_PROOF = pattern("browsing.proof")


def route(part: SubQuestion, found: Found, usable: list[str]) -> tuple[bool, str]:
    """Decide whether to open the browser on the `usable` links, and say why."""
    if not usable:
        return False, "no link that the browser may open"
    if found.insists:
        return True, "the researcher asked for it"
    if _PROOF.search(part.whole):
        return True, "time-stamped proof is asked for"
    wants_detail = bool(expected_kind(part.text) or _DETAIL.search(part.text))
    if _CONCEPTUAL.search(part.text) and not wants_detail:
        return False, "a conceptual question"
    has_shells = not _shells(found).isdisjoint(usable)
    may_hide_more = wants_detail or has_shells
    if found.answered and (settles(part, found.evidence) or not may_hide_more):
        return False, "plain HTTP gave the answer"
    return True, "the HTTP text is an empty shell" if has_shells else "details are still missing"


def _shells(found: Found) -> set[str]:
    return {item.url for item in found.unread if item.reason == "needs_browser"}


@dataclass
class Router(Source):
    """Goes on, in a real browser, from the pages that the other sources led to."""

    tool: BrowserTool
    new_job: Callable[[], Job]
    journal: Journal

    @classmethod
    async def open(cls, place: str, setup: Setup) -> Self | None:
        """Take part if the browser is wanted. If it cannot be had, the report says so."""
        request = setup.request
        if request.supplied or not (request.browser or setup.settings.enable_browser):
            return None
        tool = setup.browser()
        if isinstance(tool, Failure):
            await setup.journal.degraded(Notice("browser_unavailable", detail=tool.detail))
            return None
        return cls(tool, setup.new_browser_job, setup.journal)

    async def deepen(self, part: SubQuestion, found: Found) -> Found:
        """Browse if that would pay, and merge what it finds."""
        job = self.new_job()
        usable = _usable_leads(found, job)
        worthwhile, why = route(part, found, usable)
        evidence = await self._browse(part, usable, _shells(found), job) if worthwhile else []
        decision = "opened" if worthwhile else "skipped"
        pages = len({item.url for item in evidence})
        await self.journal.note("browser", question=part.text, decision=decision, why=why, pages=pages)
        return _merge(part, found, evidence, job)

    async def _browse(self, part: SubQuestion, usable: list[str], shells: set[str], job: Job) -> list[Evidence]:
        """Take one start at a time, since one often leads to the next. Shells go first, and are not counted."""
        evidence: list[Evidence] = []
        counted = 0
        for url in sorted(usable, key=lambda url: url not in shells)[:_TRIED_STARTS]:
            if url in job.read:
                continue
            evidence = await self.tool.deep_browse(part, url, job) + evidence
            if all(item.url != url for item in job.unread):
                job.read.append(url)
                if url not in shells:
                    counted += 1
            if settles(part, evidence) or counted >= _STARTS:
                break
        evidence.sort(key=lambda item: -item.score)
        distinct = {(item.url, item.quote): item for item in evidence}
        return list(distinct.values())


def _usable_leads(found: Found, job: Job) -> list[str]:
    """Return the leads that the browser may open. A shell that it may not is noted as unread."""
    usable = []
    for url in found.leads:
        if url.lower().endswith((".pdf", ".txt")):
            continue
        refusal = job.scope.refusal(url)
        if refusal is None:
            usable.append(url)
        elif url in _shells(found):
            job.unread.append(Unread.of(url, refusal))
    return usable


def _merge(part: SubQuestion, found: Found, browsed: list[Evidence], job: Job) -> Found:
    settling = [item for item in browsed if settles(part, [item])]
    evidence = _best_of_both(part, found, browsed, settling)
    answered = found.answered or any(item.via == "browser" for item in evidence)
    snippets = [] if answered else _snippets_instead(found, job)
    read_by_http = set(found.leads) - {item.url for item in found.unread}
    return replace(
        found,
        evidence=snippets or evidence,
        answered=answered or bool(snippets),
        looked=found.looked or bool(job.read) or bool(snippets),
        unread=found.unread + [item for item in job.unread if item.url not in read_by_http],
        notices=found.notices + _notices(job, read_by_http, settled=bool(settling)),
        browsed=job.read,
        missing="" if settling or job.read else found.missing,
    )


def _best_of_both(part: SubQuestion, found: Found, browsed: list[Evidence], settling: list[Evidence]) -> list[Evidence]:
    if settling:  # what only half matched, here or over HTTP, would now be noise
        pages = {item.url for item in settling}
        return settling + [item for item in found.evidence if item.url not in pages and settles(part, [item])]
    if browsed and not found.answered:
        return browsed
    return found.evidence + browsed


def _crashes(job: Job) -> list[Unread]:
    return [item for item in job.unread if item.reason in ("crashed", "no_start")]


def _snippets_instead(found: Found, job: Job) -> list[Evidence]:
    """Return what the search engine showed of the pages that a broken browser could not read."""
    failed = {item.url for item in job.unread} if _crashes(job) else set()
    return [item for item in found.snippets if item.url in failed]


def _notices(job: Job, read_by_http: set[str], settled: bool) -> list[Notice]:
    def stopped(item: Unread) -> Notice:
        return Notice("browser_stopped", item.url, item.reason, item.detail)

    no_longer_matters = ("step_limit", "no_progress") if settled else ()
    crashes = _crashes(job)
    notices = [stopped(item) for item in job.stopped if item.reason not in no_longer_matters]
    notices += [Notice("injection", url) for url in job.flagged]
    if job.blocked:
        notices.append(Notice("browser_blocked", ", ".join(sorted(job.blocked)[:_LISTED_HOSTS])))
    if crashes:
        notices.append(Notice("browser_failed", reason=crashes[0].reason, detail=crashes[0].detail))
    notices += [stopped(item) for item in job.unread if item.url in read_by_http and item not in crashes]
    return notices
