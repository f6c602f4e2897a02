"""What to set, when one of `doctor`'s trials fails."""

from research_assistant.config import Settings

_CERTIFICATE = "Set SSL_CERT_FILE to the certificate of your company's authority."
_PROXY = "Check that the proxy runs and reaches that host, or correct HTTPS_PROXY or ALL_PROXY (SOCKS needs socks5://)."
_FOR_ANY_PART = {"setting": "", "missing_extra": "", "tls": _CERTIFICATE, "proxy": _PROXY}
_BY_PART = {
    "proxy": _PROXY,
    "certificates": _CERTIFICATE,
    "search ddgs": "If its sites cannot be reached from here, set HTTPS_PROXY, or choose another SEARCH_ENGINE.",
    "search searxng": "Check SEARXNG_URL, and that server's settings.yml.",
    "search tavily": "Check TAVILY_API_KEY and its plan.",
    "search brave": "Check BRAVE_API_KEY and its plan.",
    "search zhipu": "Check ZHIPUAI_API_KEY and its balance.",
    "search": "Check SEARCH_ENGINE.",
    "browser": "Set BROWSER_PATH to a Chromium, Chrome or Edge that starts. With no screen, leave BROWSER_HEADLESS on.",
    "channel": "Check that entry of NOTIFY_URLS.",
    "download": "Set HF_ENDPOINT to a mirror or HTTPS_PROXY to a proxy; LOCAL_MODELS=off does without.",
}


def advice_for(part: str, reason: str, settings: Settings) -> str:
    """Return a sentence that names the setting to change, or "" where the failure's own words do."""
    if reason in _FOR_ANY_PART:
        return _FOR_ANY_PART[reason]
    kind = part.partition(" ")[0]
    if kind == "model":
        return _for_model(reason, "LLM_MODEL" if part == kind else "LLM_FAST_MODEL", settings)
    return _BY_PART.get(part, _BY_PART[kind])


def _for_model(reason: str, name_setting: str, settings: Settings) -> str:
    is_zhipu = settings.llm_provider == "zhipu" or bool(settings.zhipuai_api_key and not settings.openai_base_url)
    prefix = "ZHIPUAI" if is_zhipu else "OPENAI"
    by_reason = {
        "auth": f"Check {prefix}_API_KEY.",
        "balance": f"Top up the account of {prefix}_API_KEY.",
        "quota": f"Wait for the quota of {prefix}_API_KEY to renew.",
        "rate_limited": "Try again in a minute.",
        "unknown_model": f"Set {name_setting} to a model that the server has, or correct {prefix}_BASE_URL.",
        "timeout": "Raise LLM_TIMEOUT, or set HTTPS_PROXY if the server cannot be reached from here.",
    }
    return by_reason.get(reason, f"Start the server, or check {prefix}_BASE_URL; HTTPS_PROXY sets a proxy.")
