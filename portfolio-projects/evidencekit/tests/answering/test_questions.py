import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidencekit.answering.conversation import follow_up
from evidencekit.answering.questions import SubQuestion, split_question


@pytest.mark.parametrize(
    ("question", "count"),
    [
        ("What are the pros and cons of tabs?", 1),
        ("What is X, and how is Y set?", 2),
        ("端口是多少？另外日志存在哪里？", 2),
        ("Compare Redis and Valkey", 2),
    ],
)
def test_questions_are_split_where_they_ask_several_things(question, count):
    assert len(split_question(question)) == count


def test_a_relative_that_does_not_tie_a_part_to_the_one_before():
    parts = split_question("How do I read a file, and how do I copy a folder tree to a place that is already there?")
    assert [part.context for part in parts] == ["", ""]


@given(st.text("ab ?？.。,;:什么哪") | st.text())
def test_any_text_splits_into_a_bounded_number_of_parts(text):
    assert 1 <= len(split_question(text, 3)) <= 3


@pytest.mark.parametrize(
    ("earlier", "later", "meant"),
    [
        ("What were sales in January?", "and in March?", "What were sales in March?"),
        ("一月的销售额是多少？", "那三月呢？", "三月的销售额是多少？"),
    ],
)
def test_a_follow_up_takes_the_place_of_what_it_replaces(earlier, later, meant):
    assert follow_up(SubQuestion(later), earlier).whole == meant
