import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel
from rag_lessons.l00.measuring import Chunk
from rag_lessons.l01.bm25 import BM25
from rag_lessons.l05 import solution
from rag_lessons.l05.mock import rewriting_model
from rag_lessons.l05.rewriting import Rewriter, expanded, queries_for

TEXTS = ["Managers approve leave.", "Directors approve travel.", "Travel is by train.", "The fuse is blue."]
INDEX = BM25([Chunk("a.md", text) for text in TEXTS])


def found(question, earlier=""):
    return [chunk.text for chunk in Rewriter(rewriting_model(), INDEX.search).search(question, earlier)]


def test_a_follow_up_is_searched_with_the_earlier_question():
    assert found("Who approves it?", earlier="Can I travel?")[0] == "Directors approve travel."


def test_a_new_subject_is_searched_without_it():
    assert found("Which fuse?", earlier="Can I travel?") == ["The fuse is blue."]


def test_each_part_of_a_question_gets_a_place_at_the_top():
    assert found("Who approves travel? Which fuse?")[:2] == ["Directors approve travel.", "The fuse is blue."]


def test_feedback_adds_terms_from_the_first_results():
    assert "blue" in expanded(INDEX, "fuse")


@pytest.mark.parametrize("reply", ["Sure! Here are your queries.", "[]", '{"q": 1}', '[1, " "]'])
def test_a_useless_reply_leaves_the_question_as_typed(reply):
    assert queries_for(MockModel(lambda prompt: reply), "Which fuse?") == ["Which fuse?"]


@given(st.text() | st.lists(st.text() | st.integers()).map(json.dumps))
def test_any_reply_gives_one_to_three_queries(reply):
    queries = queries_for(MockModel(lambda prompt: reply), "Which fuse?")
    assert 1 <= len(queries) <= 3 and all(query.strip() for query in queries)


def random_case(dice, codes, frames):
    """The answer is worked out from the codes, before they are put into sentences."""
    asked, before = dice.sample(codes, dice.randint(0, 2)), dice.sample(codes, dice.randint(0, 1))
    searched = [code for code in asked if dice.random() < 0.8] + dice.sample(codes, dice.randint(0, 1))

    def worded(some):
        return " ".join(dice.choice(frames).format(dice.choice([code, code.lower()])) for code in some) or "why?"

    is_faithful = set(asked) <= set(searched) <= {*asked, *before}
    return worded(asked), worded(before), [worded([code]) for code in searched] or ["why?"], is_faithful


def check_exercise(module):
    steps = [
        (["E-410", "YS-302", "HR-7"], ["what is {}"], "Make three sets of codes, in upper case, and compare the sets."),
        (["E-41", "E-410", "BE-41"], ["is it {}?"], "Compare whole codes. `in` on strings finds E-41 inside E-410."),
        (["E-410", "YS-302"], ["表单{}是什么"], "\\w and \\b take Chinese for letters. Spell out [A-Za-z] and [0-9]."),
    ]
    for codes, frames, hint in steps:
        with step(hint):
            for dice in cases(80):
                *given, is_faithful = random_case(dice, codes, frames)
                expect(module.is_faithful, *given, gives=is_faithful)

    with step("Find the codes in each query, or join the queries with a space."):
        expect(module.is_faithful, "Is E-410 a fault?", "", ["fault", "E-410"], gives=True)


def test_the_solution_passes_the_check():
    check_exercise(solution)
