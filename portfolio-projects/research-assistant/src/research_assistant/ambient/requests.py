"""What a shift asks the research graph: it brings its own evidence, so nothing is searched."""

from contextlib import closing
from dataclasses import dataclass

from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.text import clip
from evidencekit.documents.model import Block, Document
from research_assistant.ambient.deliver.briefing import word
from research_assistant.ambient.detect.excerpts import headline
from research_assistant.domain.request import Request, Supplied
from research_assistant.domain.watch import Capture, Change, Conclusion, Item, View

_RESEARCHED = 6  # changes that become sub-questions
_LONGEST_QUOTE = 700  # characters
_FIRST_LOOK_CHARACTERS = 1500
_FIRST_LOOK_QUOTES = 12
_OPENING_ITEMS = 5  # quoted when nothing in the source matches the topic
_BARE_HEADING = 12  # characters: a shorter item under no heading says nothing by itself
_BACKGROUND = 3  # earlier conclusions


@dataclass(frozen=True)
class Side:
    """One version of a source."""

    capture: Capture
    view: View

    def quote(self, text: str, context: str) -> Evidence:
        """Cite one of its items."""
        snapshot = self.view.text
        if text not in snapshot:  # a new order, or a move, is told in our words: only its first item is quoted
            text = _first_named(text)
        return Evidence(
            url=self.capture.url,
            title=self.view.title or self.capture.url,
            quote=text[:_LONGEST_QUOTE],
            accessed_at=self.capture.at,
            sha256=digest(snapshot),
            via=self.capture.via,
            section=[context] if context else [],
            snapshot=snapshot,
        )


def _first_named(text: str) -> str:
    return text.partition(" · ")[0].rpartition(" › ")[2].removesuffix("…")


def full_request(topic: str, side: Side) -> Request:
    """Ask what the whole source says on the topic: for a first look."""
    # These load a Chinese dictionary, which a daemon that finds no change never needs.
    from evidencekit.answering.questions import SubQuestion
    from evidencekit.answering.selection import select
    from evidencekit.retrieval.index import PassageIndex

    with closing(PassageIndex()) as index:
        index.put("", _as_document(side))
        found = select([index], SubQuestion(topic), _FIRST_LOOK_CHARACTERS).evidence
    content = side.view.content
    quotable = {(item.context, item.text): item for item in content if _says_something(item)}
    places = [(passage.location, text) for passage in found for text in passage.quote.split("\n\n")]
    opening = (list(quotable.values()) or content)[:_OPENING_ITEMS]
    chosen = [quotable[place] for place in places if place in quotable] or opening
    offers = [item for item in content if item.role == "offer"]
    distinct = list(dict.fromkeys([*offers, *chosen]))
    evidence = [side.quote(item.text, item.context) for item in distinct[:_FIRST_LOOK_QUOTES]]
    return _request(topic, [Supplied(question=topic, evidence=evidence)])


def _says_something(item: Item) -> bool:
    return len(item.text) > _BARE_HEADING or (bool(item.context) and item.role != "heading")


def _as_document(side: Side) -> Document:
    blocks: list[Block] = []
    for item in side.view.content:
        if not blocks or item.context != blocks[-1].location:
            blocks.append(Block("heading", item.context or side.view.title, level=1, location=item.context))
        blocks.append(Block("text", item.text, location=item.context))
    return Document(side.capture.url, side.view.title, blocks)


def change_request(topic: str, changes: list[Change], old: Side, new: Side, conclusions: list[Conclusion]) -> Request:
    """Ask only about what changed, with each change's two sides as its evidence."""
    supplied = {}
    for change in changes[:_RESEARCHED]:
        question = f"{word(change.kind, topic)}: {headline(change)}"
        evidence = []
        if change.now:
            evidence.append(new.quote(change.now, change.context))
        if change.was:
            evidence.append(old.quote(change.was, f"{word('was', topic)} {change.context}".strip()))
        supplied[question] = Supplied(question=question, evidence=evidence)
    background = "\n".join(clip(conclusion["text"], 160) for conclusion in conclusions[:_BACKGROUND])
    return _request(topic, list(supplied.values()), background)


def _request(topic: str, supplied: list[Supplied], background: str = "") -> Request:
    return Request(question=topic, supplied=supplied, background=background, memory=False, reports_dir=None)
