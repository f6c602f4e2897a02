"""Have a model choose the better of two answers, and guard against its liking for the first."""

import json
import re

from coursekit.mock import Model

INSTRUCTIONS = "You compare two answers to a question. Reply with the letter of the better one: A or B."


def preferred(model: Model, question: str, first: str, second: str, reference: str = "") -> str | None:
    """Return the answer that the judge chose, or None if its reply names both or neither."""
    request = {"question": question, "A": first, "B": second}
    if reference:
        request["the right answer contains"] = reference
    content = json.dumps(request, ensure_ascii=False)
    reply = model.chat([{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": content}])
    letters = set(re.findall(r"\b[AB]\b", reply["content"]))
    if letters == {"A"}:
        return first
    if letters == {"B"}:
        return second
    return None


def preferred_both_ways(model: Model, question: str, one: str, other: str, reference: str = "") -> str | None:
    """Ask in both orders. A verdict that changes with the order is no verdict."""
    forwards = preferred(model, question, one, other, reference)
    backwards = preferred(model, question, other, one, reference)
    return forwards if forwards == backwards else None
