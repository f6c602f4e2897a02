"""The running daemon beside urlwatch, on 500 real pages; and at 5,000 watches."""

import json
import random
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import psutil
from sqlalchemy import func, select, update

from coursekit.bench import Figure
from coursekit.pages import PageServer, page
from research_assistant.config import Settings
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant.store.tables import shifts, watches
from research_assistant_benchmarks.peers import Cost, cost_of, environment
from research_assistant_benchmarks.world import (
    COMMAND,
    fetch_models,
    model_settings,
    research_model,
    run_json,
    site,
    start,
)

SWEEPS = 8  # rounds of unchanged ones, averaged: one of 500 pages is only some thirty ticks of the CPU clock
_IDLE_SAMPLES = 150  # five a second


@dataclass
class Sweeps:
    first: float  # CPU seconds, with the daemon's start
    unchanged: float
    idle: float  # share of a core
    megabytes: float


class _Daemon:
    """A real daemon with a watch on each address. Each sweep returns the CPU seconds that it took."""

    def __init__(self, folder: Path, urls: list[str], closing: ExitStack) -> None:
        folder.mkdir()
        settings = Settings.load(folder / ".env", research_home=folder / "home")
        service = closing.enter_context(ResearchService(settings))
        self._ambient, self._database = AmbientService(service), service.uow.database
        for number, url in enumerate(urls):
            self._ambient.add(name=f"w{number}", target=url, topic="Python", every="1d")
        self._child = start(folder, "daemon", command=COMMAND, REPORT_FIRST_LOOK="false")
        closing.callback(self._child.communicate)
        closing.callback(self._child.terminate)
        self.process = psutil.Process(self._child.pid)
        self._watches = len(urls)
        self._expected = 0
        self.first = self._finish()

    def cpu(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def sweep(self) -> float:
        before = self.cpu()
        self._database.change(update(watches).values(due_at=watches.c.checked_at))
        return self._finish() - before

    def _finish(self) -> float:
        self._expected += self._watches
        while self._database.rows(select(func.count()).select_from(shifts))[0][0] < self._expected:
            if self._child.poll() is not None:
                raise RuntimeError(self._child.communicate()[1])
            time.sleep(0.2)
        if {shift.outcome for shift in self._ambient.store.shifts(limit=self._watches)} != {"no_change"}:
            raise RuntimeError("a shift of an unchanged page did not end as no_change")
        return self.cpu()


def _ours(folder: Path, urls: list[str]) -> list[Sweeps]:
    """Measure two daemons, one with ten times the watches. They sweep in turn, since a machine's speed drifts."""
    with ExitStack() as closing:
        few = _Daemon(folder / "few", urls, closing)
        many = _Daemon(folder / "many", [f"{url}?copy={number}" for number in range(10) for url in urls], closing)
        rounds = [(few.sweep(), many.sweep(), few.sweep()) for _ in range(SWEEPS)]
        print("CPU seconds of each round:", [[round(each, 2) for each in sweeps] for sweeps in rounds], flush=True)
        unchanged = [mean((before + after) / 2 for before, _, after in rounds), mean(each[1] for each in rounds)]
        busy = [few.cpu(), many.cpu()]
        time.sleep(10)
        return [
            Sweeps(daemon.first, seconds, (daemon.cpu() - before) / 10, daemon.process.memory_info().rss / 2**20)
            for daemon, seconds, before in zip((few, many), unchanged, busy, strict=True)
        ]


def _urlwatch(python: Path, folder: Path, urls: list[str]) -> Cost:
    folder.mkdir(exist_ok=True)
    (folder / "urls.yaml").write_text("\n---\n".join(json.dumps({"url": url, "filter": ["html2text"]}) for url in urls))
    files = ["--urls", "urls.yaml", "--config", "config.yaml", "--cache", "./cache.db"]
    return cost_of([python.with_name("urlwatch"), *files], folder, {"HOME": str(folder)})


def _noise(python: Path, folder: Path) -> Figure:
    """A stamp, a counter, a new order, a bot check and the recovery from it; then a real change, as the control."""

    def notes(hour: int = 9, views: int = 120, plans: str = "<li>Solo<li>Team", price: int = 20) -> str:
        lines = f"Last updated: 2026-03-01 {hour}:00", f"{views} views", f"<ul>{plans}</ul>", f"A seat costs ${price}."
        return page("Plans", *lines)

    settled = notes(10, 348, "<li>Team<li>Solo")
    wall = page("One moment", "Please verify that you are a human.")
    versions = [notes(), notes(10), notes(10, 348), settled, wall, settled, settled.replace("$20", "$24")]
    model = research_model()
    channels, calls, theirs = [], [], []
    folder.mkdir()
    with PageServer() as server, model.server() as chat:
        run_json(folder, "watch", "add", server.url, "--name", "plans", "--topic", "prices")
        for version in versions:
            server.routes["/"] = version
            channels.append(run_json(folder, "watch", "check", **model_settings(chat))[0]["channel"])
            calls.append(model.usage.calls)
            theirs.append("CHANGED" in _urlwatch(python, folder, [server.url]).output)
    if not (channels[-1] == "notify" and calls[-1] > calls[-2] and theirs[-1]):
        raise RuntimeError("the real change was missed, so silence would prove nothing")
    notified, asked = channels[1:-1].count("notify"), calls[-2] - calls[0]
    label = "Five noise cases: our notifications and chat-model calls; urlwatch's alerts"
    return Figure("noise", label, f"{notified} and {asked}; {sum(theirs[1:-1])}", "0 and 0", not (notified or asked))


def _idle_memory(folder: Path) -> Figure:
    """A daemon grades a change with the local models, and is then left alone."""
    folder.mkdir()
    models = str(Settings.load(folder / ".env").model_cache)

    def mapped(process: psutil.Process) -> int:
        return sum(each.path.startswith(models) for each in process.memory_maps())

    with PageServer({"/": page("Notes", "Lantern runs on Windows.")}) as server:
        run_json(folder, "watch", "add", server.url, "--name", "w", "--topic", "Lantern on Windows", "--every", "2s")
        run_json(folder, "watch", "check")
        server.routes["/"] = page("Notes", "Lantern runs only on Linux.")
        daemon = start(folder, "daemon")
        process = psutil.Process(daemon.pid)
        samples = []
        for _ in range(_IDLE_SAMPLES):
            time.sleep(0.2)
            samples.append((process.memory_info().rss / 2**20, mapped(process)))
        daemon.terminate()
        daemon.communicate()
    (peak, loaded), (idle, left) = max(samples), samples[-1]
    if not loaded:
        raise RuntimeError("no model was seen in memory, so its absence would prove nothing")
    label = "Models in the daemon's memory: while it grades; idle afterwards"
    return Figure("models", label, f"{loaded} ({peak:.0f} MB in all); {left} ({idle:.0f} MB)", "none idle", not left)


def _megabyte(folder: Path, stop: str) -> float:
    """Return the CPU seconds of finding one changed figure."""
    folder.mkdir()
    chance = random.Random(1)
    vocabulary = "the valve of a pump lets water through each of 12 pipes when pressure rises over 300 bar".split()
    sentences = [" ".join(chance.choices(vocabulary, k=14)).capitalize() + stop for _ in range(15_000)]
    with PageServer() as server:
        run_json(folder, "watch", "add", server.url, "--name", "w", "--topic", "the limit")
        for limit in (30, 90):
            sentences[9000] = f"The limit is {limit} days{stop}"
            server.routes["/"] = page("Manual", " ".join(sentences))
            settings = {"RESEARCH_HOME": str(folder / "home"), "REPORT_FIRST_LOOK": "false", "LOCAL_MODELS": "off"}
            cost = cost_of([*COMMAND, "watch", "check", "--json"], folder, settings)
    if "90 days" not in json.loads(cost.output)[0]["changes"][0]["now"]:
        raise RuntimeError("the changed figure was not found")
    return cost.cpu


def measure(data: Path | None) -> list[Figure]:
    fetch_models()
    root = site("python3.11-doc")
    pages = sorted(page.relative_to(root).as_posix() for page in root.rglob("*.html") if page.name != "search.html")[
        :500
    ]
    with tempfile.TemporaryDirectory() as scratch, PageServer(folder=root, etags=True) as server:
        folder, urls = Path(scratch), [f"{server.url}/{page}" for page in pages]
        python = environment(folder / "peer", "urlwatch==2.29")
        first, again = (_urlwatch(python, folder / "urlwatch", urls).cpu for _ in range(2))
        noise = _noise(python, folder / "noise")
        models = _idle_memory(folder / "idle")
        prose, unpunctuated = _megabyte(folder / "prose", "."), _megabyte(folder / "unpunctuated", "")
        ours, many = _ours(folder, urls)
    growth = (many.first / ours.first, many.unchanged / ours.unchanged, many.megabytes / ours.megabytes)
    return [
        Figure(
            "unchanged",
            "Unchanged sweep, CPU against urlwatch's",
            f"{ours.unchanged / again:.2f} ({ours.unchanged:.2f} s against {again:.2f} s)",
            "0.25",
            ours.unchanged <= 0.25 * again,
        ),
        Figure(
            "first",
            "Start and first snapshots, CPU against urlwatch's",
            f"{ours.first / first:.2f} ({ours.first:.2f} s against {first:.2f} s)",
            "1.5",
            ours.first <= 1.5 * first,
        ),
        Figure(
            "growth",
            "Ten times the watches: first sweep, unchanged sweep, memory",
            "{:.1f}×, {:.1f}×, {:.1f}×".format(*growth),
            "11×",
            max(growth) <= 11,
        ),
        Figure(
            "megabyte",
            "One changed figure in a megabyte: unpunctuated against prose (`LOCAL_MODELS=off`)",
            f"{unpunctuated / prose:.2f} ({unpunctuated:.1f} s against {prose:.1f} s)",
            "2",
            unpunctuated <= 2 * prose,
        ),
        noise,
        models,
        Figure("idle", "Idle with 5,000 watches, share of a core", f"{many.idle:.1%}", "1%", many.idle < 0.01),
    ]
