"""Where material comes from. Each kind of place is a `Source`, and a plug-in can add more."""

from research_assistant.sources.base import Haul, Setup, Source
from research_assistant.sources.search import SearchEngine, SearchResult

__all__ = ["Haul", "SearchEngine", "SearchResult", "Setup", "Source"]
