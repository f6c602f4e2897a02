"""`doctor`: what is configured, and what is missing. It calls no outside service."""

import importlib.util
import platform
from argparse import Namespace

from evidencekit.core.outcomes import needs_extra
from evidencekit.core.resilience import Guard
from evidencekit.hosting.terminal import out_json, out_table
from evidencekit.models.client import Usage
from evidencekit.models.local import EMBEDDER, JUDGE, MULTILINGUAL, LocalModels
from evidencekit.models.providers import model_client
from research_assistant import __version__
from research_assistant.browser_tool import browser_problem
from research_assistant.reliability.publisher import shown
from research_assistant.service import ResearchService

_EXTRAS = {
    "zhipu": "zhipuai",
    "web": "fastapi",
    "mcp": "mcp",
    "notify": "apprise",
    "export": "reportlab",
    "kb": "openpyxl",
    "ocr": "rapidocr",
}


def doctor(arguments: Namespace) -> int:
    with ResearchService() as service:
        settings = service.settings
        orphans = [
            run.run_id for run in service.runs.recent(statuses=("queued", "running")) if run.status == "orphaned"
        ]
    client = model_client(settings, Guard(), Usage())
    cache = LocalModels(settings.model_cache)
    wanted = {"off": [], "english": [EMBEDDER, JUDGE]}.get(settings.local_models, [EMBEDDER, JUDGE, MULTILINGUAL])
    models = [f"{spec.name} ({'ready' if cache.path(spec).is_dir() else 'downloads on first use'})" for spec in wanted]
    found = {
        "version": f"{__version__} on Python {platform.python_version()}",
        "home": str(settings.research_home),
        "engine": f"{client.chat.provider}: {client.strong}, fast {client.fast}, context {client.context} tokens"
        if client
        else "extractive (no model is set; see .env.example)",
        "search": f"SearXNG at {shown(settings.searxng_url)}" if settings.searxng_url else "ddgs",
        "ranking": ", ".join(models) or "lexical only (LOCAL_MODELS=off)",
        "browser": browser_problem(settings) or f"ready, {'on' if settings.enable_browser else 'off unless --browser'}",
        "private hosts": ", ".join(settings.allow_private_hosts) or "none allowed",
        "orphaned runs": ", ".join(orphans) + " (use `resume`)" if orphans else "none",
    }
    for extra, module in _EXTRAS.items():
        found[f"extra {extra}"] = "installed" if importlib.util.find_spec(module) else needs_extra("missing: it", extra)
    out_json(found) if arguments.json else out_table(["Part", "State"], found.items())
    return 0
