"""The mock for this lesson. It reacts to the last message, and goes on for as long as that suggests a next step.

Rule 1: a request starts with the tool that it suggests. The item is copied as the user wrote it, plural and all.
Rule 2: told what an order is for, it reserves that.
Rule 3: told which items exist, it repeats its call with the one that resembles its own.
Rule 4: told to try again, it does; told of a next page, it turns to it.
Rule 5: told that something is reserved, it says so.
Rule 6: given any other result or error, it does not know what to try, and gives up.
Rule 7: if the prompt ends in its own call, with no result, it makes that call again.
"""

import json
import re

from coursekit.mock import Message, MockModel, Prompt, tool_call
from scratch_lessons.l02.mock import ask_again


def start(prompt: Prompt) -> Message | None:
    if asked := re.match(r"Reserve (\d+) (\w+)", prompt.last):
        return tool_call("reserve", item=asked[2], quantity=int(asked[1]))
    if asked := re.match(r"Fill order (\d+)", prompt.last):
        return tool_call("read_order", number=int(asked[1]))
    if asked := re.match(r"When is the next (\w+) due", prompt.last):
        return tool_call("ask_supplier", item=asked[1])
    return tool_call("catalogue", page=1) if re.match(r"Find .* in the catalogue", prompt.last) else None


def fill(prompt: Prompt) -> Message | None:
    order = re.fullmatch(r"(\d+) x (\w+)", prompt.last)
    return tool_call("reserve", item=order[2], quantity=int(order[1])) if order else None


def _latest_call(prompt: Prompt) -> Message | None:
    asking = [message for message in prompt.messages if message.get("tool_calls")]
    return asking[-1] if asking else None


def correct(prompt: Prompt) -> Message | None:
    told = re.search(r"the items are: (.+)", prompt.last)
    latest = _latest_call(prompt)
    if told is None or latest is None:
        return None
    function = latest["tool_calls"][0]["function"]
    arguments = json.loads(function["arguments"])
    for item in told[1].split(", "):
        if arguments["item"].startswith(item):
            arguments["item"] = item
            return tool_call(function["name"], **arguments)
    return None


def persist(prompt: Prompt) -> Message | None:
    if more := re.search(r"continued on page (\d+)", prompt.last):
        return tool_call("catalogue", page=int(more[1]))
    return _latest_call(prompt) if prompt.last.endswith("try again") else None


def finish(prompt: Prompt) -> str | None:
    return f"Done: {prompt.last}." if prompt.last.startswith("reserved") else None


def give_up(prompt: Prompt) -> str | None:
    return "Sorry, I could not do that." if prompt.messages[-1]["role"] == "tool" else None


def tireless_clerk() -> MockModel:
    return MockModel(start, fill, correct, persist, finish, give_up, ask_again)
