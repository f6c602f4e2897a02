"""A run's events as lines for people, on standard error."""

from evidencekit.core.text import clip
from evidencekit.hosting.terminal import Counter
from research_assistant.domain.run import Event
from research_assistant.report.trace import describe

_UNSPOKEN = ("step", "accepted", "finished", "degraded", "model", "researching")


class Progress:
    """A run's listener. It also keeps the run's id, to say how to resume."""

    def __init__(self) -> None:
        self.run_id = ""
        self._counter = Counter()

    def __call__(self, event: Event) -> None:
        """Show one event."""
        self.run_id = event.data.get("run_id", self.run_id)
        if event.kind == "indexing":
            self._counter.show("indexing", event.data["done"], event.data["total"])
        elif event.kind not in _UNSPOKEN:
            self._counter.say(clip(describe(event), 1000))
