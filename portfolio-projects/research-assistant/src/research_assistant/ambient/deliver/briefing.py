"""A shift's brief, what it leaves as conclusions, and the topic's living report."""

from typing import TYPE_CHECKING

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
    Report,
    Section,
    Span,
    Text,
    bullets,
    paragraph,
)
from research_assistant.domain.result import EXTRACTIVE, Result
from research_assistant.domain.watch import Capture, Change, Conclusion, Shift
from research_assistant.report.export import blocks_or_imported

if TYPE_CHECKING:
    from research_assistant.ambient.requests import Side

_LISTED = 30  # changes
_FIRST_LOOK_QUOTES = 12
_CONCLUSIONS = 40
_LONGEST_QUOTE = 400  # characters


def word(key: str, topic: str, subject: object = "") -> str:
    """Return one of a brief's fixed words, in the topic's language."""
    return translate(f"watch.{key}", language_of(topic), subject=subject)


def brief_blocks(topic: str, changes: list[Change], capture: Capture, result: Result) -> list[Part]:
    """Tell what changed. Was and now are always quoted by code; a model adds only its checked summary."""
    blocks: list[Part] = []
    if result.engine != EXTRACTIVE and result.summary:
        blocks.append(paragraph(result.summary.replace("`", "")))
    if not changes and result.evidence:
        blocks.append(bullets(clip(item.text, _LONGEST_QUOTE) for item in result.evidence[:_FIRST_LOOK_QUOTES]))
    for kind in ("edited", "added", "removed"):
        if entries := [_entry(change, topic) for change in changes[:_LISTED] if change.kind == kind]:
            blocks.append(Section(word(kind, topic), [Bullets(entries)]))
    if len(changes) > _LISTED:
        blocks.append(paragraph(word("more", topic, len(changes) - _LISTED)))
    blocks += [paragraph(warning) for warning in result.warnings]
    blocks.append(Paragraph([Text(f"{word('source', topic)}: "), Address(capture.url), Text(f", {capture.at}")]))
    blocks.append(paragraph(word("sources", topic, result.run_id)))
    return blocks


def _entry(change: Change, topic: str) -> ListItem:
    was = Text(clip(change.was, _LONGEST_QUOTE))
    now = Text(clip(change.now, _LONGEST_QUOTE))
    spans: list[Span] = []
    if change.context:
        spans += [Text(clip(change.context, 80), bold=True), Text(" — ")]
    if change.kind == "edited":
        spans += [Text(f"{word('was', topic)}: "), was, LineBreak(), Text(f"{word('now', topic)}: "), now]
    else:
        spans.append(now if change.now else was)
    return ListItem(spans)


def conclusions_after(
    earlier: list[Conclusion], result: Result, changes: list[Change], new: "Side"
) -> list[Conclusion]:
    """Return the new conclusions, and then the earlier ones that the source still says."""
    said = [change.now for change in changes[:_LISTED] if change.now] or [item.quote for item in result.evidence]
    fresh = [{"text": text, "url": new.capture.url, "at": new.capture.at} for text in said]
    page = new.view.text
    standing = [item for item in earlier if new.view.rolling or item["text"] in page]
    overturned = {change.was for change in changes}
    by_text = {item["text"]: item for item in fresh + standing if item["text"] not in overturned}
    return list(by_text.values())[:_CONCLUSIONS]


def topic_report(topic: str, conclusions: list[Conclusion], shifts: list[Shift]) -> Report:
    """Lay out the living report: what the sources say now, and the briefs that led there."""
    current = [
        ListItem([Text(item["text"]), Text(" ("), Address(item["url"]), Text(f", {item['at'][:10]})")])
        for item in conclusions
    ]
    history: list[Part] = []
    for shift in shifts:
        if shift.brief:
            history.append(Paragraph([Text(f"{shift.at} · {shift.watch} · {shift.level}", bold=True)]))
            history += blocks_or_imported(shift.blocks, shift.brief)
    sections: list[Part] = [
        Section(word("current", topic), [Bullets(current)]),
        Section(word("history", topic), history),
    ]
    return Report(topic, language_of(topic), sections)
