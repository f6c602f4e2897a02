"""Four workers against one, and listing and searching 100,000 runs against 10,000."""

import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil
from sqlalchemy import insert, text

from coursekit.bench import Figure
from coursekit.mock import CHAT_PATH
from coursekit.postgres import Postgres, ensure_postgres
from evidencekit.core.clock import stamp
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.services.research import ResearchService
from research_assistant.store.run_search import search_words
from research_assistant.store.tables import run_words, runs
from research_assistant_benchmarks import world
from research_assistant_benchmarks.bench_chaos import QUESTION, Stage
from research_assistant_benchmarks.cluster import Cluster, Machine, until

_WARMING_SECONDS = 20
_COUNTED_SECONDS = 60
_WAITING = 500  # runs: more than four workers can finish in that time
_SIZES = (10_000, 100_000)
_VOCABULARY = 50_000
_WORDS_IN_A_REPORT = 150
_TIMINGS = 15
# What is searched for, and the share of all runs that have it. "fixed" is in five old runs, whatever the size.
_PLANTED = {"everywhere": 1.0, "frequent": 0.1, "occasional": 0.01, "数据库": 0.01}
_SEARCHES = ("", *_PLANTED, "frequent occasional", "fixed", "absent")


def measure(data: Path | None) -> list[Figure]:
    ensure_postgres()
    with Postgres(durable=True) as postgres, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        figures = _throughput(folder, postgres)
        for name in ("PostgreSQL", "SQLite"):
            (folder / name).mkdir()
            figures += _history(folder / name, name, postgres)
    return figures


def _throughput(folder: Path, postgres: Postgres) -> list[Figure]:
    one, _ = _finished_by(1, folder, postgres)
    four, costs = _finished_by(4, folder, postgres)
    counts = f"{four / one:.1f}x ({four} and {one} in {_COUNTED_SECONDS} s)"
    return [
        Figure("workers", "Runs finished by four workers, against one", counts, "at least 3x", four >= 3 * one),
        Figure("worker_cpu", "A worker's CPU for one run", f"{1000 * costs['cpu'] / four:.0f} ms"),
        Figure("commits", "Write transactions for one run", f"{costs['writes'] / four:.0f}"),
        Figure("connections", "Connections of four busy workers and a server", f"{costs['connections']:.0f}"),
    ]


def _finished_by(workers: int, folder: Path, postgres: Postgres) -> tuple[int, dict[str, float]]:
    """Each reply of the model takes a second. The count begins once the workers are warm, and the queue never empties."""
    stage = Stage()

    def slowly(request: Any) -> Any:
        time.sleep(1)
        return stage.model.route(request)

    stage.routes[CHAT_PATH] = slowly
    url = postgres.new_database()
    (folder := folder / f"{workers}-workers").mkdir()
    settings = {**world.web_settings(stage.server), **world.model_settings(stage.server), "DATABASE_URL": url}
    with stage.server, Cluster(folder, **settings) as cluster:
        token = cluster.add_user("ana")
        server = cluster.add_server()
        for _ in range(_WAITING):
            server.call("POST", "/api/runs", token, {"question": QUESTION})
        for _ in range(workers):
            cluster.add_worker()
        until(lambda: _counters(url, cluster)["finished"])
        time.sleep(_WARMING_SECONDS)
        before = _counters(url, cluster)
        time.sleep(_COUNTED_SECONDS)
        after = _counters(url, cluster)
    costs = {name: after[name] - before[name] for name in after}
    return int(costs["finished"]), {**costs, "connections": after["connections"]}


def _counters(url: str, cluster: Cluster) -> dict[str, float]:
    import psycopg

    queries = {
        "finished": "SELECT count(*) FROM research.runs WHERE status = 'complete'",
        "writes": "SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint",
        "connections": "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()",
    }
    with psycopg.connect(url) as connection:
        found = {name: float(connection.execute(query).fetchall()[0][0]) for name, query in queries.items()}
    return {**found, "cpu": sum(sum(psutil.Process(each.process.pid).cpu_times()[:2]) for each in cluster.workers)}


def _history(folder: Path, name: str, postgres: Postgres) -> list[Figure]:
    """One user has all the runs. The two servers are asked in turn, so that both meet the same noise."""
    sample = _one_real_result(folder)
    with Cluster(folder) as cluster:
        servers: list[Machine] = []
        for size in _SIZES:
            url = postgres.new_database() if name == "PostgreSQL" else None
            home = folder / f"server-{len(servers)}" / "1" / "home"
            servers.append(cluster.add_server(DATABASE_URL=url or ""))
            _fill(Settings.load(folder / ".env", research_home=home, database_url=url), size, sample)
        timings = {search: _timed(servers, search) for search in _SEARCHES}
    ratios = {search: large / small for search, (small, large) in timings.items()}
    worst = max(_SEARCHES[1:], key=ratios.__getitem__)
    figures = []
    for key, what, search in (("list", "listing", ""), ("search", f'the worst search, "{worst}"', worst)):
        small, large = timings[search]
        value = f"{ratios[search]:.2f}x ({1000 * large:.0f} and {1000 * small:.0f} ms)"
        label = f"{name}, 100,000 runs against 10,000: {what}"
        figures.append(Figure(f"{key}_{name.lower()}", label, value, "at most 2x", ratios[search] <= 2))
    return figures


def _one_real_result(folder: Path) -> dict[str, Any]:
    stage = Stage()
    with stage.server:
        run_id = world.run_json(folder, QUESTION, LOCAL_MODELS="off", **world.web_settings(stage.server))["run_id"]
    with ResearchService(Settings.load(folder / ".env", research_home=folder / "home")) as service:
        return service.history.result(run_id).model_dump(mode="json")


def _reports(size: int) -> Iterator[str]:
    """Made-up words, as unevenly used as real ones."""
    dice = random.Random(size)
    vocabulary = ["".join(dice.choices("bcdghjklmnpqrstvwz", k=7)) for _ in range(_VOCABULARY)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, _VOCABULARY + 1)))
    for number in range(size):
        planted = [word for word, share in _PLANTED.items() if dice.random() < share]
        planted += ["fixed"] if number < 5 else []
        yield " ".join(dice.choices(vocabulary, cum_weights=weights, k=_WORDS_IN_A_REPORT) + planted)


def _fill(settings: Settings, size: int, sample: dict[str, Any]) -> None:
    request = Request(question=QUESTION).model_dump(mode="json")
    first = datetime(2026, 1, 1, tzinfo=UTC)
    reports = enumerate(_reports(size), 1)
    with ResearchService(settings) as service:
        database = service.uow.database
        while batch := list(itertools.islice(reports, 2000)):
            words = [{"id": number, "words": " ".join(search_words(report))} for number, report in batch]
            rows = [
                {
                    "id": f"run-{number}",
                    "number": number,
                    "question": QUESTION,
                    "status": "complete",
                    "created_at": stamp(first + timedelta(minutes=number)),
                    "request": request,
                    "result": {**sample, "markdown": report},
                }
                for number, report in batch
            ]
            with database.write() as db:
                db.execute(insert(run_words), words)
                db.execute(insert(runs), rows)
        if database.is_shared:
            database.change(text("ANALYZE"))  # as autovacuum would within a minute


def _timed(servers: list[Machine], search: str) -> list[float]:
    seconds: list[list[float]] = [[] for _ in servers]
    for _ in range(_TIMINGS):
        for server, own in zip(servers, seconds, strict=True):
            started = time.perf_counter()
            status, found = server.call("GET", f"/api/runs?q={quote(search)}")
            own.append(time.perf_counter() - started)
            if status != 200 or bool(found) == (search == "absent"):
                raise RuntimeError(f"searching for {search!r} gave {status} and {found}")
    return [statistics.median(own) for own in seconds]
