"""The report in Markdown. References come from stored records, and all outside text goes through `inert`."""

from dataclasses import dataclass

from evidencekit.answering.selection import label
from evidencekit.citations.check import Claim
from evidencekit.citations.prose import Section
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from evidencekit.core.text import clip, squeeze
from evidencekit.language.markup import code_block, code_span, inert, link
from evidencekit.language.scripts import Language
from research_assistant.records import Calculation, Conflict, Notice, Status
from research_assistant.report.phrases import explain, reason, say

_LISTED_UNREAD = 8


@dataclass(frozen=True)
class Report:
    question: str
    language: Language
    status: Status
    engine: str
    summary: list[Claim]
    sections: list[Section]
    evidence: list[Evidence]
    remembered: list[int]
    conflicts: list[Conflict]
    calculations: list[Calculation]
    unread: list[Unread]
    notices: list[Notice]


def render(report: Report) -> str:
    language, quotes = report.language, report.engine == "extractive"
    byline = say("by_rules" if quotes else "by_model", language, subject=report.engine)
    byline += " " + say("partial", language) if report.status == "partial" else ""
    summary = [_claim(claim, report, brief=True) for claim in report.summary] if report.summary else []
    summary += [say("disputed", language)] if summary and report.conflicts else []
    parts = {
        "summary": ("\n\n" if quotes else " ").join(summary) or say(report.status, language),
        "findings": "\n\n".join(_section(section, report) for section in report.sections) or say("none", language),
        "conflicts": "\n\n".join(_conflict(conflict, report) for conflict in report.conflicts),
        "remembered": "\n".join(_dated(report.evidence[number - 1], language) for number in report.remembered),
        "limitations": _limitations(report),
        "references": "\n\n".join(reference(item, language) for item in report.evidence) or say("none", language),
        "appendix": "\n\n".join(_calculation(item) for item in report.calculations),
    }
    body = "".join(f"\n## {say(name, language)}\n\n{text}\n" for name, text in parts.items() if text)
    return f"# {inert(clip(report.question, 240))}\n\n{inert(byline)}\n{body}"


def _claim(claim: Claim, report: Report, *, brief: bool = False) -> str:
    markers = "".join(f"[{number}]" for number in claim.evidence)
    item = report.evidence[claim.evidence[0] - 1]
    if squeeze(claim.text) not in squeeze(item.text) or report.engine != "extractive":
        return f"{inert(claim.text.replace('`', ''))} {markers}"
    heading = f"**{inert(label(item))}** — " if label(item) else ""
    if item.code and not brief and "\n" in claim.text:
        block = "\n".join(f"  {line}" for line in code_block(claim.text).split("\n"))
        return f"{heading}{markers}\n\n{block}\n"
    text = (
        code_span(clip(squeeze(claim.text), 240) if brief else squeeze(claim.text)) if item.code else inert(claim.text)
    )
    return f"{heading}{text} {markers}"


def _section(section: Section, report: Report) -> str:
    heading = f"### {inert(section.heading)}\n\n" if section.heading and len(report.sections) > 1 else ""
    return heading + "\n".join(f"- {_claim(claim, report)}" for claim in section.claims)


def _dated(item: Evidence, language: Language) -> str:
    when = say("read_on", language, subject=item.accessed_at[:10])
    when += f", {say('from_memory', language)}" if "remembered" in item.flags else ""
    return f"- {inert(item.text)} [{item.id}] ({inert(clip(item.title, 60))}, {when})"


def _conflict(conflict: Conflict, report: Report) -> str:
    sides = (_dated(report.evidence[number - 1], report.language) for number in (conflict.first, conflict.second))
    return f"**{inert(conflict.question)}**\n\n" + "\n".join(sides)


def _limitations(report: Report) -> str:
    language = report.language
    lines = [explain(notice, language) for notice in report.notices]
    for item in report.unread[:_LISTED_UNREAD]:
        why = reason(item.reason, item.detail, language)
        lines.append(say("unread", language, subject=clip(item.url, 200), reason=why))
    if len(report.unread) > _LISTED_UNREAD:
        lines.append(say("more", language, subject=str(len(report.unread) - _LISTED_UNREAD)))
    return "\n".join(f"- {inert(line)}" for line in lines or [say("scope", language)])


def reference(item: Evidence, language: Language) -> str:
    """`verify` reads this back: the number first, the link and hash last, and the quote below."""
    place = [say("page", language, subject=str(item.page)) if item.page else "", item.location]
    notes = [say("model_read", language)] if "model_read" in item.flags else []
    when = say("read_on", language, subject=item.accessed_at)
    about = " · ".join(inert(text) for text in [item.title, *place, *notes, f"{when} ({item.via})"] if text)
    return f"[{item.id}] {about} · {link(item.url)} · `sha256:{item.sha256}`\n\n> {inert(item.quote)}"


def _calculation(item: Calculation) -> str:
    inputs = [f"{name} = {value}  # [{item.sources[name]}]" for name, value in item.inputs.items()]
    return code_block("\n".join([*inputs, item.code, f"# = {item.result}"]), "python")
