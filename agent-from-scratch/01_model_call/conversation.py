"""A model call is one HTTP request, and a conversation is a list that you send again each time."""

import json
import urllib.request
from dataclasses import dataclass, field

from coursekit.mock import Message, Model


def post_chat(base_url: str, model: str, messages: list[Message]) -> Message:
    """The request at the core of every chat SDK. Returns the server's whole answer."""
    request = urllib.request.Request(
        f"{base_url}/chat/completions",
        data=json.dumps({"model": model, "messages": messages}).encode(),
        headers={"Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request, timeout=60) as response:
        answer: Message = json.load(response)
    return answer


@dataclass
class Conversation:
    model: Model
    system: str
    history: list[Message] = field(default_factory=list)

    def say(self, text: str) -> str:
        question = {"role": "user", "content": text}
        reply = self.model.chat([{"role": "system", "content": self.system}, *self.history, question])
        # Only now: a call that fails must not leave a question with no answer in the history.
        self.history += [question, reply]
        return str(reply["content"])
