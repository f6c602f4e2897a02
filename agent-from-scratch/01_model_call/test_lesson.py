import pytest

from coursekit.checking import cases, expect, step
from coursekit.mock import ModelError
from scratch_lessons.l01 import solution
from scratch_lessons.l01.conversation import Conversation, post_chat
from scratch_lessons.l01.mock import forgetful_model


def test_a_call_sends_the_messages_as_json():
    messages = [{"role": "user", "content": "My city is 杭州."}]
    with forgetful_model().server() as server:
        answer = post_chat(f"{server.url}/v1", "some-model", messages)
    assert server.log[0].json() == {"model": "some-model", "messages": messages}
    assert answer["choices"][0]["message"]["content"] == "Noted."


def test_the_memory_is_in_the_history_and_not_in_the_model():
    model = forgetful_model()
    conversation = Conversation(model, "Be brief.")
    conversation.say("My editor is Helix.")
    conversation.say("My shell is fish.")
    assert "Helix" in conversation.say("What is my editor?")
    assert "Helix" not in Conversation(model, "Be brief.").say("What is my editor?")


def test_a_failed_call_leaves_the_history_as_it_was():
    conversation = Conversation(forgetful_model(), "Be brief.")
    with pytest.raises(ModelError):
        conversation.say("Something that no rule covers")
    assert conversation.history == []


def random_conversation(dice, exchanges):
    roles = ["system", *["user", "assistant"] * exchanges, "user"]
    return [{"role": role, "content": chr(ord("a") + at) * dice.randint(1, 12)} for at, role in enumerate(roles)]


def size(messages):
    return sum(len(message["content"]) for message in messages)


def check_exercise(module):
    """Each case starts from its answer, and chooses a budget that only that answer meets."""
    with step("Start with the easy case: if the contents add up to the budget or less, return all the messages."):
        for dice in cases(20):
            messages = random_conversation(dice, dice.choice([1, 0, 2, 0]))
            expect(module.trim, messages, size(messages) + dice.choice([0, 0, 5]), gives=list(messages))

    with step("While the total is over the budget, remove the oldest user message together with its answer."):
        for dice in cases(60):
            exchanges = dice.randint(1, 4)
            messages = random_conversation(dice, exchanges)
            start = 1 + 2 * dice.randint(1, exchanges)
            kept = [messages[0], *messages[start:]]
            room_to_spare = dice.randrange(size(messages[start - 2 : start]))
            expect(module.trim, messages, size(kept) + room_to_spare, gives=kept)

    with step("Stop when no exchange is left: the system message and the new question stay, even over budget."):
        for dice in cases(20):
            messages = random_conversation(dice, dice.randint(0, 3))
            kept = [messages[0], messages[-1]]
            expect(module.trim, messages, dice.randrange(size(kept)), gives=kept)


def test_the_solution_passes_the_check():
    check_exercise(solution)
