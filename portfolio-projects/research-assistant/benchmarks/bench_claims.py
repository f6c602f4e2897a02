"""`check --batch` with no chat model, on claims that people labelled. Needs --data."""

import json
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import Any

from coursekit.bench import Figure, dataset
from evidencekit.language.sentences import sentences
from research_assistant_benchmarks.world import fetch_models, run_json

Row = dict[str, Any]

_LEAST_ACCURACY = {"ocnli": 0.78, "wice": 0.73}
_SWAPS = ("swap-en", "swap-zh")
_MOST_SWAPS_PASSED = 0.10


def measure(data: Path | None) -> list[Figure]:
    """Judge each set in one command, and then sentences copied from the evidence."""
    path = dataset(data, "claims.jsonl", "docs/benchmarks.md describes it")
    with path.open(encoding="utf-8") as lines:
        rows: list[Row] = [json.loads(line) for line in lines]
    fetch_models()
    figures, speeds = [], []
    for name in (*_LEAST_ACCURACY, *_SWAPS):
        own = [row for row in rows if row["set"] == name]
        started = time.perf_counter()
        passed = _supported(own)
        if name in _SWAPS:
            figures.append(_swaps_passed(name, passed))
        else:
            speeds.append(f"{len(own) / (time.perf_counter() - started):.1f}")
            figures += _accuracy(name, own, passed)
    speed = Figure("speed", "Claims a second, start-up included: against a sentence; a page", "; ".join(speeds))
    return [*figures, _verbatim(rows), speed]


def _supported(rows: list[Row]) -> list[bool]:
    with tempfile.TemporaryDirectory() as scratch:
        batch = Path(scratch, "batch.jsonl")
        lines = [json.dumps({"claim": row["claim"], "evidence": row["evidence"]}) for row in rows]
        batch.write_text("\n".join(lines), "utf-8")
        return [each["verdict"] == "supported" for each in run_json(Path(scratch), "check", "--batch", batch)]


def _accuracy(name: str, rows: list[Row], passed: list[bool]) -> list[Figure]:
    judged = [(row["label"] == "supported", verdict) for row, verdict in zip(rows, passed, strict=True)]
    kept = mean(verdict for is_true, verdict in judged if is_true)
    stopped = mean(not verdict for is_true, verdict in judged if not is_true)
    accuracy = (kept + stopped) / 2

    target = _LEAST_ACCURACY[name]
    return [
        Figure(name, f"`{name}`: balanced accuracy", f"{accuracy:.3f}", str(target), accuracy >= target),
        Figure(f"{name}_sides", f"`{name}`: supported claims kept; others stopped", f"{kept:.0%}; {stopped:.0%}"),
    ]


def _swaps_passed(name: str, passed: list[bool]) -> Figure:
    label = f"`{name}`: called supported with one fact replaced"
    is_met = mean(passed) <= _MOST_SWAPS_PASSED
    return Figure(name, label, f"{sum(passed)} of {len(passed)}", f"at most {_MOST_SWAPS_PASSED:.0%}", is_met)


def _verbatim(rows: list[Row]) -> Figure:
    copies = [{**row, "claim": max(sentences(row["evidence"]), key=len)} for row in rows]
    passed = _supported(copies)
    label = "The longest sentence of each row's evidence, as a claim: supported"
    return Figure("verbatim", label, f"{sum(passed):,} of {len(passed):,}", "all", all(passed))
