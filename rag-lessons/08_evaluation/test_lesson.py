import random

import pytest

from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel
from rag_lessons.l08 import solution
from rag_lessons.l08.judging import preferred, preferred_both_ways
from rag_lessons.l08.mock import judging_model
from rag_lessons.l08.uncertainty import apparent_and_real_gain, bootstrap, difference


def test_the_interval_is_the_textbook_one_for_a_fair_coin():
    interval = bootstrap([0, 1] * 50)
    assert (interval.low, interval.high) == pytest.approx((0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.015)


def test_pairing_sees_a_small_steady_gain_and_not_a_lucky_one():
    dice = random.Random(0)
    before = [dice.random() for _ in range(50)]
    assert difference(before, [score + 0.01 for score in before]).verdict == "better"
    assert difference([0, 1] * 25, [1, 0] * 24 + [1, 1]).verdict == "can't tell"


def test_a_winner_is_judged_on_questions_that_did_not_choose_it():
    assert apparent_and_real_gain([[0, 0], [1, 0]], [[1, 1], [1, 0]], sample=[0]) == (1, -0.5)


def test_a_verdict_that_follows_the_order_is_no_verdict():
    model = judging_model()
    assert preferred(model, "How long?", "A year.", "A month.") == "A year."
    assert preferred_both_ways(model, "How long?", "A year.", "A month.") is None
    assert preferred_both_ways(model, "How long?", "A year.", "A month.", reference="month") == "A month."


@pytest.mark.parametrize(("reply", "chosen"), [("Answer: **B**", "two"), ("Both are good.", None), ("A or B", None)])
def test_an_unclear_reply_is_not_counted_for_the_first(reply, chosen):
    assert preferred(MockModel(lambda prompt: reply), "?", "one", "two") == chosen


def by_pairs(labels, verdicts):
    """The answer by another road: disagreement in place, against disagreement of every label with every verdict."""
    in_place = sum(label != verdict for label, verdict in zip(labels, verdicts, strict=True))
    anywhere = sum(label != verdict for label in labels for verdict in verdicts)
    return 1 - len(labels) * in_place / anywhere if anywhere else 0


def check_exercise(module):
    steps = [
        (["yes", "no"], "Chance takes one share from the labels and one from the verdicts. It is not simply 1/2."),
        (["good", "poor", "unsure"], "Loop over the categories that occur, whatever they are called."),
    ]
    for categories, hint in steps:
        with step(hint):
            for dice in cases(40):
                labels = [*categories[:2], *dice.choices(categories, k=dice.randint(1, 5))]
                verdicts = dice.choices(categories, k=len(labels))
                expect(module.kappa, labels, verdicts, gives=pytest.approx(by_pairs(labels, verdicts), abs=1e-9))

    with step("If chance is 1, return 0 before you divide."):
        expect(module.kappa, ["yes"] * 3, ["yes"] * 3, gives=0)


def test_the_solution_passes_the_check():
    check_exercise(solution)
