"""The agent loop: call the model, run its tools, and go round again until something says stop."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from coursekit.mock import Message, Model
from scratch_lessons.l02.tools import Toolbox, ToolError, result_message


@dataclass(frozen=True)
class Run:
    status: Literal["answered", "stuck", "out_of_steps"]
    answer: str
    steps: int


def observe(toolbox: Toolbox, call: Message) -> str:
    """Run a call. An expected failure is returned as text, so that the model can read it and try again."""
    try:
        return toolbox.run(call)
    except (ToolError, OSError) as error:  # anything else is a bug of ours, and should be loud
        return f"Error: {error}"


def run_agent(
    model: Model,
    toolbox: Toolbox,
    messages: list[Message],
    max_steps: int = 8,
    max_repeats: int = 3,
    after_tool: Callable[[Message, str], object] = lambda call, result: None,
) -> Run:
    """Call the model and run its tools until it answers or a limit is reached.

    Appends to `messages`, and leaves every call in it answered, so that a stopped run can be continued.
    """
    seen: Counter[tuple[str, str, str]] = Counter()
    for step in range(1, max_steps + 1):
        reply = model.chat(messages, toolbox.schemas)
        messages.append(reply)
        if not reply.get("tool_calls"):
            return Run("answered", reply["content"], step)
        for call in reply["tool_calls"]:
            result = observe(toolbox, call)
            messages.append(result_message(call, result))
            after_tool(call, result)
            function = call["function"]
            seen[function["name"], function["arguments"], result] += 1
        if max(seen.values()) >= max_repeats:
            return Run("stuck", "", step)
    return Run("out_of_steps", "", max_steps)
