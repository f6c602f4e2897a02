"""Judging by the local models. An embedder and a classifier err in different places, so most verdicts need both."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evidencekit.language.scripts import has_han
from evidencekit.models.local.models import LocalModels
from research_assistant.ambient.detect.pairing import shape_of
from research_assistant.ambient.grade.by_words import WordJudge
from research_assistant.ambient.grade.judge import Finding, Judge, Relation
from research_assistant.domain.watch import Change, News, under

if TYPE_CHECKING:
    from evidencekit.models.local.encoder import Encoder

_STATED: tuple[News, ...] = ("security", "breaking", "withdrawal")
_ASKED_FOR: tuple[News, ...] = ("security", "breaking", "deadline", "price", "stock")

# All were set on the development histories of `bench ambient`.
# A lead is how much nearer a text lies to a kind's examples than to the routine ones, in cosines.
_WORTH_ASKING = -0.1  # lead
_LEVEL = -0.03  # lead: about as near to both
_CLEAR_LEAD = 0.2
_CLOSE_EXAMPLE = 0.6  # cosine
# Probabilities of entailment or contradiction.
_CERTAIN = 0.96
_LIKELY = 0.75
_POSSIBLE = 0.5
_SAME_MEANING = 0.9  # both ways
_ON_TOPIC = 0.35  # cosine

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
        routine = self._closest(statement, "routine")
        in_doubt = False
        for kind in _STATED:
            closest = self._closest(statement, kind)
            lead = closest - routine
            if lead < _WORTH_ASKING:
                continue
            belief = self._belief(statement, kind)
            is_certain = kind == "security" and self._english and belief >= _CERTAIN
            if is_certain or (belief >= _LIKELY and lead >= _LEVEL):
                return Finding(kind, doubtful=not is_certain and lead < -_WORTH_ASKING)
            if closest >= _CLOSE_EXAMPLE and lead >= _CLEAR_LEAD:
                return Finding(kind, doubtful=belief < _POSSIBLE)
            in_doubt = in_doubt or belief >= _POSSIBLE or lead >= _CLEAR_LEAD
        return Finding(doubtful=in_doubt)

    def is_deadline(self, change: Change) -> bool:
        """A key and its value say too little for the classifier, so the examples alone may decide."""
        said = change.now if change.role == "data" else change.in_full
        shape = shape_of(said)
        lead = self._closest(shape, "deadline") - self._closest(shape, "record")
        return lead >= _CLEAR_LEAD or (lead >= _WORTH_ASKING and self._belief(said, "deadline") >= _LIKELY)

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
        """Ask the classifier about each kind."""
        answers = self._classifier.entail([(topic, _kinds()[kind]["asked_by"]) for kind in _ASKED_FOR])
        return {kind for kind, answer in zip(_ASKED_FOR, answers, strict=True) if answer.entailed >= _POSSIBLE}

    def nearness(self, topic: str, text: str) -> float:
        """Compare their vectors."""
        return self.likeness(topic, text) / _ON_TOPIC

    def likeness(self, one: str, other: str) -> float:
        """Return the cosine of their vectors."""
        first, second = self._embedder.embed([_sentence(one), _sentence(other)])
        return float(first @ second)

    def fulfils(self, condition: str, change: Change) -> bool:
        """Say whether the new text entails the condition, which the old one did not."""
        now, was = (_sentence(under(change.context, text)) for text in (change.now, change.was))
        after, before = self._classifier.entail([(now, condition), (was, condition)])
        return bool(change.now) and after.entailed >= _POSSIBLE and not (change.was and before.entailed >= _POSSIBLE)

    def is_error(self, page: str) -> bool:
        """It must be nearer to an error than to a short notice of news."""
        lead = self._closest(page, "error") - self._closest(page, "notice")
        return lead >= _CLEAR_LEAD or (lead >= _LEVEL and self._belief(page, "error") >= _POSSIBLE)

    def _closest(self, text: str, kind: str) -> float:
        examples = [each for each in _kinds()[kind]["examples"] if each.isascii() or not self._english]
        vectors = self._embedder.embed([_sentence(text), *examples])
        return float((vectors[1:] @ vectors[0]).max())

    def _belief(self, text: str, kind: str) -> float:
        statements = _kinds()[kind]["statements" if self._english else "multilingual"]
        answers = self._classifier.entail([(_sentence(text), statement) for statement in statements])
        return max(answer.entailed for answer in answers)


def _sentence(text: str) -> str:
    return text.replace(" › ", ": ")
