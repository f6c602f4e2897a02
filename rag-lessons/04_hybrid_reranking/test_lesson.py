import pytest

from coursekit.checking import cases, expect, step
from rag_lessons.kit.library import Question, Quote
from rag_lessons.l00.measuring import Chunk
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l04 import solution
from rag_lessons.l04.fusion import fuse
from rag_lessons.l04.pair_model import PairModel
from rag_lessons.l04.reranking import Reranker

A, B, C = (Chunk("a.md", text) for text in ("a", "bb", "ccc"))


def test_two_second_places_beat_one_first():
    assert fuse([[A, B], [C, B]]) == [B, A, C]


def test_the_judge_reorders_the_candidates_and_cannot_add_to_them():
    def by_length(question, chunks):
        return [len(chunk.text) for chunk in chunks]

    assert Reranker(lambda question: [A, B, C], by_length, candidates=2).search("?") == [B, A]


def test_the_pair_model_learns_that_words_in_one_sentence_count():
    apart = Chunk("a.md", "The fuse is blue. The lamp is red.")
    together = Chunk("a.md", "The lamp is blue. The fuse is red.")
    model = PairModel(BM25([apart, together]))
    model.train(lambda question: [apart, together], [Question("red fuse", (Quote("a.md", "fuse is red"),))])
    for_apart, for_together = model.judge("blue lamp", [apart, together])
    assert for_together > for_apart


def random_search(dice, count):
    """Return scores on some scale, and the shares between 0 and 1 from which they were made."""
    shares = dict(zip(dice.sample("abcde", count), [0, 1, *dice.choices([0.25, 0.5], k=count - 2)], strict=True))
    lowest, width = dice.randint(-8, 8), dice.randint(1, 20)
    return {chunk: lowest + width * share for chunk, share in shares.items()}, shares


def check_exercise(module):
    with step("Rescale with (score - lowest) / (highest - lowest). The lowest may be negative."):
        for dice in cases(20):
            scores, shares = random_search(dice, 4)
            expect(module.weighted_fusion, [scores], [1], gives=pytest.approx(shares))

    with step("Rescale each search alone, multiply by its weight, and add to what the chunk already has."):
        for dice in cases(40):
            searches, shares = zip(*(random_search(dice, 3) for _ in range(dice.randint(2, 3))), strict=True)
            weights = [dice.choice([0.2, 0.5, 2]) for _ in searches]
            fused = {}
            for own, weight in zip(shares, weights, strict=True):
                fused |= {chunk: fused.get(chunk, 0) + weight * share for chunk, share in own.items()}
            expect(module.weighted_fusion, list(searches), weights, gives=pytest.approx(fused))

    with step("Before dividing, deal with a search that found nothing, and one whose scores are all equal."):
        expect(module.weighted_fusion, [{}, {"a": 7, "b": 7}], [1, 0.5], gives={"a": 0.5, "b": 0.5})
        expect(module.weighted_fusion, [{"a": -2}, {}], [2, 1], gives={"a": 2})


def test_the_solution_passes_the_check():
    check_exercise(solution)
