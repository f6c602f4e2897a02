"""Find the one call in a model's reply. Nothing is ever evaluated: arguments are numbers and strings."""

import json
import re
from dataclasses import dataclass

from gui_lessons.l02.observation import quoted

_VALUE = r"""-?[0-9]{1,9}|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_ARGUMENTS = re.compile(rf"\(\s*((?:{_VALUE})(?:\s*,\s*(?:{_VALUE}))*)?\s*\)", re.S)
_REASONING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.S)
_LABELLED = re.compile(r"(?:^|(?<=\s))\**Action\**[:：]\**\s*(?:```\w*\n|`)?\s*(\w+)(?=\()", re.I)  # Action: click(
_ALONE = re.compile(r"^[ \t`]*(\w+)(?=\()", re.M)  # a line that starts with click(
_DECORATION = re.compile(r"^\s*Thought:|```\w*")


class ActionError(Exception):
    """`code` is for programs. The message is for the model, and says what to do instead."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Action:
    verb: str
    args: tuple[int | str, ...] = ()

    def __str__(self) -> str:
        return f"{self.verb}({', '.join(quoted(arg) if isinstance(arg, str) else str(arg) for arg in self.args)})"


def parse(reply: str) -> tuple[str, Action]:
    """Return the thought and the first action. Whatever follows that action was written without seeing its result."""
    reply = _REASONING.sub("", reply)
    calls = [*_LABELLED.finditer(reply), *_ALONE.finditer(reply)]
    if not calls:
        raise ActionError("syntax", "Your reply has no action. End it with a line such as: Action: click(3)")
    call = min(calls, key=lambda found: found.start())
    arguments = _ARGUMENTS.match(reply, call.end())
    if arguments is None:
        raise ActionError("syntax", 'Give plain numbers and quoted strings, and close the bracket: type(3, "text")')
    tokens = re.findall(_VALUE, arguments[1] or "", re.S)
    action = Action(verb=call[1], args=tuple(_value(token) for token in tokens))
    thought = _DECORATION.sub("", reply[: call.start()])
    return " ".join(thought.split()), action


def _value(token: str) -> int | str:
    if token[0] == "'":
        return re.sub(r"\\(['\\])", r"\1", token[1:-1])
    try:
        value: int | str = json.loads(token, strict=False)  # not strict: an answer may hold real line breaks
    except ValueError:
        raise ActionError("syntax", "A backslash in a string must be doubled.") from None
    return value
