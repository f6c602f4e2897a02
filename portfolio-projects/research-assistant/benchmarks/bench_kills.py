"""50 SIGKILLs of a research run at seeded random moments, each followed by `resume`."""

import json
import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from coursekit.bench import Figure
from research_assistant.config import Settings
from research_assistant.services.research import ResearchService
from research_assistant_benchmarks import world
from research_assistant_benchmarks.bench_chaos import FACTS, Stage

KILLS = 50


def _trial(seed: int) -> Counter[str]:
    """The kill comes a random time after a random one of the run's requests, so it lands mid-run."""
    chance, stage = random.Random(seed), Stage()
    stage.server.latency = 0.08
    with stage.server, tempfile.TemporaryDirectory() as scratch:
        folder, after = Path(scratch), chance.randint(1, 16)
        child = stage.start(folder, *stage.question)
        while len(stage.server.log) < after and child.poll() is None:
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.12))
        child.kill()
        child.communicate()
        with ResearchService(Settings.load(folder / ".env", research_home=folder / "home")) as service:
            (run,) = service.runs.recent()
            finished = [
                event.data["question"] for event in service.runs.events(run.run_id) if event.kind == "researched"
            ]
        asked = len(stage.model.prompts)
        result = json.loads(stage.start(folder, "resume", run.run_id).communicate()[0] or "{}")
        again = [prompt.last for prompt in stage.model.prompts[asked:] if world.step_of(prompt) == "read"]
        whole = result.get("status") == "complete" and all(fact in result["markdown"] for fact in FACTS)
        return Counter(
            orphaned=run.status == "orphaned",
            finished=len(finished),
            lost=not whole or len(list(folder.glob("reports/*.md"))) != 1,
            repeated=sum(text.endswith(question) for text in again for question in finished),
            effects=stage.effects != 1,
            resent=len(stage.server.requests("/hook")) > 1,
        )


def measure(data: Path | None) -> list[Figure]:
    with ThreadPoolExecutor(2) as pool:
        total = sum(pool.map(_trial, range(KILLS)), Counter())
    return [
        Figure("orphaned", "Kills that left an unfinished run", f"{total['orphaned']} of {KILLS}"),
        Figure("lost", "Runs lost", str(total["lost"]), "0", not total["lost"]),
        Figure(
            "repeated",
            "Finished branches repeated",
            f"{total['repeated']} of {total['finished']}",
            "0",
            not total["repeated"],
        ),
        Figure("resent", "Publications sent again under the same key", str(total["resent"])),
        Figure(
            "effects",
            "Runs without exactly one effect at the receiver",
            str(total["effects"]),
            "0",
            not total["effects"],
        ),
    ]
