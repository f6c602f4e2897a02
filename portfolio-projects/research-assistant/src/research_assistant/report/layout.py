"""Decide what a research report holds, and in which order. References come from stored records, never from a model."""

from dataclasses import dataclass, field

from evidencekit.answering.selection import label
from evidencekit.citations import prose
from evidencekit.citations.check import Claim
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import Unread
from evidencekit.core.text import clip, squeeze
from evidencekit.language.scripts import Language
from research_assistant.domain.findings import Calculation, Conflict, Notice
from research_assistant.domain.report import (
    Address,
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
_LONGEST_NEAR_MISS = 300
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
    nearest: list[Evidence] = field(default_factory=list)
    understood_as: str = ""  # a follow-up, spelled out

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
        "nearest": _nearest(material),
        "limitations": [bullets(_limitations(material))],
        "references": [reference_to(item, language) for item in material.evidence] or nothing,
        "appendix": [_calculation(item) for item in material.calculations],
    }
    sections = [Section(say(kind, language), blocks, kind) for kind, blocks in contents.items() if blocks]
    return Report(
        clip(material.question, _LONGEST_TITLE), language, [_byline(material), *_understanding(material), *sections]
    )


def _byline(material: Material) -> Paragraph:
    author = "by_rules" if material.is_quoted else "by_model"
    byline = say(author, material.language, subject=material.engine)
    if material.status == "partial":
        byline += " " + say("partial", material.language)
    return paragraph(byline)


def _understanding(material: Material) -> list[Part]:
    if material.understood_as in ("", material.question):
        return []
    return [paragraph(say("understood", material.language, subject=material.understood_as))]


def _summary(material: Material) -> list[Part]:
    if not material.summary:
        return [paragraph(say(material.status, material.language))]
    blocks: list[Part] = []
    if material.is_quoted:
        for claim in material.summary:
            blocks += _quoted_answer(claim, material)
    else:
        first, *others = [_entry(claim, material).spans for claim in material.summary]
        blocks.append(Paragraph([*first, *(span for spans in others for span in (Text(" "), *spans))]))
    if material.conflicts:
        blocks.append(paragraph(say("disputed", material.language)))
    return blocks


def _quoted_answer(claim: Claim, material: Material) -> list[Part]:
    """An answer of several blocks keeps its shape: what a lead-in introduces is a list, or else code."""
    first, *others = claim.text.split("\n\n")
    is_quote = claim.text in material.item(claim.evidence[0]).text
    if not is_quote or not others or "\n" in first:
        return [Paragraph(_entry(claim, material, brief=True).spans)]
    opening = Statement(claim.text, claim.evidence, Text(first))
    blocks: list[Part] = [Paragraph([*_heading(material.item(claim.evidence[0])), opening])]
    for block in others:
        last = blocks[-1]
        if "\n" in block:
            blocks.append(CodeBlock(block))
        elif block.endswith((":", "：")):
            blocks.append(paragraph(block))
        elif isinstance(last, Bullets):
            last.items.append(ListItem([Text(block)]))
        else:
            blocks.append(bullets([block]))
    return blocks


def _heading(source: Evidence) -> list[Span]:
    return [Text(label(source), bold=True), Text(" — ")] if label(source) else []


def _findings(material: Material) -> list[Part]:
    blocks: list[Part] = []
    for section in material.sections:
        entries = Bullets([_entry(claim, material) for claim in section.claims])
        titled = section.heading and len(material.sections) > 1
        blocks.append(Section(section.heading, [entries]) if titled else entries)
    return blocks


def _entry(claim: Claim, material: Material, *, brief: bool = False) -> ListItem:
    """Show a claim. A quote comes after its source's heading, and quoted code stays code."""
    source = material.item(claim.evidence[0]) if material.is_quoted else None
    if source is None or squeeze(claim.text) not in squeeze(source.text):
        shown = Text(claim.text.replace("`", ""))
        return ListItem([Statement(claim.text, claim.evidence, shown, mark=claim.mark(material.language))])
    heading = _heading(source)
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


def _nearest(material: Material) -> list[Part]:
    entries = []
    for item in material.nearest:
        words = clip(squeeze(item.answer or item.text), _LONGEST_NEAR_MISS)
        entries.append(ListItem([*_heading(item), Text(words), Text(" — "), Address(item.url)]))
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
