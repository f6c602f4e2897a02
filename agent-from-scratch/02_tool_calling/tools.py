"""A tool call is text that the model writes and that your program checks, runs and answers."""

import inspect
import json
from collections.abc import Callable
from typing import Any

from coursekit.mock import Message, Model

Tool = Callable[..., str]
JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


class ToolError(Exception):
    """A call that could not be carried out. The message is written for the model to read."""


def describe(tool: Tool) -> Message:
    """Describe a function for the model: its name, its docstring and a JSON Schema of its parameters."""
    parameters = inspect.signature(tool).parameters
    properties = {name: {"type": JSON_TYPES[item.annotation]} for name, item in parameters.items()}
    required = [name for name, item in parameters.items() if item.default is item.empty]
    schema = {"type": "object", "properties": properties, "required": required}
    function = {"name": tool.__name__, "description": inspect.getdoc(tool), "parameters": schema}
    return {"type": "function", "function": function}


class Toolbox:
    def __init__(self, *tools: Tool) -> None:
        self.tools = {tool.__name__: tool for tool in tools}
        self.schemas = [describe(tool) for tool in tools]

    def check(self, call: Message) -> dict[str, Any]:
        """Return the call's arguments, or raise ToolError if they are not what the tool declared."""
        name = call["function"]["name"]
        if name not in self.tools:
            raise ToolError(f"there is no tool {name}; choose from: {', '.join(self.tools)}")
        signature = inspect.signature(self.tools[name])
        try:
            arguments: dict[str, Any] = json.loads(call["function"]["arguments"])
            signature.bind(**arguments)
        except ValueError:
            raise ToolError("the arguments are not valid JSON") from None
        except TypeError:
            raise ToolError(f"{name} takes an object with: {', '.join(signature.parameters)}") from None
        for key, value in arguments.items():
            wanted = signature.parameters[key].annotation
            if type(value) is not wanted:  # not isinstance, for which True is an int
                raise ToolError(f"{key} must be of type {JSON_TYPES[wanted]}")
        return arguments

    def run(self, call: Message) -> str:
        arguments = self.check(call)
        tool = self.tools[call["function"]["name"]]
        return tool(**arguments)


def result_message(call: Message, result: str) -> Message:
    return {"role": "tool", "tool_call_id": call["id"], "content": result}


def ask_with_tools(model: Model, toolbox: Toolbox, messages: list[Message]) -> Message:
    """One round: ask, run what was asked for, and ask again with the results."""
    reply = model.chat(messages, toolbox.schemas)
    if not reply.get("tool_calls"):
        return reply
    results = [result_message(call, toolbox.run(call)) for call in reply["tool_calls"]]
    return model.chat([*messages, reply, *results], toolbox.schemas)
