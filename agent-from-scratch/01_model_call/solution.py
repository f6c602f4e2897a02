"""Keep a long conversation inside a budget. One answer to exercise.py."""

from coursekit.mock import Message


def trim(messages: list[Message], budget: int) -> list[Message]:
    """Drop the oldest exchanges until all contents together are at most `budget` characters.

    `messages` is a system message, then (user, assistant) pairs, then the new user message.
    The first and the last message always stay, even over budget. A pair stays or goes whole.
    Do not change the list that you are given.
    """
    system, *pairs, question = messages
    while pairs and size([system, *pairs, question]) > budget:
        pairs = pairs[2:]
    return [system, *pairs, question]


def size(messages: list[Message]) -> int:
    return sum(len(message["content"]) for message in messages)
