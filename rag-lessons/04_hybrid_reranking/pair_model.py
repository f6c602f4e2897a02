"""A judge small enough to train here: logistic regression on how a question and a chunk overlap.

Like a cross-encoder, it sees the two together and learns from labels. Unlike one, it knows nothing of meaning.
"""

from functools import cache
from itertools import pairwise

import numpy as np

from rag_lessons.kit.library import Question
from rag_lessons.kit.text import sentences
from rag_lessons.l00.measuring import Chunk, Search, answerable, holds
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l01.terms import terms
from rag_lessons.l04.reranking import CANDIDATES

FEATURES = ["in the chunk", "in one sentence", "in the heading", "same neighbours", "same characters", "bias"]
_STEPS = 1000
_LEARNING_RATE = 4.0


@cache
def terms_and_pairs(text: str) -> set[str | tuple[str, str]]:
    """A text's terms, and each two that are neighbours. The same chunks come up for many questions."""
    return {*terms(text), *pairwise(terms(text))}


class PairModel:
    def __init__(self, index: BM25) -> None:
        self.index = index
        self.weights = np.zeros(len(FEATURES))

    def features(self, question: str, chunks: list[Chunk]) -> list[list[float]]:
        """For each chunk: how much of the question it matches, in five senses. Rare terms weigh more."""
        rarity = {term: self.index.idf(term) for term in terms(question)}
        neighbours = set(pairwise(terms(question)))
        characters = {character for character in question if not character.isascii()}
        whole = sum(rarity.values()) or 1

        def covered_by(text: str) -> float:
            present = terms_and_pairs(text)
            return sum(rarity[term] for term in rarity if term in present) / whole

        rows = []
        for chunk in chunks:
            in_one_sentence = max(covered_by(f"{chunk.heading} {sentence}") for sentence in sentences(chunk.text))
            same_neighbours = len(neighbours & terms_and_pairs(chunk.text)) / (len(neighbours) or 1)
            same_characters = len([each for each in characters if each in chunk.with_heading]) / (len(characters) or 1)
            in_the_chunk = covered_by(chunk.with_heading)
            rows.append([in_the_chunk, in_one_sentence, covered_by(chunk.heading), same_neighbours, same_characters, 1])
        return rows

    def train(self, first_stage: Search, questions: list[Question]) -> None:
        """Learn from the first stage's own candidates: its near misses are the wrong answers worth telling apart."""
        rows, is_right = [], []
        for question in answerable(questions):
            candidates = first_stage(question.text)[:CANDIDATES]
            rows += self.features(question.text, candidates)
            is_right += [any(holds(chunk, label) for label in question.evidence) for chunk in candidates]
        inputs = np.array(rows).reshape(-1, len(FEATURES))
        labels = np.array(is_right)
        for _ in range(_STEPS):
            predicted = 1 / (1 + np.exp(-inputs @ self.weights))
            slope = inputs.T @ (predicted - labels) / max(len(rows), 1)
            self.weights -= _LEARNING_RATE * slope

    def judge(self, question: str, chunks: list[Chunk]) -> list[float]:
        return [float(self.weights @ row) for row in self.features(question, chunks)]
