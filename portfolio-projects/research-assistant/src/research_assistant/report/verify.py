"""Repeat the citation check on a saved report, which anyone may have edited since."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import unquote

from markdown_it import MarkdownIt

from evidencekit.citations.check import check_claim
from evidencekit.citations.prose import check_prose
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import UsageError
from evidencekit.core.text import clip, squeeze
from research_assistant.records import Result

_REFERENCE = re.compile(r"^\[(\d{1,6})\] .*[<`](\S+)[>`] · `sha256:(\w+)`[ \t]*\n+((?:>.*\n?)*)", re.M)


@dataclass(frozen=True)
class Citation:
    id: int
    url: str
    sha256: str
    quote: str


@dataclass
class Verification:
    quotes: int = 0
    sentences: int = 0
    problems: list[str] = field(default_factory=list)


def citations_in(markdown: str) -> list[Citation]:
    def plain(quoted: str) -> str:
        tokens = MarkdownIt("commonmark").parseInline(squeeze(re.sub(r"(?m)^>", "", quoted)))
        return "".join(child.content for token in tokens for child in token.children or [])

    found = [Citation(int(m[1]), m[2], m[3], plain(m[4])) for m in _REFERENCE.finditer(markdown)]
    if not found and not re.search(r"^## (?:References|参考资料)", markdown, re.M):
        raise UsageError("this is not a report by research-assistant: it has no references")
    return found


def verify(markdown: str, written: list[Result], snapshot: Callable[[str], str | None]) -> Verification:
    """`written` are the runs that may have produced this report."""
    citations = citations_in(markdown)
    outcome = Verification(quotes=len(citations))
    lines = [line.rstrip() for line in markdown.split("\n")]
    run = max(written, key=lambda result: len(set(lines) & set(result.markdown.split("\n"))), default=None)
    recorded = {item.id: item for item in run.evidence} if run else {}
    evidence: dict[int, Evidence] = {}
    for cited in citations:
        text, known = snapshot(cited.sha256), recorded.get(cited.id)
        if text is None or digest(text) != cited.sha256:
            outcome.problems.append(f"[{cited.id}] its snapshot is missing from this RESEARCH_HOME, or damaged")
        elif not cited.quote or squeeze(cited.quote) not in squeeze(text):
            outcome.problems.append(f"[{cited.id}] the quote is not in the snapshot: {clip(cited.quote, 80)}")
        elif known is None or (unquote(known.url), known.sha256) != (unquote(cited.url), cited.sha256):
            outcome.problems.append(f"[{cited.id}] {cited.url} is not what this run read")
        if known:
            evidence[cited.id] = known
    computed = {item.result: list(item.sources.values()) for item in run.calculations} if run else {}
    stored = [claim for claim in run.claims if claim.supported] if run else []
    claims = [check_claim(claim.text, claim.evidence, evidence, computed) for claim in stored]
    untouched = {line.rstrip() for line in run.markdown.split("\n")} if run else set()
    for line in _REFERENCE.sub("", markdown).split("\n"):
        if line.rstrip() not in untouched and (citations or re.search(r"\[\d+\]", line)):
            edited = re.sub(r"^(?:#+ |(?:- )?\*\*.*?\*\* — )", "", line)
            claims += [claim for section in check_prose(edited, evidence, computed) for claim in section.claims]
    outcome.sentences = len(claims)
    outcome.problems += [f"{clip(claim.text, 80)} ({claim.problems[0]})" for claim in claims if claim.problems]
    return outcome
