"""When the browser is worth its cost, and what the researcher keeps when it fails."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from evidencekit.answering.questions import SubQuestion, expected_kind
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from research_assistant.browser.explorer import settles
from research_assistant.browser.job import Job
from research_assistant.browser.tool import BrowserTool
from research_assistant.records import Found, Notice
from research_assistant.store.journal import Journal

_STARTS = 2  # pages that one sub-question may start from
_CONCEPTUAL = re.compile(
    r"^(?:why\b|explain\b|how (?:do|does) .* work|what (?:is|are) (?!the\b)(?:an? )?[\w -]{1,40}\W*$|what does .* mean)"
    r"|\b(?:concept|principle|idea behind|pros and cons|in general|differences? between)\b|为什么|什么是|原理|概念|解释|优缺点|区别",
    re.I,
)
_DETAIL = re.compile(
    r"\b(?:versions?|latest|newest|price|costs?|dates?|when|released?|deadline|status|stock|list all)\b|版本|最新|价格|日期|时间|发布|库存",
    re.I,
)
_PROOF = re.compile(r"screenshot|time-?stamp|\bproof\b|as of (?:today|now)|截图|时间戳|存证", re.I)


def route(part: SubQuestion, found: Found, usable: list[str]) -> tuple[bool, str]:
    shells = [item.url for item in found.unread if item.reason == "needs_browser" and item.url in usable]
    detail = bool(expected_kind(part.text) or _DETAIL.search(part.text))
    if not usable:
        return False, "no link that the browser may open"
    if _PROOF.search(part.whole):
        return True, "time-stamped proof is asked for"
    if _CONCEPTUAL.search(part.text) and not detail:
        return False, "a conceptual question"
    if found.answered and (settles(part, found.evidence) or not (detail or shells)):
        return False, "plain HTTP gave the answer"
    return True, "the HTTP text is an empty shell" if shells else "details are still missing"


@dataclass
class Router:
    tool: BrowserTool
    new_job: Callable[[], Job]
    journal: Journal

    async def deepen(self, part: SubQuestion, found: Found) -> Found:
        job = self.new_job()
        refusals = {url: job.scope.refusal(url) for url in found.leads if not url.lower().endswith((".pdf", ".txt"))}
        usable = [url for url, refusal in refusals.items() if not refusal]
        worthwhile, why = route(part, found, usable)
        shells = {item.url for item in found.unread if item.reason == "needs_browser"}
        job.unread += [Unread.of(url, refusal) for url, refusal in refusals.items() if refusal and url in shells]
        evidence: list[Evidence] = []
        if worthwhile:
            evidence = await self._browse(part, usable, shells, job)
        pages = len({item.url for item in evidence})
        await self.journal.note(
            "browser", question=part.text, decision="opened" if worthwhile else "skipped", why=why, pages=pages
        )
        return _merge(part, found, evidence, job)

    async def _browse(self, part: SubQuestion, usable: list[str], shells: set[str], job: Job) -> list[Evidence]:
        """One start at a time, since one often leads to the next. A start that cannot be opened is not counted."""
        evidence: list[Evidence] = []
        opened = 0
        for url in sorted(usable, key=lambda url: url not in shells)[: 3 * _STARTS]:
            if url in job.read:
                continue
            evidence = [*await self.tool.deep_browse(part, url, job), *evidence]
            if all(item.url != url for item in job.unread):
                job.read.append(url)
                opened += url not in shells
            if settles(part, evidence) or opened >= _STARTS:
                break
        evidence.sort(key=lambda item: -item.score)
        return list({(item.url, item.quote): item for item in evidence}.values())


def _merge(part: SubQuestion, found: Found, evidence: list[Evidence], job: Job) -> Found:
    failed = {item.url for item in job.unread}
    notices = [Notice("browser_stopped", item.url, item.reason, item.detail) for item in job.stopped]
    notices += [Notice("injection", url) for url in job.flagged]
    notices += [Notice("browser_blocked", ", ".join(sorted(job.blocked)[:8]))] if job.blocked else []
    crashed = [item for item in job.unread if item.reason in ("crashed", "no_start")]
    notices += [Notice("browser_failed", reason=item.reason, detail=item.detail) for item in crashed[:1]]
    settling = [item for item in evidence if settles(part, [item])]
    if settling:  # what only half matched, here or over HTTP, would now be noise
        kept = [item for item in found.evidence if settles(part, [item]) and all(item.url != e.url for e in settling)]
        evidence, notices = settling + kept, [n for n in notices if n.reason not in ("step_limit", "no_progress")]
    else:
        evidence = [*(found.evidence if found.answered or not evidence else []), *evidence]
    snippets = [item for item in found.snippets if crashed and item.url in failed and not found.answered]
    answered = found.answered or any(item.via == "browser" for item in evidence)
    read_by_http = set(found.leads) - {item.url for item in found.unread}
    notices += [
        Notice("browser_stopped", i.url, i.reason, i.detail)
        for i in job.unread
        if i.url in read_by_http and i not in crashed
    ]
    return replace(
        found,
        evidence=evidence if answered or not snippets else snippets,
        answered=answered or bool(snippets),
        looked=found.looked or bool(job.read) or bool(snippets),
        unread=[*found.unread, *(item for item in job.unread if item.url not in read_by_http)],
        notices=[*found.notices, *notices],
        browsed=job.read,
        missing="" if settling or job.read else found.missing,
    )
