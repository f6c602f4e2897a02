"""Repeat the citation check on a saved report, which anyone may have edited since.

Whatever stands in the file as the run drew it is checked from the run's own data. Only the rest is read.
"""

import asyncio
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from typing import Any, get_args
from urllib.parse import unquote

from evidencekit.citations.check import Claim, marker_problems
from evidencekit.citations.drafts import DraftCheck
from evidencekit.citations.verifier import LocalVerifier
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip, squeeze
from evidencekit.language.scripts import Language
from evidencekit.models.local.models import LocalModels
from research_assistant.domain.result import Result
from research_assistant.report.formats.markdown import blocks_markdown
from research_assistant.report.imported import take_references
from research_assistant.report.phrases import calculation_sentence, say

_DIGEST = re.compile(r"\b[0-9a-f]{64}\b")
_MARKER = re.compile(r"\[\d+\]")
_HEADING_OR_LABEL = re.compile(r"^(?:#+ |(?:- )?\*\*.*?\*\* — )")  # an edited heading is checked as a sentence


@dataclass(frozen=True)
class Citation:
    """A reference, as it stands in a saved report."""

    id: int
    url: str
    sha256: str
    quote: str


@dataclass
class Verification:
    """How much was checked, and what was wrong."""

    quotes: int = 0
    sentences: int = 0
    problems: list[str] = field(default_factory=list)

    def public(self) -> dict[str, Any]:
        """Return it as `--json`, the HTTP API and MCP give it."""
        return {"ok": not self.problems, **asdict(self)}


def digests_in(markdown: str) -> list[str]:
    """Return the snapshot digests that a file mentions. They lead to the runs that may have written it."""
    return list(dict.fromkeys(_DIGEST.findall(markdown)))


def author_of(markdown: str, written: list[Result]) -> Result | None:
    """Return the run whose report has most lines in common with this text."""
    lines = set(_lines(markdown))
    return max(written, key=lambda result: len(lines & set(_lines(result.markdown))), default=None)


def citations_in(markdown: str, author: Result | None = None) -> list[Citation]:
    """Return a report's references, or raise `UsageError` if it is no report of ours."""
    citations, _ = _take_citations(markdown, author)
    return citations


def verify(
    markdown: str,
    written: list[Result],
    snapshot: Callable[[str], str | None],
    models: LocalModels | None = None,
) -> Verification:
    """Check a report's quotes against their snapshots, and its claims against its quotes.

    `written` are the runs that may have produced it. `models` judge the meaning of what was edited.
    """
    author = author_of(markdown, written)
    citations, body = _take_citations(markdown, author)
    recorded = {item.id: item for item in author.evidence} if author else {}
    problems = []
    for cited in citations:
        if problem := _problem_with(cited, recorded.get(cited.id), snapshot(cited.sha256)):
            problems.append(f"[{cited.id}] {problem}")

    evidence = {cited.id: recorded[cited.id] for cited in citations if cited.id in recorded}
    check = DraftCheck(LocalVerifier(models), evidence, computed=_results(author))
    claims = [Claim(text, list(cited), marker_problems(list(cited), evidence)) for text, cited in _claims_of(author)]
    for line in _edited_lines(body, author):
        if citations or _MARKER.search(line):
            claims += _checked_edit(_HEADING_OR_LABEL.sub("", line), check)
    problems += [f"{clip(claim.text, 80)} ({claim.problems[0]})" for claim in claims if claim.problems]
    return Verification(quotes=len(citations), sentences=len(claims), problems=problems)


def _results(author: Result | None) -> dict[str, list[int]]:
    if author is None:
        return {}
    return {calculation_sentence(item, author.language): item.evidence for item in author.calculations}


def _checked_edit(line: str, check: DraftCheck) -> list[Claim]:
    with ThreadPoolExecutor(1) as thread:  # the caller's own thread may be running an event loop
        sections = thread.submit(asyncio.run, check.sections(line)).result()
    return [claim for section in sections for claim in section.claims]


def _lines(markdown: str) -> list[str]:
    return [line.rstrip() for line in markdown.split("\n")]


def _take_citations(markdown: str, author: Result | None) -> tuple[list[Citation], str]:
    """Return the references, and the text without them."""
    body = "\n".join(_lines(markdown)) + "\n\n"
    references = []
    drawn = author.report.references() if author and author.report else []
    for reference in drawn:
        as_drawn = f"\n{blocks_markdown([reference])}\n\n"
        if as_drawn in body:
            references.append(reference)
            body = body.replace(as_drawn, "\n")
    if digests_in(body) or _edited_lines(body, author):
        edited, body = take_references(body)
        references += edited
    headings = {f"## {say('references', language)}" for language in get_args(Language)}
    if not references and headings.isdisjoint(_lines(body)):
        raise UsageError("this is not a report by research-assistant: it has no references")
    references.sort(key=lambda reference: reference.number)
    return [Citation(each.number, each.url, each.sha256, each.quote) for each in references], body


def _edited_lines(body: str, author: Result | None) -> list[str]:
    drawn = set(_lines(author.markdown)) if author else set()
    return [line for line in _lines(body) if line and line not in drawn]


def _problem_with(cited: Citation, recorded: Evidence | None, snapshot: str | None) -> str | None:
    if snapshot is None or digest(snapshot) != cited.sha256:
        return "its snapshot is missing or damaged; from another RESEARCH_HOME, a report needs its bundle"
    if not cited.quote or squeeze(cited.quote) not in squeeze(snapshot):
        return f"the quote is not in the snapshot: {clip(cited.quote, 80)}"
    if recorded is None or recorded.sha256 != cited.sha256 or not _is_at(recorded, cited.url):
        return f"{cited.url} is not what this run read"
    return None


def _is_at(recorded: Evidence, url: str) -> bool:
    return unquote(url) in (unquote(recorded.url), unquote(recorded.link))


def _claims_of(author: Result | None) -> list[tuple[str, tuple[int, ...]]]:
    """Return each different claim that the run made, with what it cited."""
    if author is None:
        return []
    if author.report is None:
        return [(claim.text, tuple(claim.evidence)) for claim in author.claims if claim.supported]
    made = [(statement.claim, tuple(statement.evidence)) for statement in author.report.statements()]
    return list(dict.fromkeys(made))
