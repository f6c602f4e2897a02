import math

import pytest

from coursekit.checking import cases, expect, step
from rag_lessons.kit.library import Document, Question, Quote
from rag_lessons.l00 import solution
from rag_lessons.l00.baseline import SharedWords, paragraphs
from rag_lessons.l00.measuring import Chunk, Result, measure

QUESTION = Question("How heavy?", (Quote("wren.md", "weighs 28 grams"),))
RIGHT = Chunk("wren.md", "The unit weighs 28 grams.")
OTHER = Chunk("wren.md", "It has no screen.")


def test_the_right_document_is_not_enough_and_nor_are_the_right_words():
    assert Result(QUESTION, [OTHER, Chunk("tern.md", RIGHT.text)]).recall == 0
    assert Result(QUESTION, [OTHER, RIGHT]).recall == 1


def test_recall_looks_at_five_chunks_and_mrr_at_the_first_right_one():
    sixth = Result(QUESTION, [*[OTHER] * 5, RIGHT])
    assert (sixth.recall, sixth.reciprocal_rank) == (0, 1 / 6)


def test_half_of_the_evidence_is_half_of_the_recall():
    both = Question("Which is lighter?", (*QUESTION.evidence, Quote("tern.md", "weighs 90 grams")))
    assert Result(both, [RIGHT]).recall == 0.5


def test_the_baseline_puts_the_most_shared_words_first():
    search = SharedWords(paragraphs([Document("a.md", "# Red\n\nA red door.\n\nA red truck.\n\nNo match.")])).search
    assert [chunk.text for chunk in search("Red truck?")] == ["A red truck.", "A red door."]
    assert measure(search, [Question("Unanswerable?")]) == []


def check_exercise(module):
    with step("With one useful chunk, the answer is 1 / log2(rank + 1), where the first place has rank 1."):
        for dice in cases(20):
            returned = dice.sample("abcdef", 4)
            rank = dice.randint(1, 4)
            grades = {returned[rank - 1]: dice.randint(1, 3)}
            expect(module.ndcg, returned, grades, 4, gives=pytest.approx(1 / math.log2(rank + 1)))

    with step("Sort ALL the grades, highest first, for the best ranking. Cut both rankings to k before adding up."):
        expect(module.ndcg, ["b", "x", "a"], {"a": 3, "b": 1, "c": 2}, 3, gives=pytest.approx(0.5250, abs=1e-4))
        for dice in cases(80):
            grades = {chunk: dice.randint(1, 3) for chunk in dice.sample("abcdef", dice.randint(1, 5))}
            returned = dice.sample("abcdef", dice.randint(0, 6))
            k = dice.randint(1, 5)
            expect(module.ndcg, returned, grades, k, gives=pytest.approx(solution.ndcg(returned, grades, k)))

    with step("If the best possible DCG is 0, return 0 before you divide."):
        expect(module.ndcg, ["a"], {}, 3, gives=0)
        expect(module.ndcg, ["a", "b"], {"a": 0}, 3, gives=0)


def test_the_solution_passes_the_check():
    check_exercise(solution)
