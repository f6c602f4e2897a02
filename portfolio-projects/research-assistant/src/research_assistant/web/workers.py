"""The web app's runs."""

from fastapi import HTTPException

from research_assistant.services import workers


class Workers(workers.Workers):
    """Answers 429 when too many runs wait."""

    def _too_many(self, message: str) -> Exception:
        return HTTPException(429, message, {"Retry-After": "30"})
