"""What both command lines share: safe output, and errors without tracebacks. Cheap to import."""

import atexit
import gc
import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence

from evidencekit.outcomes import UsageError, storage_problem
from evidencekit.text import printable, squeeze


def out(text: str) -> None:
    print(printable(text), flush=True)


def err(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


class Counter:
    """Progress on one line of a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._shown_at = time.monotonic()
        self._open = False

    def show(self, what: str, done: int, total: int | None) -> None:
        live = sys.stderr.isatty()
        if time.monotonic() - self._shown_at > (0.1 if live else 5):
            self._shown_at, self._open = time.monotonic(), live
            count = f"{done}/{total}" if total else str(done)
            print(f"  {what}: {count:<16}", end="\r" if live else "\n", file=sys.stderr, flush=True)

    def finish(self) -> None:
        if self._open:
            err("")
        self._open = False

    def say(self, line: str) -> None:
        self.finish()
        err(line)


def out_json(value: object) -> None:
    """Escaped wherever the stream is not UTF-8, so that no character is lost."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    exact = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8" and printable(text) == text
    print(text if exact else json.dumps(value, indent=2), flush=True)


def out_markdown(markdown: str) -> None:
    if not sys.stdout.isatty():
        return out(markdown)
    from rich.console import Console
    from rich.markdown import Markdown

    return Console().print(Markdown(printable(markdown), hyperlinks=False))


def out_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(squeeze(printable(str(cell)))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def run_command(program: str, command: Callable[[], int]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a GBK console cannot show everything
    # Importing makes a great many objects that are never garbage, so collect rarely, and not at exit.
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)
    try:
        return command()
    except UsageError as error:
        err(f"{program}: {error}")
        return 2
    except KeyboardInterrupt:
        err("Interrupted.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if (problem := storage_problem(error)) is None:
            raise
        err(f"{program}: {problem}")
        return 1
