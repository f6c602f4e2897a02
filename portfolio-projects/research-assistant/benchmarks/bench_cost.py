"""What judging by local models costs: questions on the Python documentation, beside release 1.0.0."""

import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from statistics import median

from coursekit.bench import Figure
from evidencekit.core.outcomes import UsageError
from evidencekit.models.local.catalogue import DEFAULTS
from research_assistant_benchmarks.bench_answers import questions
from research_assistant_benchmarks.peers import cost_of
from research_assistant_benchmarks.world import COMMAND, fetch_models, site

_RELEASE = "dbbd52f"
_RELEASE_COMMAND = [sys.executable, "-P", "-c", "from research_assistant.cli import main; raise SystemExit(main())"]
_FIRST = "Which handler rotates a log file at midnight?"
_LATER = 9  # questions
_MOST = 2.0


def measure(data: Path | None) -> list[Figure]:
    """Ask both the same questions, in turn, each as a command of its own."""
    fetch_models()
    pages = site("python3.11-doc")
    later = [item["question"] for item in questions(None) if item["lang"] == "en"][:_LATER]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        ours = {"RESEARCH_HOME": str(scratch / "ours")}
        theirs = _release(scratch)
        seconds = []
        for question in [_FIRST, *later]:
            arguments = [question, "--source", pages, "--no-memory"]
            now = cost_of([*COMMAND, *arguments], scratch, ours).wall
            then = cost_of([*_RELEASE_COMMAND, *arguments], scratch, theirs).wall
            seconds.append((now, then))
    first, *rest = seconds
    now, then = median(each[0] for each in rest), median(each[1] for each in rest)
    return [
        Figure("download", "Download: what English answers need; all the models", _downloads()),
        Figure("first", "First question on 530 pages, against 1.0.0", _compared(*first)),
        Figure("second", f"A later question, median of {_LATER}", _compared(now, then), "2×", now <= _MOST * then),
    ]


def _compared(now: float, then: float) -> str:
    return f"{now / then:.2f}× ({now:.1f} s against {then:.1f} s)"


def _downloads() -> str:
    english = sum(
        choice.english.megabytes for job, choice in DEFAULTS.items() if job not in ("entailment", "classifying")
    )
    specs = {spec for choice in DEFAULTS.values() for spec in (choice.english, choice.multilingual) if spec}
    return f"{english:,} MB; {sum(spec.megabytes for spec in specs):,} MB"


def _release(scratch: Path) -> dict[str, str]:
    """Unpack the release from git, let it fetch its own models, and return the environment that runs it."""
    archive = scratch / "release.zip"
    repository = Path(__file__).resolve().parents[3]
    if subprocess.run(["git", "archive", "--output", archive, _RELEASE], cwd=repository).returncode:
        raise UsageError(f"this benchmark needs a clone that has commit {_RELEASE}")
    with zipfile.ZipFile(archive) as packed:
        packed.extractall(scratch / "release")
    sources = map(str, (scratch / "release").glob("portfolio-projects/*/src"))
    settings = {"PYTHONPATH": os.pathsep.join(sources), "RESEARCH_HOME": str(scratch / "theirs")}
    (scratch / "small.md").write_text("The office opens at nine.\n\nThe canteen opens at noon.", "utf-8")
    warm_up = [*_RELEASE_COMMAND, "When does the office open?", "--source", "small.md", "--no-memory"]
    if "lexical" in cost_of(warm_up, scratch, {**settings, "HF_HUB_OFFLINE": "0"}).output:
        raise UsageError("release 1.0.0 could not download its models")
    return settings
