"""What is configured, and what is missing. No outside service is called."""

import importlib.util
import platform
from dataclasses import dataclass, field

from evidencekit.core.outcomes import UsageError, needs_extra
from evidencekit.core.resilience import Guard
from evidencekit.documents.formats import READERS
from evidencekit.models.client import Usage
from evidencekit.models.local.models import local_models
from evidencekit.models.providers import PROVIDERS
from evidencekit.net.proxies import proxy_for, shown_proxy
from research_assistant import __version__
from research_assistant.config import Settings
from research_assistant.domain.places import shown
from research_assistant.domain.run import Run
from research_assistant.services.research import ResearchService
from research_assistant.services.wiring.browser import browser_problem
from research_assistant.services.wiring.network import login_file
from research_assistant.services.wiring.research import Wiring
from research_assistant.sources.base import SOURCES
from research_assistant.sources.search import SEARCH_ENGINES

_MODEL_STATES = {"ready": "ready", "absent": "downloads on first use", "damaged": "damaged; it will be fetched again"}
_EXTRAS = {  # and a module that each one brings
    "zhipu": "zhipuai",
    "web": "fastapi",
    "postgres": "procrastinate",
    "mcp": "mcp",
    "notify": "apprise",
    "export": "reportlab",
    "kb": "openpyxl",
    "ocr": "rapidocr",
}


@dataclass
class DatabaseHealth:
    """What `doctor` found in the database."""

    works: bool
    state: str
    orphans: list[Run] = field(default_factory=list)


def examine_database(settings: Settings) -> DatabaseHealth:
    """Open and check the database. One that is damaged or out of reach must not stop `doctor`."""
    try:
        with ResearchService(settings) as service:
            service.uow.database.check()
            service.team.door.require_intact()
            accounts = f"{len(service.team.users.all())} accounts"
            workers = service.workers_alive()
            state = f"SQLite, whole, {accounts}" if workers is None else f"PostgreSQL, {accounts}, {workers} workers"
            return DatabaseHealth(True, state, service.history.orphans())
    except UsageError as error:
        return DatabaseHealth(False, str(error))


def diagnose(settings: Settings, orphans: list[Run]) -> dict[str, str]:
    """Return one line for each part."""
    orphaned = ", ".join(run.run_id for run in orphans)
    proxy = proxy_for("https://example.org")
    found = {
        "version": f"{__version__} on Python {platform.python_version()}",
        "home": str(settings.research_home),
        "engine": _engine(settings),
        "search": _search(settings),
        "ranking": _ranking(settings),
        "browser": _browser(settings),
        "proxy": shown_proxy(proxy) if proxy else "none",
        "contact": settings.contact_address or "none; Wikipedia and others ask for one in CONTACT_ADDRESS",
        "logins": ", ".join(login.origin for login in login_file(settings).all()) or "none",
        "private hosts": ", ".join(settings.allow_private_hosts) or "none allowed",
        "orphaned runs": f"{orphaned} (use `resume`)" if orphans else "none",
        "sources": ", ".join(SOURCES.loaded),
        "readers": ", ".join(READERS.loaded),
        "providers": ", ".join(PROVIDERS.names()),
        "search engines": ", ".join(SEARCH_ENGINES.names()),
    }
    for extra, module in _EXTRAS.items():
        installed = importlib.util.find_spec(module)
        found[f"extra {extra}"] = "installed" if installed else needs_extra("missing: it", extra)
    return found


def _engine(settings: Settings) -> str:
    client = Wiring(settings).model(Guard(), Usage())
    if client is None:
        return "extractive (no model is set; see .env.example)"
    context = "as the server tells" if client.ask_context else f"{client.context} tokens"
    return f"{client.chat.provider}: {client.strong}, fast {client.fast}, context {context}"


def _search(settings: Settings) -> str:
    places = {"searxng": f"SearXNG at {shown(settings.searxng_url)}"} if settings.searxng_url else {}
    return ", then ".join(places.get(name, name) for name in settings.search_engines())


def _ranking(settings: Settings) -> str:
    models = local_models(settings, lambda text: None)
    if models is None:
        return "lexical only (LOCAL_MODELS=off)"
    return ", ".join(f"{spec.name} ({_MODEL_STATES[models.cache.state(spec)]})" for spec in models.wanted())


def _browser(settings: Settings) -> str:
    if problem := browser_problem(settings):
        return problem
    return "ready, on" if settings.enable_browser else "ready, off unless --browser"
