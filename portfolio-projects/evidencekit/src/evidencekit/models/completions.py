"""Reading what a server sends in OpenAI's chat protocol, which Zhipu's follows too."""

import json
import re
from contextlib import suppress
from typing import Any

from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, one_line, printable
from evidencekit.language.scripts import estimate_tokens
from evidencekit.language.wordlists import pattern
from evidencekit.models.chat import Message, Reply, prompt_tokens

_TOO_LARGE = pattern("model_errors.too_large")
_EXCEEDS = pattern("model_errors.exceeds")
_NO_MONEY = pattern("model_errors.no_money")
_KEY = re.compile(r"sk-[\w*-]+")
_BY_STATUS = {401: "auth", 403: "auth", 404: "unknown_model", 429: "rate_limited"}
_BY_ZHIPU_CODE = {
    "1113": "balance",
    "1261": "too_large",
    "1301": "content_filter",
    "1302": "rate_limited",
    "1303": "rate_limited",
    "1304": "quota",
    "1305": "rate_limited",
    "1308": "quota",
}
_MOST_TOKENS = 2**31  # a count past this is nonsense


def read_error(status: int, body: Any, wait: float | None, secret: str) -> Failure:
    """Name a server's refusal. The key never appears in the result."""
    error = body.get("error", body) if isinstance(body, dict) else body
    fields = error if isinstance(error, dict) else {"message": error or ""}
    said = _without_keys(one_line(str(fields.get("message", ""))), secret)
    reason = _reason(status, said, fields)
    transient = reason == "rate_limited" or status >= 500 or status == 408
    return Failure(reason, clip(f"the model server answered {status} {said}".strip(), 240), transient, wait)


def _without_keys(text: str, secret: str) -> str:
    if len(secret) > 3:  # a placeholder such as "x" would blank out letters
        text = text.replace(secret, "[key]")
    return _KEY.sub("[key]", text)


def _reason(status: int, said: str, fields: dict[str, Any]) -> str:
    code = str(fields.get("code"))
    if code in _BY_ZHIPU_CODE:
        return _BY_ZHIPU_CODE[code]
    hints = f"{said} {code} {fields.get('type')}" if status < 500 else ""
    if status == 413 or _TOO_LARGE.search(hints) or (status in (400, 422) and _EXCEEDS.search(said)):
        return "too_large"
    if status == 402 or _NO_MONEY.search(hints):
        return "balance"
    return _BY_STATUS.get(status, f"http_{status}")


def from_stream(body: str) -> dict[str, Any]:
    """Gather a stream's chunks into one completion. Some gateways stream whatever was asked for."""
    payloads = [line.removeprefix("data:").strip() for line in body.split("\n") if line.startswith("data:")]
    text = ""
    usage = None
    finish = "stop" if "[DONE]" in payloads else "length"  # with neither a reason nor [DONE], it was cut off
    for payload in payloads:
        with suppress(ValueError, AttributeError, TypeError, RecursionError):  # [DONE], or a malformed chunk
            chunk = json.loads(payload)
            usage = chunk.get("usage") or usage
            for choice in chunk.get("choices") or []:
                text += (choice.get("delta") or {}).get("content") or ""
                finish = choice.get("finish_reason") or finish
    return {"usage": usage, "choices": [{"message": {"content": text}, "finish_reason": finish}]}


def read_completion(body: Any, messages: list[Message]) -> Reply | Failure:
    """Read a chat completion. `messages` are what was sent, for estimating its cost if the server does not say."""
    try:
        choice = body["choices"][0]
        text = _text_of(choice["message"].get("content") or "")
        finish = choice.get("finish_reason")
    except (KeyError, IndexError, TypeError, AttributeError):
        return Failure("bad_reply", "the model server's answer was not a chat completion", transient=True)
    if finish == "model_context_window_exceeded":
        return Failure("too_large", "the prompt was over the model's context")
    if finish in ("content_filter", "sensitive"):
        return Failure("content_filter", "the provider's content filter stopped the reply")
    counted = _counts(body.get("usage"))
    sent, written = counted or (prompt_tokens(messages), estimate_tokens(text))
    return Reply(printable(text), sent, written, truncated=finish == "length", estimated=counted is None)


def _text_of(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content)


def _counts(usage: Any) -> tuple[int, int] | None:
    if not isinstance(usage, dict):
        return None
    sent, written = usage.get("prompt_tokens"), usage.get("completion_tokens")
    if not isinstance(sent, int) or not isinstance(written, int):
        return None
    plausible = 0 < sent < _MOST_TOKENS and 0 <= written < _MOST_TOKENS
    return (sent, written) if plausible else None
