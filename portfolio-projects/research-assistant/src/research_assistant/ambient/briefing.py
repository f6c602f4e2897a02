"""Changes become a research request, and its result becomes a brief and the topic's living report."""

from dataclasses import dataclass, replace

from evidencekit.answering.questions import SubQuestion
from evidencekit.answering.selection import select
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.text import clip
from evidencekit.documents import Block, Document
from evidencekit.language.markup import inert, link
from evidencekit.language.scripts import language_of
from evidencekit.retrieval.index import PassageIndex
from research_assistant.ambient.items import View
from research_assistant.ambient.model import Capture, Change, Shift
from research_assistant.records import Request, Result, Supplied

_RESEARCHED = 6  # changes that become sub-questions
_LISTED = 30
_CONCLUSIONS = 40
_WORDS = {
    "edited": ("Corrected", "更正"), "added": ("New", "新增"), "removed": ("Removed", "已删除"), "was": ("Was", "原为"),
    "now": ("Now", "现为"), "source": ("Source", "来源"), "more": ("…and {} more changes.", "……另有 {} 处变动。"),
    "current": ("What the sources say now", "各来源目前的说法"), "history": ("History", "变更记录"),
    "first": ("First look", "首次查看"), "sources": ("Full report: research-assistant show {}", "完整报告：research-assistant show {}"),
}  # fmt: skip
Conclusion = dict[str, str]  # text, url, at


def word(key: str, topic: str) -> str:
    return _WORDS[key][language_of(topic) == "zh"]


@dataclass(frozen=True)
class Side:
    """One version of a source."""

    capture: Capture
    view: View

    def quote(self, text: str, context: str) -> Evidence:
        snapshot, capture = self.view.text, self.capture
        title = self.view.title or capture.url
        return Evidence(
            capture.url,
            title,
            text[:700],
            capture.at,
            digest(snapshot),
            capture.via,
            section=[context] * bool(context),
            snapshot=snapshot,
        )


def _request(topic: str, supplied: list[Supplied], background: str = "") -> Request:
    return Request(question=topic, supplied=supplied, background=background, memory=False, reports_dir=None)


def full_request(topic: str, side: Side) -> Request:
    """The whole source against the topic: for a first look."""
    blocks: list[Block] = []
    for item in side.view.items:
        if not blocks or item.context != blocks[-1].location:
            blocks.append(Block("heading", item.context or side.view.title, 1, location=item.context))
        blocks.append(Block("text", item.text, location=item.context))
    index = PassageIndex()
    try:
        index.put("", Document(side.capture.url, side.view.title, blocks))
        found = select([index], SubQuestion(topic), 1500).evidence
    finally:
        index.close()
    texts = {item.text: item for item in side.view.items if item.context or len(item.text) > 12}
    chosen = [texts[text] for item in found for text in item.quote.split("\n\n") if text in texts] or side.view.items[
        :5
    ]
    evidence = [side.quote(item.text, item.context) for item in list(dict.fromkeys(chosen))[:12]]
    return _request(topic, [Supplied(question=topic, evidence=evidence)])


def change_request(topic: str, changes: list[Change], old: Side, new: Side, conclusions: list[Conclusion]) -> Request:
    supplied = {}
    for change in changes[:_RESEARCHED]:
        question = f"{word(change.kind, topic)}: {clip(change.now or change.was, 80)}"
        earlier = replace(
            old.quote(change.was, change.context), section=[f"{word('was', topic)} {change.context}".strip()]
        )
        evidence = [new.quote(change.now, change.context)] * bool(change.now) + [earlier] * bool(change.was)
        supplied[question] = Supplied(question=question, evidence=evidence)
    background = "\n".join(clip(conclusion["text"], 160) for conclusion in conclusions[:3])
    return _request(topic, list(supplied.values()), background)


def brief(topic: str, changes: list[Change], capture: Capture, result: Result) -> str:
    """Was and now are always quoted by code. A model adds only its checked summary."""
    lines = [inert(result.summary.replace("`", ""))] if result.engine != "extractive" and result.summary else []
    if not changes:
        lines.append("\n".join(f"- {inert(clip(item.text, 400))}" for item in result.evidence[:12]))
    for kind in ("edited", "added", "removed"):
        if chosen := [change for change in changes[:_LISTED] if change.kind == kind]:
            lines += [f"### {word(kind, topic)}", "\n".join(_bullet(change, topic) for change in chosen)]
    if len(changes) > _LISTED:
        lines.append(word("more", topic).format(len(changes) - _LISTED))
    lines += [inert(warning) for warning in result.warnings]
    lines += [
        f"{word('source', topic)}: {link(capture.url)}, {capture.at}",
        word("sources", topic).format(result.run_id),
    ]
    return "\n\n".join(filter(None, lines))


def _bullet(change: Change, topic: str) -> str:
    place = f"**{inert(clip(change.context, 80))}** — " if change.context else ""
    was, now = inert(clip(change.was, 400)), inert(clip(change.now, 400))
    return (
        f"- {place}{word('was', topic)}: {was}\n  {word('now', topic)}: {now}"
        if was and now
        else f"- {place}{now or was}"
    )


def conclusions_after(earlier: list[Conclusion], result: Result, changes: list[Change], new: Side) -> list[Conclusion]:
    """Only what the source still says stays a conclusion."""
    text = new.view.text
    fresh = [change.now for change in changes[:_LISTED] if change.now] or [item.quote for item in result.evidence]
    dated = [{"text": said, "url": new.capture.url, "at": new.capture.at} for said in fresh]
    standing = [item for item in earlier if new.view.rolling or item["text"] in text]
    overturned = {change.was for change in changes}
    return list({item["text"]: item for item in dated + standing if item["text"] not in overturned}.values())[
        :_CONCLUSIONS
    ]


def living_report(topic: str, conclusions: list[Conclusion], shifts: list[Shift]) -> str:
    current = "\n".join(f"- {inert(item['text'])} ({link(item['url'])}, {item['at'][:10]})" for item in conclusions)
    history = [
        f"**{shift.at} · {inert(shift.watch)} · {shift.level}**\n\n{shift.brief}" for shift in shifts if shift.brief
    ]
    return (
        "\n\n".join(
            [f"# {inert(topic)}", f"## {word('current', topic)}", current, f"## {word('history', topic)}", *history]
        )
        + "\n"
    )
