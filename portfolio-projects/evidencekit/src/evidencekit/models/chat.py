"""The protocol, and the reading of a chat completion, which both providers share."""

import json
import re
from dataclasses import dataclass
from typing import Any, Protocol

from evidencekit.outcomes import Failure
from evidencekit.text import clip, estimate_tokens, printable, squeeze

Message = dict[str, Any]
_TOO_LARGE = re.compile(
    r"too (?:large|long)|context[ _](?:length|size|window)|maximum context|reduce the length|too many tokens"
    r"|超长|(?:内容|输入|请求|上下文|文本|提示词)[过太]长",
    re.I,
)
# In a 429 or a 401 these words would be about a rate or a credential.
_EXCEEDS = re.compile(
    r"(?:token|length|input|prompt).{0,40}exceed|exceed.{0,60}(?:token|length)|range of input length|长度.{0,6}超", re.I
)
_NO_MONEY = re.compile(
    r"insufficient[ _](?:quota|balance|credit|funds)|exceeded your current quota|balance|arrear|overdue|余额|欠费", re.I
)
_ZHIPU_CODES = {
    "1113": "balance", "1304": "quota", "1308": "quota", "1301": "content_filter", "1261": "too_large",
    "1302": "rate_limited", "1303": "rate_limited", "1305": "rate_limited",
}  # fmt: skip
FATAL = {"auth", "balance", "quota", "unknown_model", "missing_extra"}  # no later call in the run can succeed


@dataclass(frozen=True)
class Reply:
    text: str
    prompt_tokens: int
    completion_tokens: int
    truncated: bool = False
    estimated: bool = False  # the server reported no usage


class ChatModel(Protocol):
    @property
    def provider(self) -> str: ...

    async def complete(self, model: str, messages: list[Message], max_tokens: int) -> Reply | Failure: ...

    async def close(self) -> None: ...


def prompt_tokens(messages: list[Message]) -> int:
    def size(content: Any) -> int:
        if isinstance(content, str):
            return estimate_tokens(content)
        return sum(estimate_tokens(part["text"]) if "text" in part else 1500 for part in content)

    return sum(size(message["content"]) + 4 for message in messages)


def read_error(status: int, body: Any, wait: float | None, secret: str) -> Failure:
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error or ""}
    said = squeeze(printable(str(fields.get("message", ""))))
    said = re.sub(r"sk-[\w*-]+", "[key]", said.replace(secret, "[key]") if len(secret) > 3 else said)
    hints = f"{said} {fields.get('code')} {fields.get('type')}"
    if str(fields.get("code")) in _ZHIPU_CODES:
        reason = _ZHIPU_CODES[str(fields["code"])]
    elif (
        status == 413 or (status < 500 and _TOO_LARGE.search(hints)) or (status in (400, 422) and _EXCEEDS.search(said))
    ):
        reason = "too_large"
    elif status == 402 or (status < 500 and _NO_MONEY.search(hints)):
        reason = "balance"
    else:
        reason = {401: "auth", 403: "auth", 404: "unknown_model", 429: "rate_limited"}.get(status, f"http_{status}")
    transient = reason == "rate_limited" or status >= 500 or status == 408
    return Failure(reason, clip(f"the model server answered {status} {said}".strip(), 240), transient, wait)


def from_stream(body: str) -> dict[str, Any]:
    """Some gateways stream whatever was asked for. Gather their chunks into one completion."""
    whole: dict[str, Any] = {}
    text, finish = "", "length"  # a stream that ends with no reason, and no [DONE], was cut off
    for data in (line[5:].strip() for line in body.split("\n") if line.startswith("data:")):
        if data == "[DONE]":
            finish = whole.get("finish", "stop")
            continue
        try:
            chunk = json.loads(data)
            whole["usage"] = chunk.get("usage") or whole.get("usage")
            for choice in chunk.get("choices") or []:
                text += (choice.get("delta") or {}).get("content") or ""
                if choice.get("finish_reason"):
                    whole["finish"] = finish = choice["finish_reason"]
        except (ValueError, AttributeError, TypeError, RecursionError):
            continue
    return {**whole, "choices": [{"message": {"content": text}, "finish_reason": finish}]}


def read_completion(body: Any, messages: list[Message]) -> Reply | Failure:
    try:
        choice = body["choices"][0]
        content, finish = choice["message"].get("content") or "", choice.get("finish_reason")
        text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    except (KeyError, IndexError, TypeError, AttributeError):
        return Failure("bad_reply", "the model server's answer was not a chat completion", transient=True)
    if finish == "model_context_window_exceeded":
        return Failure("too_large", "the prompt was over the model's context")
    if finish in ("content_filter", "sensitive"):
        return Failure("content_filter", "the provider's content filter stopped the reply")
    usage = body.get("usage") if isinstance(body.get("usage"), dict) else {}
    sent, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if isinstance(sent, int) and isinstance(written, int) and 0 < sent < 2**31 and 0 <= written < 2**31:
        return Reply(printable(text), sent, written, finish == "length")
    return Reply(printable(text), prompt_tokens(messages), estimate_tokens(text), finish == "length", estimated=True)
