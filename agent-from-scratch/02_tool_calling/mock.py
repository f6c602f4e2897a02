"""The mock for this lesson: eager to please, as chat models are.

Rule 1: given a tool's result, it reports that result.
Rule 2: asked to "Reserve N Xs", it calls `reserve` if that tool is on offer.
Rule 3: asked the same with no such tool, it says that it has done so.
Rule 4: if the prompt ends in its own call, with no result, it makes that call again.
"""

import re

from coursekit.mock import Message, MockModel, Prompt, tool_call

_ORDER = re.compile(r"Reserve (\d+) (\w+?)s?\.")


def report(prompt: Prompt) -> str | None:
    return f"Done: {prompt.last}." if prompt.messages[-1]["role"] == "tool" else None


def use_the_tool(prompt: Prompt) -> Message | None:
    order = _ORDER.match(prompt.last)
    offered = any(tool["function"]["name"] == "reserve" for tool in prompt.tools)
    return tool_call("reserve", item=order[2], quantity=int(order[1])) if order and offered else None


def pretend(prompt: Prompt) -> str | None:
    order = _ORDER.match(prompt.last)
    return f"Done: reserved {order[1]}." if order else None


def ask_again(prompt: Prompt) -> Message | None:
    last = prompt.messages[-1]
    return last if last.get("tool_calls") else None


def clerk() -> MockModel:
    return MockModel(report, use_the_tool, pretend, ask_again)
