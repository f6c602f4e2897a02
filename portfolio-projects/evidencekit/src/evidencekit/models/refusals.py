"""Naming a model server's refusal, so that the caller knows whether to wait, to send less or to stop."""

import re
from contextlib import suppress
from typing import Any

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import retry_after
from evidencekit.core.text import clip, one_line
from evidencekit.language.wordlists import pattern

_TOO_LARGE = pattern("model_errors.too_large")
_EXCEEDS = pattern("model_errors.exceeds")
_NO_MONEY = pattern("model_errors.no_money")
_KEY = re.compile(r"sk-[\w*-]+")
_BY_STATUS = {401: "auth", 403: "auth", 404: "unknown_model", 429: "rate_limited"}
_BY_ZHIPU_CODE = {
    "1113": "balance",
    "1211": "unknown_model",
    "1261": "too_large",
    "1301": "content_filter",
    "1302": "rate_limited",
    "1303": "rate_limited",
    "1304": "quota",
    "1305": "rate_limited",
    "1308": "quota",
    "1310": "quota",
}
_ERROR_STATUSES = range(400, 600)
_BAD_GATEWAY = 502

Fields = dict[str, Any]  # of the `error` object


def read_error(status: int, body: Any, wait: float | None, secret: str) -> Failure:
    """Name a server's refusal. The key never appears in the result."""
    fields = _fields_of(body)
    if status < 300:
        status = _status_inside(fields)
    said = without_keys(one_line(str(fields.get("message", ""))), secret)
    reason = _reason(status, said, fields)
    transient = reason == "rate_limited" or status >= 500 or status == 408
    detail = clip(f"the model server answered {status} {said}".strip(), 240)
    return Failure(reason, detail, transient, wait or _google_delay(fields))


def error_inside(body: Any) -> Any:
    """Return the error that a 200 holds, if any. OpenRouter has sent its status before the model fails."""
    if not isinstance(body, dict):
        return None
    if body.get("error"):
        return body["error"]
    with suppress(LookupError, TypeError, AttributeError):
        choice = body["choices"][0]
        if choice.get("finish_reason") == "error":
            return choice.get("error") or "the model failed while it was writing"
    return None


def _fields_of(body: Any) -> Fields:
    if isinstance(body, list) and body:  # Gemini wraps its error in a list
        body = body[0]
    error = body.get("error", body) if isinstance(body, dict) else body
    return error if isinstance(error, dict) else {"message": error or ""}


def _status_inside(fields: Fields) -> int:
    code = fields.get("code")
    if isinstance(code, int) and code in _ERROR_STATUSES:
        return code
    if _reason(200, str(fields.get("message", "")), fields) != "http_200":
        return 200
    return _BAD_GATEWAY  # nothing says what went wrong, so it is worth another try


def without_keys(text: str, secret: str) -> str:
    """Return a server's words with this key, and anything shaped like one, blanked out."""
    if len(secret) > 3:  # a placeholder such as "x" would blank out letters
        text = text.replace(secret, "[key]")
    return _KEY.sub("[key]", text)


def _reason(status: int, said: str, fields: Fields) -> str:
    code = str(fields.get("code"))
    if code in _BY_ZHIPU_CODE:
        return _BY_ZHIPU_CODE[code]
    if fields.get("status") == "RESOURCE_EXHAUSTED":  # Gemini words a minute's limit as OpenAI words an empty account
        return "quota" if "PerDay" in str(fields.get("details")) else "rate_limited"
    if status == 403 and _was_moderated(fields):
        return "content_filter"
    hints = f"{said} {code} {fields.get('type')}" if status < 500 else ""
    if status == 413 or _TOO_LARGE.search(hints) or (status in (400, 422) and _EXCEEDS.search(said)):
        return "too_large"
    if status == 402 or _NO_MONEY.search(hints):
        return "balance"
    return _BY_STATUS.get(status, f"http_{status}")


def _was_moderated(fields: Fields) -> bool:
    metadata = fields.get("metadata")
    return isinstance(metadata, dict) and ("reasons" in metadata or "flagged_input" in metadata)


def _google_delay(fields: Fields) -> float | None:
    """Return the wait that Google's APIs put in the body, as {"retryDelay": "12s"}, in place of Retry-After."""
    details = fields.get("details")
    if not isinstance(details, list):
        return None
    for detail in details:
        if isinstance(detail, dict) and "retryDelay" in detail:
            return retry_after(str(detail["retryDelay"]).removesuffix("s"))
    return None
