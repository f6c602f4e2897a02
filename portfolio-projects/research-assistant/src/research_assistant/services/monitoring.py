"""The figures of the whole installation, for /metrics. Any server gives the same."""

from collections.abc import Iterator
from datetime import timedelta

from prometheus_client.metrics_core import GaugeMetricFamily, Metric

from evidencekit.core.clock import stamp
from research_assistant.services.research import ResearchService


def gauges(service: ResearchService) -> Iterator[Metric]:
    """Read them from the database."""
    overview = service.uow.overview
    now = service.clock()
    today = stamp(now).partition("T")[0]
    ended = overview.ended_runs(stamp(now - timedelta(days=1)))
    yield _by_status("research_runs_unfinished", "Runs that wait, or have started.", overview.unfinished_runs())
    yield _by_status("research_runs_ended_last_day", "Runs of the last 24 hours that have ended.", ended)
    yield GaugeMetricFamily("research_watches_due", "Watches that are due.", len(overview.due_watches(stamp(now))))
    yield GaugeMetricFamily("research_tokens_today", "What accounts have spent today.", overview.tokens(today))
    if (workers := service.workers_alive()) is not None:
        yield GaugeMetricFamily("research_workers", "Workers that are alive.", workers)


def _by_status(name: str, meaning: str, counts: dict[str, int]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=["status"])
    for status, count in counts.items():
        family.add_metric([status], count)
    return family
