"""Three guards around the loop: on what the model sends, on what it is sent, and on what it may do."""

import json
from typing import Any

from coursekit.mock import Message, Model, ModelError, Prompt
from scratch_lessons.agent.intent import requested_file
from scratch_lessons.l02.tools import Toolbox, ToolError
from scratch_lessons.l04.research import Web
from scratch_lessons.l05.report import Folder

CUT = " [cut to fit]"
SHORTEST_TO_CUT = 200  # characters: less is an error or a receipt, and cutting it would save next to nothing
KEPT_BY_A_CUT = 0.75  # small steps, so that little more is lost than has to be


class WholeCalls(Toolbox):
    """Refuses a call that stops in the middle, and names the cause so that the next one can differ."""

    def check(self, call: Message) -> dict[str, Any]:
        try:
            json.loads(call["function"]["arguments"])
        except json.JSONDecodeError as error:
            ends_inside_a_string = error.msg.startswith("Unterminated")
            ends_too_soon = error.pos == len(error.doc)
            if ends_inside_a_string or ends_too_soon:
                raise ToolError("the call was cut off at the output limit; send a shorter one") from None
        return super().check(call)


def fit(messages: list[Message], tools: list[Message], tokens: int) -> list[Message]:
    """Return a copy that fits in `tokens`. Only tool results are cut, the longest first, and each cut is marked."""
    fitted = [dict(message) for message in messages]
    while Prompt(fitted, tools).tokens > tokens:
        results = [message for message in fitted if message["role"] == "tool"]
        long_results = [message for message in results if len(message["content"]) > SHORTEST_TO_CUT]
        if not long_results:
            raise ModelError("the conversation does not fit the context, even with its tool results cut")
        longest = max(long_results, key=lambda message: len(message["content"]))
        kept = int(len(longest["content"]) * KEPT_BY_A_CUT)
        longest["content"] = longest["content"][:kept] + CUT
    return fitted


class Fitted:
    """A model that is never sent more than `tokens`."""

    def __init__(self, model: Model, tokens: int) -> None:
        self.model = model
        self.tokens = tokens
        self.usage = model.usage

    def chat(self, messages: list[Message], tools: list[Message] | None = None, tool_choice: Any = None) -> Message:
        fitted = fit(messages, tools or [], self.tokens)
        return self.model.chat(fitted, tools, tool_choice)


def tools_for(request: str, web: Web, folder: Folder) -> Toolbox:
    """Choose the tools, and the one file that may be written, from the user's request alone."""
    wanted = requested_file(request)
    if wanted is None:
        return Toolbox(web.search_web, web.fetch_url)
    allowed = (wanted.name or "report.md").removeprefix("reports/")

    def save_markdown(filename: str, content: str) -> str:
        """Save a Markdown report below reports/."""
        if filename.removeprefix("reports/") != allowed:
            raise ToolError(f"only {allowed} may be written")
        return folder.save_markdown(allowed, content)

    return Toolbox(web.search_web, web.fetch_url, save_markdown)
