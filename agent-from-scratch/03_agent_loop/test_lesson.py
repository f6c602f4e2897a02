import pytest

from coursekit.checking import cases, expect, step
from coursekit.mock import MockModel, ModelError, tool_call
from scratch_lessons.l02.tools import Toolbox, ToolError
from scratch_lessons.l03 import solution
from scratch_lessons.l03.loop import Run, run_agent
from scratch_lessons.l03.mock import tireless_clerk
from scratch_lessons.l03.shop import Shop


def asking(task):
    return [{"role": "user", "content": task}]


@pytest.mark.parametrize(("task", "left"), [("Fill order 17.", 2), ("Reserve 2 lamps.", 3)])
def test_a_second_step_can_use_the_first_ones_result_or_error(task, left):
    shop = Shop()
    result = run_agent(tireless_clerk(), shop.toolbox(), asking(task))
    assert (result.status, result.steps, shop.stock["lamp"]) == ("answered", 3, left)


@pytest.mark.parametrize(
    ("task", "expected"),
    [("When is the next desk due?", Run("stuck", "", 3)), ("Find it in the catalogue.", Run("out_of_steps", "", 8))],
)
def test_a_hopeless_run_stops_with_a_reason_and_no_unanswered_call(task, expected):
    model, messages = tireless_clerk(), asking(task)
    assert run_agent(model, Shop().toolbox(), messages) == expected
    assert [message["role"] for message in messages[1:]] == ["assistant", "tool"] * model.usage.calls


def test_the_same_call_with_a_new_result_is_progress():
    model = MockModel(lambda prompt: "Sold out." if "0 left" in prompt.last else tool_call("reserve", item="lamp"))
    assert run_agent(model, Shop().toolbox(), asking("Reserve them all.")) == Run("answered", "Sold out.", 6)


@pytest.mark.parametrize("error", ["no", "there is no item lamps"])
def test_the_mock_gives_up_on_an_error_that_suggests_no_next_step(error):
    def reserve(item: str, quantity: int) -> str:
        raise ToolError(error)

    result = run_agent(tireless_clerk(), Toolbox(reserve), asking("Reserve 2 lamps."))
    assert result == Run("answered", "Sorry, I could not do that.", 2)


def test_the_mock_refuses_a_foreign_request():
    with pytest.raises(ModelError):
        tireless_clerk().chat(asking("Write a poem."))


def test_a_bug_in_a_tool_is_not_hidden_from_the_programmer():
    def broken() -> str:
        return str(1 / 0)

    with pytest.raises(ZeroDivisionError):
        run_agent(MockModel(lambda prompt: tool_call("broken")), Toolbox(broken), asking("Go."))


def random_block(dice, length):
    """Its last step occurs nowhere else in it, so no shorter cycle can end there."""
    last, *others = dice.sample(["find", "read", "count", "ask", "save"], 3)
    return [*dice.choices(others, k=length - 1), last]


def lead_in(dice):
    return dice.sample(["start", "plan", "list", "open"], dice.randint(0, 4))


def check_exercise(module):
    """Each case is built from a block whose length is known."""
    with step("Start with length 1: are the last `times` steps all the same? If there are too few, return 0."):
        expect(module.cycle_length, [], gives=0)
        for dice in cases(15):
            before, block = lead_in(dice), random_block(dice, 1)
            expect(module.cycle_length, before + block * 3, gives=1)
            expect(module.cycle_length, before + block * dice.randint(1, 2), gives=0)

    with step("Try each length that could fit: does the list end in its last `length` steps, repeated in full?"):
        for dice in cases(40):
            before, block = lead_in(dice), random_block(dice, dice.randint(2, 7))
            expect(module.cycle_length, before + block * 3, gives=len(block))
            expect(module.cycle_length, before + block[1:] + block[:-1] + ["wait"] + block, gives=0)
            expect(module.cycle_length, before + block * 2, gives=0)

    with step("Look only at the end, and only at repeats in a row. New work after or between them means 0."):
        for dice in cases(20):
            block = random_block(dice, dice.randint(1, 3))
            expect(module.cycle_length, [*block * 3, "answer"], gives=0)
            expect(module.cycle_length, ["plan", *block, "list", *block, "open", *block], gives=0)

    with step("Try the lengths from 1 upwards, and return the first that matches."):
        for dice in cases(20):
            block = random_block(dice, dice.randint(1, 2))
            expect(module.cycle_length, block * dice.randint(4, 7), gives=len(block))

    with step("Use `times` wherever you wrote 3, also in the longest length that you try."):
        for dice in cases(40):
            times = dice.choice([2, 4, 5])
            before, block = lead_in(dice), random_block(dice, dice.randint(1, 3))
            expect(module.cycle_length, before + block * times, times=times, gives=len(block))
            expect(module.cycle_length, before + block * (times - 1), times=times, gives=0)

    with step("Compare lists of steps. Joined into one string, different steps can look the same."):
        expect(module.cycle_length, ["a", "ba", "ab", "a", "a", "ba"], gives=0)


def test_the_solution_passes_the_check():
    check_exercise(solution)
