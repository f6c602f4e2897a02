"""Put the researchers' findings together: number their evidence, add what is remembered, and find conflicts."""

import asyncio
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from evidencekit.answering.conflicts import disagree, find_conflicts
from evidencekit.answering.questions import SubQuestion
from evidencekit.citations.check import renumbered
from evidencekit.citations.prose import Section
from evidencekit.core.clock import stamp
from evidencekit.core.evidence import Evidence
from evidencekit.net.addresses import host_of
from evidencekit.retrieval.folder_sync import is_under
from research_assistant.domain.findings import Calculation, Conflict, Found
from research_assistant.research.context import RunContext
from research_assistant.research.state import Branch, Dossier, Finding

_FURTHER_QUOTES = 3  # that a later round may add to a finding
_COMPARED = 6  # of a finding's best quotes, when looking for conflicts
_MOST_CONFLICTS = 3  # for one finding
_MOST_REMEMBERED = 3
_LONGEST_MEMORY_DAYS = 36500


async def compile_dossier(branches: list[Branch], run: RunContext) -> Dossier:
    """Return all that is known so far."""
    compiler = _Compiler(run)
    if run.earlier and run.request.revise:
        compiler.carry(run.earlier.evidence)
    for branch in branches:
        compiler.add(branch)
    found_now = compiler.evidence
    for finding in compiler.findings.values():
        await compiler.compare(finding, found_now)

    browsed = {url for branch in branches for url in branch.found.browsed}
    unread = {item.url: item for branch in branches for item in branch.found.unread if item.url not in browsed}
    notices = [notice for branch in branches for notice in branch.found.notices]
    return Dossier(
        findings=list(compiler.findings.values()),
        evidence=compiler.evidence,
        remembered=list(dict.fromkeys(compiler.remembered)),
        conflicts=compiler.conflicts,
        unread=list(unread.values()),
        notices=list(dict.fromkeys(notices)),
        looked=any(branch.found.looked for branch in branches),
        calculations=compiler.calculations,
    )


def real_conflicts(pairs: list[tuple[int, int]], dossier: Dossier, question: str) -> list[Conflict]:
    """Keep those of a model's pairs that name two different pieces of this run's evidence."""
    known = dossier.numbered
    real = [(first, second) for first, second in pairs if first != second and first in known and second in known]
    return [Conflict(question, first, second) for first, second in real[:_MOST_CONFLICTS]]


class _Compiler:
    def __init__(self, run: RunContext) -> None:
        self._run = run
        self._numbered: dict[tuple[str, str, str], Evidence] = {}
        self.findings: dict[str, Finding] = {}
        self.conflicts: list[Conflict] = []
        self.remembered: list[int] = []
        self.calculations: list[Calculation] = []

    def carry(self, evidence: list[Evidence]) -> None:
        """Give an earlier report's evidence the numbers that it had there."""
        self._numbered = {(item.url, item.quote, f"carried {item.id}"): item for item in evidence}

    @property
    def evidence(self) -> list[Evidence]:
        return list(self._numbered.values())

    def _number(self, item: Evidence) -> Evidence:
        """One passage can answer two parts of a question, in other words for each. It is then numbered twice."""
        key = (item.url, item.quote, item.answer)
        same_quote = [known for (url, quote, _), known in self._numbered.items() if (url, quote) == key[:2]]
        if same_quote and not item.answer:
            return same_quote[0]
        return self._numbered.setdefault(key, replace(item, id=len(self._numbered) + 1))

    def _quotes_of(self, finding: Finding) -> list[Evidence]:
        evidence = self.evidence
        return [evidence[number - 1] for number in finding.evidence]

    def add(self, branch: Branch) -> None:
        part, found = branch.task.part, branch.found
        if found.context is not None:
            part = SubQuestion(part.text, found.context)
        topic = branch.task.topic
        first = Finding(part, [], found.missing, found.nearest, topic, branch.task.heading)
        finding = self.findings.setdefault(topic, first)
        if found.sections or found.opening or branch.task.questions:
            self._add_all(finding, found)
            return
        held = self._quotes_of(finding)
        fresh = [item for item in found.evidence if not _overlaps(item, held)]
        if held:
            fresh = fresh[:_FURTHER_QUOTES]
        numbers = [self._number(self._widest(item)).id for item in fresh]
        finding.evidence.extend(dict.fromkeys(numbers))

    def _widest(self, item: Evidence) -> Evidence:
        """A quote that only repeats part of another researcher's is no further evidence."""
        holding = [known for known in self.evidence if known.url == item.url and item.quote in known.quote]
        return holding[0] if holding and not item.answer else item

    def _add_all(self, finding: Finding, found: Found) -> None:
        new = {position: self._number(item).id for position, item in enumerate(found.evidence, 1)}
        finding.evidence.extend(number for number in dict.fromkeys(new.values()) if number not in finding.evidence)
        finding.opening.extend(renumbered(claim, new) for claim in found.opening)
        for section in found.sections:
            finding.sections.append(Section(section.heading, [renumbered(claim, new) for claim in section.claims]))
        self.calculations += [item.renumbered(new) for item in found.calculations]

    async def compare(self, finding: Finding, found_now: list[Evidence]) -> None:
        """Compare a finding's quotes with each other, and with what earlier runs found."""
        question = finding.part.whole
        best = self._quotes_of(finding)[:_COMPARED]
        models = self._run.models
        is_laid_out = bool(finding.opening)  # the sides of a comparison differ, and are in no conflict
        pairs = (
            []
            if self._run.request.supplied or is_laid_out
            else await asyncio.to_thread(find_conflicts, question, best, models)
        )
        for old in await _recall(self._run, question):
            if _overlaps(old, found_now):
                continue
            rivals = [item for item in best if await asyncio.to_thread(disagree, question, item, old, models)]
            if rivals:
                pairs.append((rivals[0], self._number(old)))
            elif await self._is_worth_showing(old, found_now):
                self.remembered.append(self._number(old).id)
        self.conflicts += [Conflict(finding.part.text, one.id, other.id) for one, other in pairs[:_MOST_CONFLICTS]]

    async def _is_worth_showing(self, old: Evidence, found_now: list[Evidence]) -> bool:
        if len(self.remembered) >= _MOST_REMEMBERED or any(item.url == old.url for item in found_now):
            return False
        return not await self._run.sources.is_withdrawn(old)


def _overlaps(item: Evidence, others: list[Evidence]) -> bool:
    return any(other.url == item.url and (item.quote in other.quote or other.quote in item.quote) for other in others)


async def _recall(run: RunContext, question: str) -> list[Evidence]:
    if not run.request.memory or not run.limits.memory_days:
        return []
    since = run.journal.clock() - timedelta(days=min(run.limits.memory_days, _LONGEST_MEMORY_DAYS))
    recalled = []
    for fact in await asyncio.to_thread(run.memory.recall, question, stamp(since)):
        item = fact.evidence
        if fact.run_id != run.journal.run_id and await _may_see(run, item.url):
            recalled.append(replace(item, answer="", flags=[*item.flags, "remembered"]))
    return recalled


async def _may_see(run: RunContext, url: str) -> bool:
    """Memory gives a caller nothing that it could not have read for itself."""
    request = run.request
    host = host_of(url)
    if not host:
        return request.readable is None or any(is_under(url, Path(folder)) for folder in request.readable)
    return request.domains.covers(host) and (run.may_reach is None or await run.may_reach(url))
