import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coursekit.checking import case, cases, expect, step
from coursekit.mock import MockModel, tool_call
from scratch_lessons.l02 import solution
from scratch_lessons.l02.mock import clerk, report
from scratch_lessons.l02.stockroom import Stockroom
from scratch_lessons.l02.tools import Toolbox, ToolError, ask_with_tools, describe

REQUEST = [{"role": "user", "content": "Reserve 2 lamps."}]


def test_the_schema_comes_from_the_signature():
    assert describe(Stockroom().reserve)["function"]["parameters"] == {
        "type": "object",
        "properties": {"item": {"type": "string"}, "quantity": {"type": "integer"}},
        "required": ["item"],
    }


def test_both_say_done_and_only_the_tool_changes_the_stock():
    room = Stockroom()
    assert "Done" in ask_with_tools(clerk(), Toolbox(room.count), REQUEST)["content"]
    assert room.stock["lamp"] == 5
    assert "3 left" in ask_with_tools(clerk(), Toolbox(room.reserve), REQUEST)["content"]
    assert room.stock["lamp"] == 3


def test_each_call_of_a_reply_gets_a_result_under_its_own_id():
    both = tool_call("reserve", item="desk")
    both["tool_calls"] += tool_call("count", item="lamp")["tool_calls"]
    room, model = Stockroom(), MockModel(report, lambda prompt: both)
    ask_with_tools(model, Toolbox(room.count, room.reserve), REQUEST)
    results = [(message["tool_call_id"], message["content"]) for message in model.prompts[1].messages[2:]]
    assert results == [("call_reserve", "reserved 1, 0 left"), ("call_count", "5 in stock")]


@pytest.mark.parametrize("quantity", [1.5, True, -3])
def test_a_quantity_that_is_not_a_positive_integer_is_refused(quantity):
    room = Stockroom()
    [call] = tool_call("reserve", item="lamp", quantity=quantity)["tool_calls"]
    with pytest.raises(ToolError):
        Toolbox(room.reserve).run(call)
    assert room == Stockroom()


def test_the_mock_repeats_a_call_that_got_no_result():
    call = tool_call("reserve", item="lamp")
    assert clerk().chat([*REQUEST, call]) == call


VALUES = st.sampled_from(["lamp", "2", True, 1.5, None, []]) | st.integers(-9, 9)


@given(st.text() | (VALUES | st.dictionaries(st.sampled_from(["item", "quantity", "x"]), VALUES)).map(json.dumps))
def test_any_arguments_are_refused_cleanly_or_reserve_a_whole_number(arguments):
    room = Stockroom()
    try:
        Toolbox(room.reserve).run({"function": {"name": "reserve", "arguments": arguments}})
    except ToolError:
        assert room == Stockroom()
    else:
        assert room.stock["lamp"] in range(5)


def random_round(dice, calls, missing, ids="abcdefgh"):
    """Return one assistant message with its results, less `missing` of them, and the same after repair."""
    asked = dice.sample(ids, calls)
    answered = dice.sample(asked, calls - missing)
    lost = [call_id for call_id in asked if call_id not in answered]
    broken = [{"role": "assistant", "tool_calls": [{"id": call_id} for call_id in asked]}]
    broken += [{"role": "tool", "tool_call_id": call_id, "content": "ok"} for call_id in answered]
    added = [{"role": "tool", "tool_call_id": call_id, "content": solution.INTERRUPTED} for call_id in lost]
    return broken, broken + added


def check_exercise(module):
    """Each case is built together with its answer, by leaving results out."""
    user = {"role": "user", "content": "Go on."}

    with step("Copy each message to a new list. Read the calls with .get(): `tool_calls` can be absent or None."):
        for dice in cases(12):
            whole, _ = random_round(dice, dice.randint(1, 2), missing=0)
            answer = {"role": "assistant", "content": "Done.", **dice.choice([{}, {"tool_calls": None}])}
            expect(module.repair, [user, *whole, answer], gives=[user, *whole, answer])

    with step("Keep the ids that still wait for a result. After the last message, add a result for each."):
        for dice in cases(10):
            broken, mended = random_round(dice, 1, missing=1)
            expect(module.repair, [user, *broken], gives=[user, *mended])

    with step("Cross an id off when its own result comes. Keep the rest in a list, since a set loses their order."):
        for dice in cases(40):
            calls = dice.randint(2, 4)
            broken, mended = random_round(dice, calls, missing=dice.randint(1, calls))
            expect(module.repair, broken, gives=mended)

    with step("A message that is not a tool result ends the wait: add the missing results just before it."):
        for dice in cases(20):
            broken, mended = random_round(dice, 2, missing=dice.randint(1, 2))
            following = dice.choice([user, {"role": "assistant", "content": "Sorry."}])
            expect(module.repair, [*broken, following], gives=[*mended, following])

    with step("Ids can repeat, so start a new list of waiting ids at each assistant message."):
        for dice in cases(60):
            history, repaired = [], []
            for _ in range(dice.randint(2, 3)):
                broken, mended = random_round(dice, 1, missing=dice.randint(0, 1), ids="ab")
                history += broken
                repaired += mended
            expect(module.repair, history, gives=repaired)

    with step("Return a new list even when nothing was missing."):
        history = [user]
        with case(f"repair({history})", "a new list") as compare:
            repaired = module.repair(history)
            compare("the list that was given", accepted=repaired is not history)


def test_the_solution_passes_the_check():
    check_exercise(solution)
