"""Settings, from the environment or a .env file, under the names that the rest of the course uses."""

import codecs
import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dotenv import dotenv_values

OLLAMA = "http://127.0.0.1:11434/v1"
HACKER_NEWS = "https://hn.algolia.com/api/v1"
HOSTED_CONTEXT = 128_000  # what today's hosted models take at least


class UsageError(Exception):
    """Something that the user has to change."""


@dataclass(frozen=True)
class Settings:
    base_url: str = OLLAMA
    model: str = "qwen2.5:7b"
    key: str = field(default="", repr=False)
    context_tokens: int = 4096  # Ollama's default
    timeout: float = 180
    searxng_url: str = ""
    hn_url: str = HACKER_NEWS
    private_hosts: tuple[str, ...] = ()
    extra_body: Mapping[str, Any] = field(default_factory=dict)  # such as a provider's switch for thinking


def read_env_file(path: Path) -> dict[str, str]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"{path} could not be read: {error.strerror}") from None
    # Windows PowerShell's `>` writes UTF-16, and Notepad may add a byte order mark.
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if utf16 else "utf-8-sig", "replace")
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    return {name.upper(): value for name, value in values.items() if value}


def load_settings(environment: Mapping[str, str], env_file: Path | None = None) -> Settings:
    """The environment wins over the file. A bad value is named, never echoed."""
    values = read_env_file(env_file) if env_file else {}
    values |= {name: value.strip() for name, value in environment.items() if value.strip()}
    url, model = _url(values, "OPENAI_BASE_URL"), values.get("LLM_MODEL", "")
    key = "OPENAI_API_KEY"
    if values.get("ZHIPUAI_API_KEY") and not (url and model):
        url = _url(values, "ZHIPUAI_BASE_URL") or "https://open.bigmodel.cn/api/paas/v4"
        model, key = model or "glm-4-flash", "ZHIPUAI_API_KEY"
    elif model and not url and values.get(key):
        url = "https://api.openai.com/v1"
    secret = values.get(key, "") if url else ""
    if not (secret.isascii() and secret.isprintable()):
        raise UsageError(f"{key} should hold only printable ASCII characters")
    context = HOSTED_CONTEXT if url.startswith("https:") else Settings.context_tokens
    return Settings(
        base_url=url or OLLAMA,
        model=model or Settings.model,
        key=secret,
        context_tokens=int(_number(values, "LLM_CONTEXT_TOKENS", context, least=1024)),
        timeout=_number(values, "LLM_TIMEOUT", Settings.timeout, least=0.1),
        searxng_url=_url(values, "SEARXNG_URL"),
        hn_url=_url(values, "HN_API_URL") or HACKER_NEWS,
        private_hosts=tuple(values.get("ALLOW_PRIVATE_HOSTS", "").replace("，", ",").replace(",", " ").split()),
        extra_body=_json_object(values, "LLM_EXTRA_BODY"),
    )


def _json_object(values: Mapping[str, str], name: str) -> dict[str, Any]:
    try:
        fields = json.loads(values.get(name, "{}"))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise UsageError(f'{name} should be a JSON object, such as {{"reasoning_effort": "low"}}')
    return fields


def _url(values: Mapping[str, str], name: str) -> str:
    url = values.get(name, "").rstrip("/")
    try:
        parts = urlsplit(url)
        if not url or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username):
            return url
    except ValueError:
        pass
    raise UsageError(f"{name} should be an address such as http://host:port/path")


def _number(values: Mapping[str, str], name: str, default: float, least: float) -> float:
    try:
        if least <= (number := float(values.get(name, default))) <= 10_000_000:
            return number
    except ValueError:
        pass
    raise UsageError(f"{name} should be a number from {least} to 10000000")
