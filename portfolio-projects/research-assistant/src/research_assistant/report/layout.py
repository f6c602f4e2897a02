"""Decide what a research report holds, and in which order. References come from stored records, never from a model."""

from dataclasses import dataclass

from evidencekit.answering.selection import label
from evidencekit.citations import prose
from evidencekit.citations.check import Claim
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from evidencekit.core.text import clip, squeeze
from evidencekit.language.scripts import Language
from research_assistant.domain.findings import Calculation, Conflict, Notice
from research_assistant.domain.report import (
    Bullets,
    Code,
    CodeBlock,
    ListItem,
    Paragraph,
    Part,
    Reference,
    Report,
    Section,
    SectionKind,
    Span,
    Statement,
    Text,
    bullets,
    paragraph,
)
from research_assistant.domain.result import EXTRACTIVE, Status
from research_assistant.report.phrases import explain, reason, say

_LISTED_UNREAD = 8
_LONGEST_TITLE = 240
_LONGEST_SUMMARY_CODE = 240


@dataclass(frozen=True)
class Material:
    """All that a report is made from. Its evidence is numbered from 1, in the order of citation."""

    question: str
    language: Language
    status: Status
    engine: str
    summary: list[Claim]
    sections: list[prose.Section]
    evidence: list[Evidence]
    remembered: list[int]
    conflicts: list[Conflict]
    calculations: list[Calculation]
    unread: list[Unread]
    notices: list[Notice]

    @property
    def is_quoted(self) -> bool:
        """Whether its findings are quotes, and not a model's sentences."""
        return self.engine == EXTRACTIVE

    def item(self, number: int) -> Evidence:
        """Return the evidence of this number."""
        return self.evidence[number - 1]


def lay_out(material: Material) -> Report:
    """Build the report. A section with nothing in it is left out, unless its being empty is news."""
    language = material.language
    nothing: list[Part] = [paragraph(say("none", language))]
    contents: dict[SectionKind, list[Part]] = {
        "summary": _summary(material),
        "findings": _findings(material) or nothing,
        "conflicts": _conflicts(material),
        "remembered": _remembered(material),
        "limitations": [bullets(_limitations(material))],
        "references": [reference_to(item, language) for item in material.evidence] or nothing,
        "appendix": [_calculation(item) for item in material.calculations],
    }
    sections = [Section(say(kind, language), blocks, kind) for kind, blocks in contents.items() if blocks]
    return Report(clip(material.question, _LONGEST_TITLE), language, [_byline(material), *sections])


def _byline(material: Material) -> Paragraph:
    author = "by_rules" if material.is_quoted else "by_model"
    byline = say(author, material.language, subject=material.engine)
    if material.status == "partial":
        byline += " " + say("partial", material.language)
    return paragraph(byline)


def _summary(material: Material) -> list[Part]:
    if not material.summary:
        return [paragraph(say(material.status, material.language))]
    lines = [_entry(claim, material, brief=True).spans for claim in material.summary]
    if material.conflicts:
        lines.append([Text(say("disputed", material.language))])
    if material.is_quoted:
        return [Paragraph(spans) for spans in lines]
    joined = list(lines[0])
    for spans in lines[1:]:
        joined += [Text(" "), *spans]
    return [Paragraph(joined)]


def _findings(material: Material) -> list[Part]:
    blocks: list[Part] = []
    for section in material.sections:
        entries = Bullets([_entry(claim, material) for claim in section.claims])
        titled = section.heading and len(material.sections) > 1
        blocks.append(Section(section.heading, [entries]) if titled else entries)
    return blocks


def _entry(claim: Claim, material: Material, *, brief: bool = False) -> ListItem:
    """Show a claim. A quote comes after its source's heading, and quoted code stays code."""
    source = material.item(claim.evidence[0])
    is_quote = material.is_quoted and squeeze(claim.text) in squeeze(source.text)
    if not is_quote:
        return ListItem([Statement(claim.text, claim.evidence, Text(claim.text.replace("`", "")))])
    heading: list[Span] = [Text(label(source), bold=True), Text(" — ")] if label(source) else []
    if not source.code:
        return ListItem([*heading, Statement(claim.text, claim.evidence, Text(squeeze(claim.text)))])
    if "\n" in claim.text and not brief:
        return ListItem([*heading, Statement(claim.text, claim.evidence, None)], CodeBlock(claim.text))
    line = squeeze(claim.text)
    if brief:
        line = clip(line, _LONGEST_SUMMARY_CODE)
    return ListItem([*heading, Statement(claim.text, claim.evidence, Code(line))])


def _dated(number: int, material: Material) -> ListItem:
    item = material.item(number)
    when = say("read_on", material.language, subject=item.accessed_at[:10])
    if "remembered" in item.flags:
        when += f", {say('from_memory', material.language)}"
    quote = Statement(item.text, [number], Text(squeeze(item.text)))
    return ListItem([quote, Text(" ("), Text(clip(item.title, 60)), Text(f", {when})")])


def _conflicts(material: Material) -> list[Part]:
    blocks: list[Part] = []
    for conflict in material.conflicts:
        blocks.append(Paragraph([Text(conflict.question, bold=True)]))
        blocks.append(Bullets([_dated(conflict.first, material), _dated(conflict.second, material)]))
    return blocks


def _remembered(material: Material) -> list[Part]:
    entries = [_dated(number, material) for number in material.remembered]
    return [Bullets(entries)] if entries else []


def _limitations(material: Material) -> list[str]:
    language = material.language
    lines = [explain(notice, language) for notice in material.notices]
    for item in material.unread[:_LISTED_UNREAD]:
        why = reason(item.reason, item.detail, language)
        lines.append(say("unread", language, subject=clip(item.url, 200), reason=why))
    unlisted = len(material.unread) - _LISTED_UNREAD
    if unlisted > 0:
        lines.append(say("more", language, subject=str(unlisted)))
    return lines or [say("scope", language)]


def reference_to(item: Evidence, language: Language) -> Reference:
    """Describe where a quote is from."""
    about = [item.title]
    if item.page:
        about.append(say("page", language, subject=str(item.page)))
    about.append(item.location)
    if "model_read" in item.flags:
        about.append(say("model_read", language))
    about.append(f"{say('read_on', language, subject=item.accessed_at)} ({item.via})")
    return Reference(item.id, [part for part in about if part], item.url, item.sha256, squeeze(item.quote))


def _calculation(item: Calculation) -> CodeBlock:
    inputs = [f"{name} = {value}  # [{item.sources[name]}]" for name, value in item.inputs.items()]
    return CodeBlock("\n".join([*inputs, item.code, f"# = {item.result}"]), "python")
