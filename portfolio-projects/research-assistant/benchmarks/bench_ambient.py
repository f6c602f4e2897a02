"""Replay real document histories through watches: what notifies, and what it costs in tokens."""

import asyncio
import tempfile
from pathlib import Path
from typing import Any

from coursekit.bench import Figure, dataset
from coursekit.pages import PageServer, Reply
from research_assistant.config import Settings
from research_assistant.domain.request import Request
from research_assistant.domain.watch import Shift
from research_assistant.services.ambient import AmbientService
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks.histories import History, Version, changelogs, timelines
from research_assistant_benchmarks.world import fetch_models, research_model

_GROUPS = {"timelines": "The two timelines", "development": "Development changelogs", "held-out": "Held-out changelogs"}
_UNLIMITED = {"daily_interrupt_quota": 10**6, "daily_token_budget": 10**9, "enable_adaptive_scan": False}

Graded = list[tuple[Version, Shift]]


async def replay(history: History, days_each: int = 1, full_runs: bool = False, **settings: Any) -> list[Shift]:
    path = f"/{history.file_name}"
    shifts = []
    with (
        tempfile.TemporaryDirectory() as home,
        PageServer(etags=True) as site,
        ResearchService(Settings.load(Path(home, ".env"), research_home=home, **_UNLIMITED, **settings)) as service,
    ):
        ambient = AmbientService(service)
        ambient.add(name="w", target=site.url + path, topic=history.topic, every="1d")
        question = Request(question=history.topic, sources=[site.url + path], memory=False, reports_dir=None)
        for version in history.versions:
            site.routes[path] = Reply(version.body, type="text/plain; charset=utf-8")
            for _ in range(days_each):
                if full_runs:
                    await service.research(question)
                else:
                    shifts += await ambient.check()
        await ambient.close()
    return shifts


def graded(histories: list[History], local_models: str) -> Graded:
    found = []
    for history in histories:
        shifts = asyncio.run(replay(history, local_models=local_models, llm_provider="none"))
        for version, shift in list(zip(history.versions, shifts, strict=True))[1:]:
            is_wrong = (version.label == "major") != (shift.channel == "notify")
            label = f"{version.label}{'?' if version.borderline else ''}"
            told = f"{label} -> {shift.channel or shift.outcome}: {shift.reason[:150]}"
            print("WRONG" if is_wrong else "     ", history.name, version.name, told, flush=True)
            found.append((version, shift))
    return found


def _counts(found: Graded) -> tuple[int, int, int]:
    """Return the major changes that notified, the major changes, and the notifications."""
    majors = [shift.channel for version, shift in found if version.label == "major"]
    return majors.count("notify"), len(majors), sum(shift.channel == "notify" for _, shift in found)


def _clear(found: Graded) -> Graded:
    return [(version, shift) for version, shift in found if not version.borderline]


def _scores(group: str, found: Graded) -> list[Figure]:
    hits, majors, notified = _counts(_clear(found))
    name = _GROUPS[group]
    return [
        Figure(
            f"{group}-recall", f"{name}: major changes that notify", f"{hits} of {majors}", "90%", hits >= 0.9 * majors
        ),
        Figure(
            f"{group}-precision",
            f"{name}: notifications that are major",
            f"{hits} of {notified}",
            "85%",
            hits >= 0.85 * notified,
        ),
    ]


def _both(key: str, label: str, found: Graded) -> Figure:
    hits, majors, notified = _counts(found)
    return Figure(key, f"{label}: the same two shares", f"{hits} of {majors}; {hits} of {notified}")


def _prompt_tokens(histories: list[History], full_runs: bool) -> int:
    model = research_model()
    with model.server() as server:
        for history in histories:
            mock = {"openai_base_url": f"{server.url}/v1", "llm_model": "mock", "local_models": "off"}
            asyncio.run(replay(history, 3, full_runs, **mock))
    return model.usage.prompt_tokens


def measure(data: Path | None) -> list[Figure]:
    given = list(
        timelines(dataset(data, "timelines", "a folder for each document, with its versions and timeline.json"))
    )
    histories = [*given, *changelogs()]
    fetch_models()
    by_group = {group: graded([each for each in histories if each.group == group], "auto") for group in _GROUPS}
    everything = [pair for found in by_group.values() for pair in found]
    held_out = [each for each in histories if each.group == "held-out"]
    lost = sum(version.label == "major" and not shift.channel for version, shift in everything)
    false = sum(version.label == "none" and shift.channel == "notify" for version, shift in _clear(everything))
    watching, daily = _prompt_tokens(given, False), _prompt_tokens(given, True)
    return [
        *(figure for group, found in by_group.items() for figure in _scores(group, found)),
        Figure("lost", "All: major changes that miss the inbox", str(lost), "0", not lost),
        Figure("false", "All: changes labelled none that notify", str(false), "0", not false),
        _both("borderline", "Held-out, with the debatable labels too", by_group["held-out"]),
        _both("floor", "Held-out, by word lists alone (`LOCAL_MODELS=off`)", _clear(graded(held_out, "off"))),
        Figure(
            "tokens", "Prompt tokens, watching against a daily full run (mock model)", f"{watching:,} against {daily:,}"
        ),
        Figure("saving", "Tokens saved", f"{1 - watching / daily:.1%}", "85%", watching <= 0.15 * daily),
    ]
