"""Grade whole answers, and set up an answerer as the flags ask."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from rag_lessons.kit import neural
from rag_lessons.kit.library import Question
from rag_lessons.kit.options import Options
from rag_lessons.kit.text import squeezed
from rag_lessons.l04.reranking import Reranker
from rag_lessons.l05.rewriting import queries_for
from rag_lessons.l07.answering import Answerer, Claim, Entails, asking, best_threshold
from rag_lessons.l07.mock import answering_model

OUTCOMES = ["Right", "Wrong", "Refused", "Absent: refused", "Absent: answered"]


def outcome(question: Question, answer: str) -> str:
    """An answer is right if it contains every labelled string. An empty one is a refusal."""
    if not question.evidence:
        return "Absent: answered" if answer else "Absent: refused"
    if not answer:
        return "Refused"
    is_right = all(squeezed(wanted).lower() in squeezed(answer).lower() for wanted in question.answers)
    return "Right" if is_right else "Wrong"


def text_of(claims: list[Claim]) -> str:
    return " ".join(claim.text for claim in claims)


def tally(ask: Callable[[str, str], list[Claim]], questions: list[Question]) -> Counter[str]:
    return Counter(outcome(question, text_of(ask(question.text, question.earlier))) for question in questions)


def entailment_judge(options: Options) -> Entails:
    if options.local:
        return lambda source, claim: neural.entailment(source, claim) > 0.5
    return asking(options.model(answering_model()))


def never_refusing(reranker: Reranker, options: Options) -> Answerer:
    return Answerer(options.model(answering_model()), reranker, entailment_judge(options))


def calibrated(answerer: Answerer, training: list[Question], cost_of_wrong: float = 1) -> Answerer:
    """The same answerer, with a threshold chosen on the training questions."""
    seen = []
    for question in training:
        queries = queries_for(answerer.model, question.text, question.earlier)
        best_scores = [score for query in queries for _, score in answerer.reranker.scored(query)[:1]]
        answer = " ".join(text_of(answerer.answer_one(query)) for query in queries)
        if best_scores:
            seen.append((min(best_scores), outcome(question, answer) == "Right"))  # each part must pass
    return replace(answerer, threshold=best_threshold(seen, cost_of_wrong))
