from itertools import combinations

import numpy as np

from coursekit.checking import cases, expect, step
from rag_lessons.l00.measuring import Chunk
from rag_lessons.l03 import solution
from rag_lessons.l03.approximate import InvertedFile
from rag_lessons.l03.vectors import LSA, VectorSearch, unit_rows

TEXTS = ["battery cell charge", "battery cell", "cell charge", "invoice tax", "invoice tax refund", "tax refund"]


def test_a_text_is_found_by_a_word_that_it_does_not_have():
    index = VectorSearch([Chunk("a.md", text) for text in TEXTS], LSA(TEXTS, dimensions=2).embed)
    scores = index.scores("battery")
    assert scores[TEXTS.index("cell charge")] > 0.9 and abs(scores[TEXTS.index("tax refund")]) < 0.1


def test_a_word_that_it_never_saw_finds_nothing():
    assert VectorSearch([Chunk("a.md", text) for text in TEXTS], LSA(TEXTS).embed).search("电池") == []


def test_the_directions_are_those_of_numpys_svd():
    model = LSA(TEXTS, dimensions=4)
    *_, theirs = np.linalg.svd(unit_rows(model.term_weights(TEXTS)))
    assert np.allclose(model.directions @ model.directions.T, theirs[:4].T @ theirs[:4])


def test_one_probe_looks_at_the_nearest_group_and_all_probes_at_everything():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(100, 8)))
    index = InvertedFile(vectors)
    assert all(at in index.scores(vectors[at], probes=1) for at in range(100))
    assert len(index.scores(vectors[0], probes=1)) < 30
    assert len(index.scores(vectors[0], probes=10)) == 100


def random_cosines(dice, count):
    """Every value is different, and each penalty below has a digit that they lack, so nothing ties."""
    relevance = [number / 100 for number in dice.sample(range(100), count)]
    similarity = [[1.0] * count for _ in range(count)]
    for one, other in combinations(range(count), 2):
        similarity[one][other] = similarity[other][one] = dice.randint(-60, 95) / 100
    return relevance, similarity


def check_exercise(module):
    with step("With no penalty, this is the k most relevant chunks, the best first, or all if there are fewer."):
        for dice in cases(20):
            relevance, similarity = random_cosines(dice, dice.randint(1, 4))
            k = dice.randint(0, 5)
            best = sorted(range(len(relevance)), key=lambda at: -relevance[at])[:k]
            expect(module.diverse, relevance, similarity, k, 0, gives=best)

    with step("After each choice, score the rest again: subtract penalty * the MAXIMUM similarity to any chosen one."):
        expect(module.diverse, [0.9, 0.8, 0.5], [[1, 0.9, 0.1], [0.9, 1, 0.2], [0.1, 0.2, 1]], 2, 0.5, gives=[0, 2])
        for dice in cases(80):
            given = (*random_cosines(dice, 5), dice.randint(2, 5), dice.choice([0.313, 0.717, 1.511]))
            expect(module.diverse, *given, gives=solution.diverse(*given))


def test_the_solution_passes_the_check():
    check_exercise(solution)
