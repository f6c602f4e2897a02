"""Each lesson's mutations.toml: wrong answers that its check must refuse, and breaks that it must notice."""

import difflib
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from coursekit.catalogue import Lesson
from coursekit.paths import ROOT
from coursekit.running import LessonError, clean_environment, normalise, output_of, run_script

_TESTS_FAILED = 1  # pytest's exit status; its others mean that the test never ran


@dataclass(frozen=True)
class Mutation:
    """One edit: `old`, which occurs once in `file`, becomes `new`. With no `old`, `new` is added at the end."""

    why: str
    new: str
    old: str = ""
    file: str = "solution.py"
    test: str = ""  # for a break: the test in test_lesson.py that must fail

    def applied_to(self, source: str) -> str:
        if not self.old:
            return f"{source}\n\n{self.new}\n"
        if source.count(self.old) != 1:
            raise LessonError(f"{self.file} must hold this exactly once, for {self.why!r}:\n{self.old}")
        return source.replace(self.old, self.new)


def _kept(lesson: Lesson, kind: str) -> list[Mutation]:
    file = lesson.folder / "mutations.toml"
    entries = tomllib.loads(file.read_text("utf-8")) if file.exists() else {}
    return [Mutation(**entry) for entry in entries.get(kind, [])]


def wrong_answers(lesson: Lesson) -> list[Mutation]:
    return _kept(lesson, "wrong_answer")


def breaks(lesson: Lesson) -> list[Mutation]:
    return _kept(lesson, "break")


def as_module(lesson: Lesson, wrong_answer: Mutation) -> ModuleType:
    """The solution with a mistake in it, as if a learner had written it."""
    source = wrong_answer.applied_to((lesson.folder / "solution.py").read_text("utf-8"))
    module = ModuleType(f"{lesson.package}.wrong_answer")
    sys.modules[module.__name__] = module  # a dataclass looks its module up
    exec(compile(source, "exercise.py", "exec"), module.__dict__)
    return module


@dataclass(frozen=True)
class Effect:
    """What a break did."""

    moved: list[str]  # the lines of output that changed: "- " as they were, and "+ " as they became
    test_failed: bool


def effect_of(lesson: Lesson, mutation: Mutation) -> Effect:
    """Run code.py and the break's test on a broken copy of the course. A break that only crashes is an error."""
    with _broken_copy(lesson, mutation) as (importable, folder):
        ran = run_script(lesson, folder / "code.py", importable)
        if ran.returncode not in (0, 1) or "Traceback" in ran.stderr or "error:" in ran.stderr:
            raise LessonError(f"{lesson.id} crashed when {mutation.why}:\n{ran.stderr[-2000:]}")
        test_failed = _fails(lesson, mutation.test, importable)
    return Effect(_moved(output_of(lesson), normalise(ran.stdout)), test_failed)


@contextmanager
def _broken_copy(lesson: Lesson, mutation: Mutation) -> Iterator[tuple[Path, Path]]:
    """Yield a folder from which the broken course can be imported, and the lesson's folder in it."""
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch, lesson.course.package)
        shutil.copytree(lesson.course.folder, course, ignore=shutil.ignore_patterns("__pycache__", "README*"))
        for each in lesson.course.lessons:
            (course / each.folder.name).rename(course / each.package.rpartition(".")[2])
        folder = course / lesson.package.rpartition(".")[2]
        target = folder / mutation.file
        target.write_text(mutation.applied_to(target.read_text("utf-8")), "utf-8")
        yield Path(scratch), folder


def _fails(lesson: Lesson, test: str, importable: Path) -> bool:
    plugins = ["-p", "no:cacheprovider", "-p", "pytest_asyncio.plugin", "-p", "pytest_timeout"]
    command = [sys.executable, "-P", "-m", "pytest", "-x", "-q", *plugins, f"{lesson.folder}/test_lesson.py::{test}"]
    environment = {**clean_environment(), "PYTHONPATH": str(importable), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, _TESTS_FAILED):
        raise LessonError(f"{lesson.id}: {test} could not be run:\n{done.stdout[-1500:]}{done.stderr[-1500:]}")
    return done.returncode == _TESTS_FAILED


def _moved(before: str, after: str) -> list[str]:
    """A verdict that flips is not a figure, and nor is the rest of a run that stopped at it."""
    old, new = _figures(before), _figures(after)
    moved = []
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            continue
        if old_end == len(old):
            old_end = min(old_end, old_start + new_end - new_start)
        moved += [f"- {line}" for line in old[old_start:old_end]]
        moved += [f"+ {line}" for line in new[new_start:new_end]]
    return moved


def _figures(output: str) -> list[str]:
    """The lines, less their verdicts and the padding of tables."""
    lines = (line.removeprefix("[observed]").removeprefix("[NOT observed]") for line in output.split("\n"))
    return [" ".join(line.split()) for line in lines if line.strip(" -")]
