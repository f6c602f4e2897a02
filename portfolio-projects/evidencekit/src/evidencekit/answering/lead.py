"""The short answer inside a quote."""

import math

from evidencekit.answering.questions import expected_kind, supplies
from evidencekit.answering.selection import best_excerpt, label, weight_of
from evidencekit.citations.check import Claim, quotation
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import squeeze
from evidencekit.language.sentences import sentences
from evidencekit.language.terms import is_fragment, terms
from evidencekit.language.wordlists import pattern

_LEAD_TOKENS = 70
_FRAGMENT_WEIGHT = 0.2
_LEANS_BACK = pattern("questions.leans_back")


def lead_sentences(question: str, item: Evidence) -> str:
    """Return the sentence or two of a quote that bear most on the question."""
    parts = sentences(item.text)
    if item.code or len(parts) < 2:
        return item.text
    weights = _weights(question, parts)
    kind = expected_kind(question)
    fitting = [sentence for sentence in parts if supplies(kind, sentence, question)]

    chosen = sentences(best_excerpt(item.text, weights, _LEAD_TOKENS))
    while _says_as_much(chosen[1:], chosen, weights) and not _LEANS_BACK.match(chosen[1]):
        chosen = chosen[1:]
    in_paragraphs = "\n" in item.text
    if in_paragraphs and chosen[0] in fitting and _says_as_much(chosen[:1], chosen, weights):
        chosen = chosen[:1]

    lead = _as_written(chosen, item.text)
    if fitting and not supplies(kind, lead, question):
        lead = max(fitting, key=lambda sentence: weight_of(terms(sentence), weights))
    return squeeze(lead)


def _weights(question: str, parts: list[str]) -> dict[str, float]:
    """Weigh the question's terms by how few of the quote's sentences hold them."""
    held = [set(terms(sentence)) for sentence in parts]
    weights = {}
    for term in terms(question):
        count = len([sentence for sentence in held if term in sentence])
        if count:
            share = _FRAGMENT_WEIGHT if is_fragment(term) else 1
            weights[term] = share * math.log(1 + len(parts) / count)
    return weights


def _says_as_much(fewer: list[str], whole: list[str], weights: dict[str, float]) -> bool:
    return 0 < weight_of(terms(" ".join(whole)), weights) <= weight_of(terms(" ".join(fewer)), weights)


def _as_written(chosen: list[str], text: str) -> str:
    start = text.index(chosen[0])
    end = text.index(chosen[-1], start) + len(chosen[-1])
    return text[start:end]


def answers_in(question: str, evidence: list[Evidence]) -> list[Claim]:
    """Return the words that a model found to answer; or, where none has read, the lead of the best quote."""
    answers = [quotation(item.answer, item) for item in evidence if item.answer]
    return answers or [quotation(lead_sentences(question, evidence[0]), evidence[0])]


def defined_term(source: Evidence) -> str:
    """Return the term that a quote defines, if it does: a definition says little without it."""
    return label(source).rstrip(":：") if "definition" in source.flags else ""
