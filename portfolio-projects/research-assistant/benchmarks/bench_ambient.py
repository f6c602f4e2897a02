"""Replay real document histories through watches: what notifies, and what it costs in tokens."""

import asyncio
import json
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
from research_assistant_benchmarks.world import research_model


async def _replay(folder: Path, days_each: int, full_runs: bool = False, **settings: Any) -> list[Shift]:
    timeline = json.loads((folder / "timeline.json").read_text("utf-8"))
    path = f"/{Path(timeline['path']).name}"
    chosen = {"daily_interrupt_quota": 10**6, "daily_token_budget": 10**9, "enable_adaptive_scan": False, **settings}
    shifts = []
    with (
        tempfile.TemporaryDirectory() as home,
        PageServer(etags=True) as site,
        ResearchService(Settings.load(Path(home, ".env"), research_home=home, local_models="off", **chosen)) as service,
    ):
        ambient = AmbientService(service)
        ambient.add(name="w", target=site.url + path, topic=timeline["topic"], every="1d")
        for version in timeline["versions"]:
            site.routes[path] = Reply((folder / version["file"]).read_bytes(), type="text/plain; charset=utf-8")
            for _ in range(days_each):
                if full_runs:
                    await service.research(
                        Request(question=timeline["topic"], sources=[site.url + path], memory=False, reports_dir=None)
                    )
                else:
                    shifts += await ambient.check()
        await ambient.close()
    return shifts


def _prompt_tokens(folders: list[Path], full_runs: bool) -> int:
    model = research_model()
    with model.server() as server:
        for folder in folders:
            asyncio.run(_replay(folder, 3, full_runs, openai_base_url=f"{server.url}/v1", llm_model="mock"))
    return model.usage.prompt_tokens


def measure(data: Path | None) -> list[Figure]:
    root = dataset(data, "timelines", "a folder for each document, with its versions and timeline.json")
    folders = sorted(path.parent for path in root.glob("*/timeline.json"))
    graded: list[tuple[str, str]] = []
    for folder in folders:
        versions = json.loads((folder / "timeline.json").read_text("utf-8"))["versions"]
        for version, shift in zip(versions, asyncio.run(_replay(folder, 1)), strict=True):
            print(
                folder.name,
                version["file"],
                version["label"],
                "*" * bool(version.get("borderline")),
                "->",
                shift.channel or shift.outcome,
                shift.reason[:90],
            )
            if version["label"] and not version.get("borderline"):
                graded.append((version["label"], shift.channel))
    majors = [channel for label, channel in graded if label == "major"]
    notified = [label for label, channel in graded if channel == "notify"]
    hits = majors.count("notify")
    watching, daily = _prompt_tokens(folders, False), _prompt_tokens(folders, True)
    return [
        Figure("recall", "Major changes that notify", f"{hits} of {len(majors)}", "80%", hits >= 0.8 * len(majors)),
        Figure(
            "precision",
            "Notifications that are major",
            f"{hits} of {len(notified)}",
            "70%",
            hits >= 0.7 * len(notified),
        ),
        Figure("false", "Changes labelled none that notify", str(notified.count("none")), "0", "none" not in notified),
        Figure("lost", "Major changes that miss the inbox", str(majors.count("")), "0", "" not in majors),
        Figure(
            "tokens", "Prompt tokens, watching against a daily full run (mock model)", f"{watching:,} against {daily:,}"
        ),
        Figure("saving", "Tokens saved", f"{1 - watching / daily:.1%}", "85%", watching <= 0.15 * daily),
    ]
