"""Any server that speaks OpenAI's chat protocol, through the `openai` SDK."""

import asyncio
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from evidencekit.core.outcomes import Failure
from evidencekit.core.resilience import retry_after
from evidencekit.core.settings import SharedSettings, revealed
from evidencekit.core.text import clip
from evidencekit.models.chat import Message, Provider, Reply, Wants
from evidencekit.models.completions import read_completion
from evidencekit.models.context_size import HOSTED_CONTEXT, ContextProbe, is_hosted
from evidencekit.models.patience import Patience
from evidencekit.models.refusals import error_inside, read_error, without_keys
from evidencekit.models.streams import Incoming, json_or_text
from evidencekit.net.certificates import UNTRUSTED, is_untrusted, tls_context
from evidencekit.net.proxies import miswritten, proxy_for, through
from evidencekit.net.transport import MAX_BYTES, Transport

if TYPE_CHECKING:
    from openai import AsyncOpenAI

OPENAI_URL = "https://api.openai.com/v1"
_LONGEST_QUEUE = 32  # replies that one call may wait behind
_TOO_LONG = Failure("bad_reply", f"the model server sent more than {MAX_BYTES >> 20} MB")


class OpenAICompatible(Provider):
    """OpenAI, DeepSeek, Ollama, vLLM and the like."""

    provider = "openai"

    def __init__(
        self, base_url: str, api_key: str, seconds: float, extra_body: Mapping[str, Any] | None = None
    ) -> None:
        self._base_url = base_url
        self._key = api_key
        self._extra_body = extra_body or {}
        self._patience = Patience(seconds)
        self._transport = Transport()
        self._limit_field = "max_tokens"
        self._sdk: AsyncOpenAI | None = None
        self._opening = asyncio.Lock()

    @classmethod
    def from_settings(cls, settings: SharedSettings) -> Self:
        """Use OPENAI_BASE_URL and OPENAI_API_KEY."""
        url = settings.openai_base_url or OPENAI_URL
        return cls(url, revealed(settings.openai_api_key), settings.llm_timeout, settings.llm_extra_body)

    async def context_size(self, model: str) -> int | None:
        """Ask the server. Where it does not tell, only a hosted model is taken to be large."""
        told = await ContextProbe(self._transport, self._base_url, self._key, self._patience.seconds).size(model)
        if told is None and is_hosted(self._base_url):
            return HOSTED_CONTEXT
        return told

    async def complete(self, model: str, messages: list[Message], max_tokens: int) -> Reply | Failure:
        """Ask for plain text."""
        return await self.converse(model, messages, max_tokens, Wants())

    async def converse(self, model: str, messages: list[Message], max_tokens: int, wants: Wants) -> Reply | Failure:
        """Ask for one chat completion."""
        limit_field = self._limit_field
        request = {"model": model, "messages": messages, limit_field: max_tokens, **_fields_for(wants)}
        reply = await self._ask(request, wants)
        if isinstance(reply, Failure) and limit_field == "max_tokens" and "max_completion_tokens" in reply.detail:
            self._limit_field = "max_completion_tokens"  # what OpenAI's reasoning models call it
            return await self.converse(model, messages, max_tokens, wants)
        return reply

    async def _ask(self, request: dict[str, Any], wants: Wants) -> Reply | Failure:
        proxy = proxy_for(self._base_url)
        if problem := miswritten(proxy):
            return problem
        async with self._opening:
            self._sdk = self._sdk or await asyncio.to_thread(self._open_sdk, proxy)  # importing it takes a second
        import httpx2
        import openai
        import socksio

        seconds = self._patience.seconds
        try:
            async with asyncio.timeout(seconds * _LONGEST_QUEUE), self._patience.waiting():
                return await self._receive(self._sdk, request, wants)
        except TimeoutError:
            return Failure("timeout", f"no complete answer in {seconds:g} s; LLM_TIMEOUT sets that", transient=True)
        except openai.APIStatusError as error:
            wait = retry_after(error.response.headers.get("Retry-After"))
            return read_error(error.status_code, json_or_text(error.response.text), wait, self._key)
        except (openai.APIConnectionError, httpx2.HTTPError, socksio.SOCKSError) as error:
            if is_untrusted(error):
                return Failure("tls", UNTRUSTED)
            cause = without_keys(str(error.__cause__ or error), self._key)
            return Failure("connection", clip(cause or type(error).__name__, 120) + through(proxy), transient=True)

    def _open_sdk(self, proxy: str | None) -> "AsyncOpenAI":
        import openai

        verify = tls_context() if self._base_url.startswith("https") else False  # plain HTTP needs no certificates
        http = openai.DefaultAsyncHttpxClient(proxy=proxy, trust_env=False, verify=verify, follow_redirects=False)
        key = self._key or "none"  # the SDK insists on one, and a local server ignores it
        sdk = openai.AsyncOpenAI(base_url=self._base_url, api_key=key, max_retries=0, timeout=None, http_client=http)
        _ = sdk.chat.completions  # the SDK imports this part when it is first named
        return sdk

    async def _receive(self, sdk: "AsyncOpenAI", request: dict[str, Any], wants: Wants) -> Reply | Failure:
        """Read the response ourselves: compatible servers stray from the shapes that the SDK's types expect."""
        incoming = Incoming(wants.on_text)
        create = sdk.chat.completions.with_streaming_response.create
        size = 0
        unfinished = ""
        async with create(**request, extra_body=self._extra_body) as response:
            async for text in response.iter_text():
                size += len(text)
                if size > MAX_BYTES:
                    return _TOO_LONG
                *lines, unfinished = (unfinished + text).split("\n")
                for line in lines:
                    incoming.add(line)
                if any(line.startswith("data:") for line in lines):
                    self._patience.renew()
        incoming.add(unfinished)
        body = incoming.body()
        if error := error_inside(body):
            return read_error(200, {"error": error}, retry_after(response.headers.get("Retry-After")), self._key)
        return read_completion(body, request["messages"])

    async def close(self) -> None:
        """Close the connections."""
        await self._transport.close()
        if self._sdk:
            await self._sdk.close()
            self._sdk = None


def _fields_for(wants: Wants) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if wants.tools:
        fields["tools"] = [tool.declaration for tool in wants.tools]
    if wants.schema:
        fields["response_format"] = {"type": "json_schema", "json_schema": {"name": "reply", "schema": wants.schema}}
    if wants.on_text:
        fields["stream"] = True
        fields["stream_options"] = {"include_usage": True}
    return fields
