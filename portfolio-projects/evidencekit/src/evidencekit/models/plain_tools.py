"""Tools for a model or a server that has none: they are described in the prompt, and called by writing JSON."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from evidencekit.models.chat import Message, Reply, Tool, ToolCall
from evidencekit.models.replies import json_objects

_HOW = 'To use a tool, reply with only JSON, one call a line: {"tool": "NAME", "arguments": {...}}\nThe tools:'


class _Written(BaseModel):
    tool: str = Field(validation_alias=AliasChoices("tool", "name"))
    arguments: dict[str, Any] = Field({}, validation_alias=AliasChoices("arguments", "parameters"))


def in_plain_text(messages: list[Message], tools: Sequence[Tool]) -> list[Message]:
    """Rewrite a conversation with tools, which opens with a system message, as one without."""
    system, *turns = messages
    described = "\n".join(map(_described, tools))
    plain = [{"role": "system", "content": f"{system['content']}\n{_HOW}\n{described}"}]
    for message in turns:
        role = "assistant" if message["role"] == "assistant" else "user"
        text = _as_text(message)
        if plain[-1]["role"] == role:  # some chat templates insist that the two sides take turns
            plain[-1]["content"] += f"\n{text}"
        else:
            plain.append({"role": role, "content": text})
    return plain


def _described(tool: Tool) -> str:
    return f"{tool.name}: {tool.description} Arguments: {json.dumps(tool.parameters.get('properties', {}))}"


def _as_text(message: Message) -> str:
    if message["role"] == "tool":
        return f"The tool answered:\n{message['content']}"
    functions = [call["function"] for call in message.get("tool_calls", [])]
    calls = [f'{{"tool": "{each["name"]}", "arguments": {each["arguments"]}}}' for each in functions]
    return "\n".join(calls) or str(message["content"])


def with_written_calls(reply: Reply, tools: Sequence[Tool]) -> Reply:
    """Return a reply with the calls that stand in its text, as if the server had read them."""
    names = {tool.name for tool in tools}
    calls: list[ToolCall] = []
    for written in json_objects(reply.text, _Written):
        if written.tool in names:
            arguments = json.dumps(written.arguments, ensure_ascii=False)
            calls.append(ToolCall(f"written{len(calls):02}", written.tool, arguments))
    return replace(reply, text="", calls=tuple(calls)) if calls else reply
