"""The root test runner: every suite, every code.py, and then every generated line, from the real results."""

import difflib
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from coursekit.catalogue import Lesson, lessons
from coursekit.excerpts import generated_files, regenerate
from coursekit.paths import ROOT
from coursekit.running import LessonError, output_of

NOT_HERE = "only on "  # how conftest.py words the skip of a test that is marked `only_on`


@dataclass
class Outcome:
    passed: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)
    failed: int = 0
    skipped_by_platform: int = 0  # of the skipped: those that are marked as impossible here


def run_suites() -> Outcome:
    outcome = Outcome()
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "junit.xml")
        options = [
            "-q",
            "-ra",
            "-n",
            str(min(4, (os.cpu_count() or 1) + 1)),
            "--dist=worksteal",
            "-o",
            "junit_family=xunit1",
        ]
        status = subprocess.call([sys.executable, "-P", "-m", "pytest", *options, f"--junitxml={report}"], cwd=ROOT)
        for case in ElementTree.parse(report).iter("testcase") if report.exists() else []:
            parts = Path(case.get("file", "?")).parts
            suite = parts[1] if parts[0] == "portfolio-projects" else parts[0]
            if case.find("failure") is not None or case.find("error") is not None:
                outcome.failed += 1
            elif (skip := case.find("skipped")) is not None:
                outcome.skipped[suite] += 1
                if skip.get("message", "").startswith(NOT_HERE):
                    outcome.skipped_by_platform += 1
            else:
                outcome.passed[suite] += 1
    outcome.failed = outcome.failed or int(status != 0)
    return outcome


def _failure_of(lesson: Lesson) -> str | None:
    try:
        output_of(lesson)
    except LessonError as error:
        return str(error)
    return None


def run_lessons() -> list[str]:
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        failures = [failure for failure in pool.map(_failure_of, lessons()) if failure]
    print(f"lessons: {len(lessons()) - len(failures)} of {len(lessons())} ran")
    return failures


def refresh(paths: list[Path], counts: dict[str, int], update: bool) -> list[str]:
    problems = []
    for path in paths:
        name, current = path.relative_to(ROOT).as_posix(), path.read_text("utf-8")
        try:
            wanted = regenerate(path, counts)
        except LessonError as error:
            problems.append(str(error))
            continue
        if wanted != current and update:
            path.write_text(wanted, "utf-8", newline="\n")
            print(f"updated {name}")
        elif wanted != current:
            changes = list(difflib.unified_diff(current.split("\n"), wanted.split("\n"), n=0, lineterm=""))[2:14]
            problems.append("\n".join([f"{name} is stale; run `python run.py test --update`", *changes]))
    return problems


def run_all(update: bool) -> int:
    outcome = run_suites()
    problems = run_lessons()
    skipped = outcome.skipped.total()
    if outcome.failed:
        problems.append(f"{outcome.failed} tests failed")
    is_ci = os.environ.get("CI", "").lower() in ("1", "true")
    if skipped and update:
        problems.append(f"{skipped} tests were skipped, and a badge cannot count them")
    elif is_ci and skipped > outcome.skipped_by_platform:
        problems.append(f"{skipped} tests were skipped: CI allows only those that are marked for another platform")
    # The pages quote Linux's output: paths, signals and the sizes of fonts differ elsewhere.
    if not problems and (update or sys.platform == "linux"):
        # The badges describe a run with no skips, so a user's skips are compared as present but never written.
        problems += refresh(generated_files(), outcome.passed + outcome.skipped, update)
    for problem in problems:
        print(f"\nFAILED: {problem}")
    print(f"{outcome.passed.total()} passed, {outcome.failed or len(problems)} failed, {skipped} skipped")
    return int(bool(problems))


def refresh_only(pages: list[Path], update: bool) -> int:
    """For writing a lesson: its pages alone, without the test run that the root READMEs need."""
    chosen = [path for path in generated_files() if any(path.is_relative_to(page.resolve()) for page in pages)]
    problems = refresh([path for path in chosen if path.parent != ROOT or path.suffix != ".md"], {}, update)
    print("\n".join(problems) or f"{len(chosen)} files are up to date")
    return int(bool(problems))
