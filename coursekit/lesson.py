"""What every code.py uses: its flags, its output, and claims that can fail."""

import argparse
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from coursekit.catalogue import find
from coursekit.mock import Model, ModelError, real_model
from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.terminal import run_command


@dataclass(frozen=True)
class Options:
    real: bool = False
    headed: bool = False
    full: bool = False

    def model(self, mock: Model) -> Model:
        return real_model() if self.real else mock

    @property
    def label(self) -> str:
        """Put this beside every figure that depends on the model."""
        return "your model" if self.real else "mock model"

    @property
    def may_differ(self) -> bool:
        """Whether this run uses something that the lesson's claims were not made about."""
        return self.real

    def claim(self, holds: bool, text: str) -> None:
        """The lesson fails if this is untrue. A real model may behave otherwise, and that is only reported."""
        print(f"[{'observed' if holds else 'NOT observed'}] {text}")
        if not holds and not self.may_differ:
            raise ClaimError(text)


class ClaimError(AssertionError):
    pass


def _options() -> Options:
    parser = argparse.ArgumentParser(description="Run this lesson's experiment, offline unless --real is given.")
    parser.add_argument("--real", action="store_true", help="use the model set in .env instead of the mock")
    parser.add_argument("--headed", action="store_true", help="show the browser")
    parser.add_argument("--full", action="store_true", help="run all of a long benchmark, not a sample")
    return Options(**vars(parser.parse_args()))


def in_a_notebook() -> bool:
    return sys.modules.get("ipykernel") is not None


def run(experiment: Callable[[Options], object], options: Options | None = None) -> None:
    if in_a_notebook():
        # A kernel already runs an event loop, and neither sync Playwright nor asyncio.run can start inside one.
        with ThreadPoolExecutor(1) as worker:
            worker.submit(experiment, options or Options()).result()
        return

    def command() -> int:
        try:
            experiment(options or _options())
        except ModelError as error:
            raise UsageError(str(error)) from None
        except ClaimError:
            return 1
        return 0

    if status := run_command("lesson", command):
        sys.exit(status)


def pages_of(lesson: str) -> Path:
    """A lesson's test_pages folder, such as `pages_of("gui/07")`. A notebook has no `__file__` to start from."""
    return find(lesson).folder / "test_pages"


def heading(text: str) -> None:
    """Starts a section, which a README can quote by name."""
    print(f"\n== {text} ==")


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(headings), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in [cells[0], ["-" * width for width in widths], *cells[1:]]:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
