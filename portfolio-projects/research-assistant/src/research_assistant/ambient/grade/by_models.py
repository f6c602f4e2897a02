"""Judging by the local models. An embedder and a classifier err in different places, so most verdicts need both."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evidencekit.language.figures import figures_in
from evidencekit.language.scripts import has_han
from evidencekit.models.local.models import LocalModels
from research_assistant.ambient.detect.blocks import BARE
from research_assistant.ambient.detect.pairing import shape_of
from research_assistant.ambient.detect.values import spaced
from research_assistant.ambient.grade.by_words import WordJudge
from research_assistant.ambient.grade.judge import STATED, Finding, Judge, Relation
from research_assistant.domain.watch import Change, News, under

if TYPE_CHECKING:
    from evidencekit.models.local.encoder import Encoder

_ASKED_FOR: tuple[News, ...] = ("security", "breaking", "deadline", "price", "stock")

# All were set on the development histories of `bench ambient`.
# A lead is how much nearer a text lies to a kind's examples than to the routine ones, in cosines.
_WORTH_ASKING = -0.1  # lead
_LEVEL = -0.03  # lead: about as near to both
_SLIGHT_LEAD = 0.03
_SOME_LEAD = 0.1
_CLEAR_LEAD = 0.2
_CLOSE_EXAMPLE = 0.6  # cosine
_SAME_LABEL = 0.75
_SOME_EXAMPLE = 0.4
_FAR_OFF = 0.25
# Probabilities of entailment or contradiction.
_CERTAIN = 0.97
_LIKELY = 0.8
_ASKED = 0.6
_POSSIBLE = 0.5
_SAME_MEANING = 0.9  # both ways
_ON_TOPIC = 0.35  # cosine

_BETWEEN_PARTS = re.compile(r",? (?:and|or) |[;；，、和与及]")
_LABEL = re.compile(r"\[?([^\W\d]+(?: [^\W\d]+)?)(?:\]|[:：]| ›) ?(?=(?:\S+ ){2}|\S{8})")
_MOST_PARTS = 6
_OTHER_SCRIPT = re.compile(r"[^\W\d_A-Za-z]")
_FOREIGN_SHARE = 0.02  # of letters beyond ASCII; a name or two in an English text stay below it


@cache
def _kinds() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("kinds.toml").read_text("utf-8"))


def judge_for(models: LocalModels | None, text: str) -> Judge:
    """Return the best judge to be had for changes that read like `text`."""
    if models is None:
        return WordJudge()
    english = not has_han(text) and len(_OTHER_SCRIPT.findall(text)) <= _FOREIGN_SHARE * len(text)
    embedder = models.for_job("embedding", english=english)
    classifier = models.for_job("classifying", english=english) if embedder else None
    if embedder and classifier:
        return ModelJudge(models, embedder, classifier, english=english)
    return WordJudge()


class ModelJudge:
    """A `Judge`. The entailment model is loaded only for an edit of words."""

    by_words = False

    def __init__(self, models: LocalModels, embedder: "Encoder", classifier: "Encoder", *, english: bool) -> None:
        self._models = models
        self._embedder = embedder
        self._classifier = classifier
        self._english = english

    def news_in(self, statement: str) -> Finding:
        """Try each kind whose examples are not far off, and return the first that holds."""
        if labelled := self._labelled_as(statement):
            return Finding(labelled, doubtful=True)
        routine = self._closest(statement, "routine")
        in_doubt = False
        for kind in STATED:
            closest = self._closest(statement, kind)
            lead = closest - routine
            if lead < _WORTH_ASKING or closest < _FAR_OFF:
                continue
            beliefs = self._beliefs(statement, kind)
            if self._is_believed(kind, beliefs, closest, lead):
                return Finding(kind, doubtful=lead < _SOME_LEAD and min(beliefs) < _LIKELY)
            if closest >= _CLOSE_EXAMPLE and lead >= _CLEAR_LEAD:
                return Finding(kind, doubtful=max(beliefs) < _POSSIBLE)
            in_doubt = in_doubt or max(beliefs) >= _POSSIBLE or lead >= _CLEAR_LEAD
        return Finding(doubtful=in_doubt)

    def _labelled_as(self, statement: str) -> News:
        """Return the kind that the author gave it, as in "BREAKING: ..." or under the heading "Security"."""
        label = _LABEL.match(statement)
        if label is None:
            return ""
        return next((kind for kind in ("security", "breaking") if self._closest(label[1], kind) >= _SAME_LABEL), "")

    def _is_believed(self, kind: News, beliefs: list[float], closest: float, lead: float) -> bool:
        """The classifier calls any short, odd line a vulnerability, so there it needs a second sign."""
        has_an_example = closest >= _SOME_EXAMPLE
        if self._english and max(beliefs) >= _CERTAIN and has_an_example:
            return True
        if kind == "security" and self._english and sorted(beliefs)[-2] >= _LIKELY:
            return True
        return max(beliefs) >= _LIKELY and lead >= _LEVEL and (has_an_example or kind != "security")

    def is_deadline(self, change: Change) -> bool:
        """A key and its value say too little for the classifier, so the examples alone may decide."""
        is_bare = change.role == "text" and len(change.was) <= BARE
        said = under(change.context.rpartition(" › ")[2], change.was) if is_bare else change.was
        shape = shape_of(spaced(said))
        closest = self._closest(shape, "deadline")
        lead = closest - self._closest(shape, "record")
        if closest >= _SOME_EXAMPLE and lead >= _SLIGHT_LEAD:
            return True
        return lead >= _WORTH_ASKING and max(self._beliefs(said, "deadline")) >= _LIKELY

    def relation(self, change: Change) -> Relation:
        """Ask, both ways, whether one side entails or contradicts the other."""
        entailer = self._models.for_job("entailment", english=self._english)
        if entailer is None:
            return WordJudge().relation(change)
        was, now = (_sentence(under(change.context, text)) for text in (change.was, change.now))
        both_ways = entailer.entail([(now, was), (was, now)])
        if min(each.entailed for each in both_ways) >= _SAME_MEANING:
            return "rewords"
        return "contradicts" if max(each.contradicted for each in both_ways) >= _LIKELY else "adds"

    def interests(self, topic: str) -> set[News]:
        """Ask about each part of the topic, since the classifier hears only one subject at a time."""
        parts = [part for part in _BETWEEN_PARTS.split(topic) if part.strip()][:_MOST_PARTS]
        asked = [(part, kind) for part in parts for kind in _ASKED_FOR]
        answers = self._classifier.entail([(part, _kinds()[kind]["asked_by"]) for part, kind in asked])
        return {kind for (_, kind), answer in zip(asked, answers, strict=True) if answer.entailed >= _ASKED}

    def nearness(self, topic: str, text: str) -> float:
        """Compare their vectors."""
        return self.likeness(topic, text) / _ON_TOPIC

    def likeness(self, one: str, other: str) -> float:
        """Return the cosine of their vectors."""
        first, second = self._embedder.embed([_sentence(one), _sentence(other)])
        return float(first @ second)

    def fulfils(self, condition: str, change: Change) -> bool:
        """Say whether the new text bears the condition out, which the old one did not."""
        now, was = (_sentence(under(change.context, text)) for text in (change.now, change.was))
        if not change.now or not self._bears_out(now, condition):
            return False
        return not (change.was and self._bears_out(was, condition))

    def _bears_out(self, text: str, condition: str) -> bool:
        """A condition is loosely worded, so a text that is close to it counts too, unless it says the opposite."""
        closeness = self.likeness(condition, text)
        if closeness < _FAR_OFF or figures_in(condition).missing_from(figures_in(text)):
            return False
        answers = self._classifier.entail([(text, condition), (text, f"This text is about this: {condition}")])
        if max(answer.entailed for answer in answers) >= _POSSIBLE:
            return True
        entailer = self._models.for_job("entailment", english=self._english) if closeness >= _CLOSE_EXAMPLE else None
        return entailer is not None and entailer.entail([(text, condition)])[0].contradicted < _POSSIBLE

    def is_error(self, page: str) -> bool:
        """It must be nearer to an error than to a short notice of news."""
        lead = self._closest(page, "error") - self._closest(page, "notice")
        return lead >= _CLEAR_LEAD or (lead >= _LEVEL and max(self._beliefs(page, "error")) >= _POSSIBLE)

    def _closest(self, text: str, kind: str) -> float:
        examples = [each for each in _kinds()[kind]["examples"] if each.isascii() or not self._english]
        vectors = self._embedder.embed([_sentence(text), *examples])
        return float((vectors[1:] @ vectors[0]).max())

    def _beliefs(self, text: str, kind: str) -> list[float]:
        statements = _kinds()[kind]["statements" if self._english else "multilingual"]
        answers = self._classifier.entail([(_sentence(text), statement) for statement in statements])
        return [answer.entailed for answer in answers]


def _sentence(text: str) -> str:
    return text.replace(" › ", ": ")
