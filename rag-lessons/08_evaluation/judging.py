"""Have a model choose the better of two answers, and guard against its liking for the first."""

import json

from coursekit.mock import Model

INSTRUCTIONS = "You compare two answers to a question. Reply with the letter of the better one: A or B."


def preferred(model: Model, question: str, first: str, second: str, reference: str = "") -> str:
    """Return the answer that the judge chose."""
    request = {"question": question, "A": first, "B": second}
    if reference:
        request["the right answer contains"] = reference
    content = json.dumps(request, ensure_ascii=False)
    reply = model.chat([{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": content}])
    return second if reply["content"].strip().startswith("B") else first


def preferred_both_ways(model: Model, question: str, one: str, other: str, reference: str = "") -> str | None:
    """Ask in both orders. A verdict that changes with the order is no verdict."""
    forwards = preferred(model, question, one, other, reference)
    backwards = preferred(model, question, other, one, reference)
    return forwards if forwards == backwards else None
