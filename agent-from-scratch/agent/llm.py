"""One call to an OpenAI-compatible server, and what to make of its answer."""

import http.client
import json
import re
import time
import urllib.error
import urllib.request
from dataclasses import dataclass, field
from typing import Any, Protocol
from urllib.parse import urlsplit

from .settings import Settings
from .text import one_line, printable

Message = dict[str, Any]  # as in OpenAI's chat protocol

HOW_TO_START = """Do one of these:
  - install Ollama, then run `ollama serve` and `ollama pull qwen2.5:7b`
  - set OPENAI_BASE_URL, OPENAI_API_KEY and LLM_MODEL in .env for another OpenAI-compatible server
  - add --offline to try the agent with a mock model and local pages"""
_OPTIONAL = {"tool_choice", "temperature"}
_THINKING = re.compile(r"\A(?:.*</think>|\s*<think>.*)", re.S)
_TOO_LARGE = re.compile(r'too (?:large|long)|context[ _](?:length|size|window)|"1261"', re.I)
_NO_MONEY = re.compile(r'insufficient[ _](?:balance|quota)|余额|"(?:1113|1304|1308|1310)"', re.I)  # Zhipu's codes
_NO_SUCH_MODEL = '"1211"'  # Zhipu's code, which comes with a 400
_MODERATED = '"flagged_input"'  # in OpenRouter's 403, which is otherwise about the key
_GOOGLE_DELAY = re.compile(r'"retryDelay":\s*"(\d{1,2})(?:\.\d+)?s"')
_THOUGHT_FIELDS = ("reasoning_content", "reasoning_details")  # DeepSeek and OpenRouter want these sent back


class ModelError(Exception):
    """The model could not answer. The message says why, and what to do."""


class TooLargeError(ModelError):
    pass


@dataclass(frozen=True)
class Call:
    name: str
    arguments: str  # JSON as the model wrote it, so it may be broken
    id: str = ""
    signature: Message = field(default_factory=dict)  # Gemini's, which must go back with the call


@dataclass(frozen=True)
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    cut_off: bool = False
    tokens: int | None = None  # as the server counted them
    thoughts: Message = field(default_factory=dict)  # fields that must go back with the message


class Model(Protocol):
    def chat(self, messages: list[Message], tools: list[Message], force_tool_name: str | None = None) -> Reply: ...


def reply_tokens(context_tokens: int) -> int:
    """The part of the context that is kept free for the reply."""
    return min(context_tokens // 4, 4000)  # some hosted models refuse a limit of 4,096


@dataclass(frozen=True)
class LLM:
    settings: Settings
    pauses: tuple[float, ...] = (0.5, 2)  # before each retry

    def chat(self, messages: list[Message], tools: list[Message], force_tool_name: str | None = None) -> Reply:
        # With no temperature Ollama samples at random, whatever the Modelfile says, and small models garble calls.
        body: Message = {"temperature": 0, **self.settings.extra_body}
        body |= {"model": self.settings.model, "messages": messages}
        if tools:
            body["tools"] = tools
        if force_tool_name:
            body["tool_choice"] = {"type": "function", "function": {"name": force_tool_name}}
        reply = self._complete({**body, "max_tokens": reply_tokens(self.settings.context_tokens)})
        said_nothing = not reply.text and not reply.calls
        if reply.cut_off and (said_nothing or any(reply.thoughts.values())):
            return self._complete(body)  # a thinking model spent the limit on its reasoning
        return reply

    def _complete(self, body: Message) -> Reply:
        pauses = list(self.pauses)
        while True:
            status, text = self._post(body)
            if status == 200:
                status = _status_inside(text)
            if status == 200:
                return parse_reply(text)
            said = f"HTTP {status}: {one_line(text.replace(self.settings.key or chr(0), '[key]'), 200)}"
            self._raise_if_final(status, text, said)
            if status == 400 and (plainer := _without_refused_fields(body, text)) != body:
                body = plainer
                continue
            if not pauses or (status < 500 and status != 429):
                raise ModelError(f"the model server failed ({said})")
            pause = pauses.pop(0)
            asked = _GOOGLE_DELAY.search(text)
            time.sleep(int(asked[1]) + pause if asked else pause)

    def _raise_if_final(self, status: int, text: str, said: str) -> None:
        if status == 403 and _MODERATED in text:
            raise ModelError(f"the provider's moderation refused the request ({said})")
        if status in (401, 403):
            raise ModelError(f"the model server refused the key; check it in .env ({said})")
        if status == 402 or _NO_MONEY.search(text):
            raise ModelError(f"the account has no balance or quota left ({said})")
        if status == 413 or _TOO_LARGE.search(text):
            raise TooLargeError(f"the prompt is too large for the model; lower LLM_CONTEXT_TOKENS ({said})")
        if status == 404 or _NO_SUCH_MODEL in text:
            raise ModelError(
                f"the server has no model {self.settings.model} at this address. Check LLM_MODEL, and that "
                f"OPENAI_BASE_URL ends in /v1; with Ollama, run `ollama pull {self.settings.model}` ({said})"
            )

    def _post(self, body: Message) -> tuple[int, str]:
        url = self.settings.base_url
        local = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if local else None))
        request = urllib.request.Request(f"{url}/chat/completions", json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        request.add_unredirected_header("Authorization", f"Bearer {self.settings.key or 'none'}")
        try:
            try:
                response = opener.open(request, timeout=self.settings.timeout)
            except urllib.error.HTTPError as error:
                response = error
            with response:
                return response.status, response.read(5_000_000).decode("utf-8", "replace")
        except TimeoutError:
            raise ModelError(f"the model did not answer in {self.settings.timeout:g} s; raise LLM_TIMEOUT") from None
        except (OSError, ValueError, http.client.HTTPException) as error:
            raise ModelError(
                f"no model answered at {url} ({getattr(error, 'reason', error)}). {HOW_TO_START}"
            ) from None


def _without_refused_fields(body: Message, refusal: str) -> Message:
    """Return the request to try after a 400. Some servers reject a field that others would ignore."""
    if "max_tokens" in body and "max_completion_tokens" in refusal:  # what OpenAI's reasoning models call it
        renamed = dict(body)
        renamed["max_completion_tokens"] = renamed.pop("max_tokens")
        return renamed
    return {name: value for name, value in body.items() if name not in _OPTIONAL}


def _status_inside(text: str) -> int:
    """Return the status that a 200 really has. OpenRouter has sent its own before the model fails."""
    try:
        body = json.loads(text)
        error = body.get("error")
        if not error and body["choices"][0].get("finish_reason") != "error":
            return 200
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return 200  # parse_reply names what is wrong with it
    code = error.get("code") if isinstance(error, dict) else None
    return code if isinstance(code, int) and code >= 400 else 502


def parse_reply(text: str) -> Reply:
    try:
        body = json.loads(text)
        choice = body["choices"][0]
        message, tokens = choice["message"], (body.get("usage") or {}).get("total_tokens")
        return Reply(
            printable(_THINKING.sub("", message.get("content") or "")).strip(),
            [_call(call) for call in message.get("tool_calls") or []],
            choice.get("finish_reason") == "length",
            tokens if isinstance(tokens, int) else None,
            {name: message[name] for name in _THOUGHT_FIELDS if message.get(name) is not None},
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise ModelError(f"the answer is not a chat completion; check OPENAI_BASE_URL: {one_line(text, 80)}") from None


def _call(call: Message) -> Call:
    arguments = call["function"].get("arguments") or "{}"
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    signature = {"extra_content": call["extra_content"]} if "extra_content" in call else {}
    return Call(str(call["function"]["name"]), written, str(call.get("id") or ""), signature)
