"""A shift's brief: what changed, in the source's own words."""

from evidencekit.core.evidence import Evidence
from evidencekit.core.text import clip
from evidencekit.language.messages import translate
from evidencekit.language.scripts import language_of
from research_assistant.domain.report import (
    Address,
    Bullets,
    LineBreak,
    ListItem,
    Paragraph,
    Part,
    Section,
    Span,
    Text,
    bullets,
    paragraph,
)
from research_assistant.domain.result import ANSWERED, EXTRACTIVE, Result
from research_assistant.domain.watch import Capture, Change, under

_LISTED = 30  # changes
_FIRST_LOOK_QUOTES = 12
_LONGEST_QUOTE = 800  # characters
_LONGEST_CONTEXT = 160


def word(key: str, topic: str, subject: object = "") -> str:
    """Return one of a brief's fixed words, in the topic's language."""
    return translate(f"watch.{key}", language_of(topic), subject=subject)


def brief_blocks(topic: str, changes: list[Change], capture: Capture, result: Result) -> list[Part]:
    """Tell what changed. Was and now are always quoted by code; a model adds only its checked summary."""
    blocks: list[Part] = []
    if result.engine != EXTRACTIVE and result.summary:
        blocks.append(paragraph(result.summary.replace("`", "")))
    if not changes and result.evidence:
        blocks.append(bullets(map(_quoted, result.evidence[:_FIRST_LOOK_QUOTES])))
    listed = changes[:_LISTED]
    for heading in dict.fromkeys(map(_heading, listed)):  # the weightiest change's section first
        entries = _entries([change for change in listed if _heading(change) == heading], topic)
        blocks.append(Section(word(heading, topic), [Bullets(entries)]))
    if len(changes) > _LISTED:
        blocks.append(paragraph(word("more", topic, len(changes) - _LISTED)))
    blocks += [paragraph(warning) for warning in result.warnings]
    blocks.append(Paragraph([Text(f"{word('source', topic)}: "), Address(capture.url), Text(f", {capture.at}")]))
    blocks.append(paragraph(word("sources", topic, result.run_id)))
    return blocks


def _quoted(evidence: Evidence) -> str:
    return under(" › ".join(evidence.section), clip(evidence.text, _LONGEST_QUOTE))


def refreshed_blocks(topic: str, changes: list[Change], capture: Capture, result: Result) -> list[Part]:
    """Tell what changed in a source of a kept report, and how the report now begins."""
    if result.status not in ANSWERED:
        outcome = word("not_refreshed", topic, result.status)
    else:
        outcome = word("rewritten" if result.report_path else "refreshed", topic, result.report_path)
    blocks: list[Part] = [paragraph(outcome)]
    if result.engine == EXTRACTIVE and result.summary:
        blocks.append(paragraph(result.summary))
    return [*blocks, *brief_blocks(topic, changes, capture, result)]


def _heading(change: Change) -> str:
    return "reordered" if change.role == "order" else change.kind


def _entries(changes: list[Change], topic: str) -> list[ListItem]:
    """A feed entry's own link is given once, with the first of its changes."""
    linked = {""}
    entries = []
    for change in changes:
        spans = _spans(change, topic)
        if change.link not in linked:
            spans += [Text(" "), Address(change.link)]
            linked.add(change.link)
        entries.append(ListItem(spans))
    return entries


def _spans(change: Change, topic: str) -> list[Span]:
    was = Text(clip(change.was, _LONGEST_QUOTE))
    now = Text(clip(change.now, _LONGEST_QUOTE))
    spans: list[Span] = []
    if change.context:
        spans += [Text(clip(change.context, _LONGEST_CONTEXT), bold=True), Text(" — ")]
    if change.kind == "edited":
        spans += [Text(f"{word('was', topic)}: "), was, LineBreak(), Text(f"{word('now', topic)}: "), now]
    else:
        spans.append(now if change.now else was)
    return spans
