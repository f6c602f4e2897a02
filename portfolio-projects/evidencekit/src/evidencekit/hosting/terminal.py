"""What both command lines share: safe output, and errors without tracebacks. Cheap to import."""

import atexit
import gc
import getpass
import io
import json
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence

from evidencekit.core.outcomes import UsageError, cause_of, storage_problem
from evidencekit.core.text import one_line, printable

log = logging.getLogger(__name__)

_REDRAW_SECONDS = 0.1  # of a progress line in a terminal
_LOG_SECONDS = 5  # between progress lines anywhere else
_PIPED_WIDTH = 200
OUR_LOGGERS = ("evidencekit", "research_assistant", "kb_qa")  # other libraries' logs can hold keys


def out(text: str) -> None:
    """Print a result."""
    print(printable(text), flush=True)


def err(text: str) -> None:
    """Print progress or a warning."""
    print(printable(text), file=sys.stderr, flush=True)


def ask(question: str, *, secret: bool = False) -> str:
    """Return the user's answer, from a terminal or a pipe. A secret is not shown as it is typed."""
    if secret and sys.stdin.isatty():
        return getpass.getpass(question).strip()
    print(printable(question), end="" if sys.stdin.isatty() else "\n", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not line:
        raise UsageError("standard input ended before this was answered, so nothing was changed")
    return line.strip()


class Counter:
    """Progress on one line of a terminal; in a log, a line now and then."""

    def __init__(self) -> None:
        self._shown_at = time.monotonic()
        self._open = False

    def show(self, what: str, done: int, total: int | None) -> None:
        """Show a count, unless one was shown a moment ago."""
        live = sys.stderr.isatty()
        pause = _REDRAW_SECONDS if live else _LOG_SECONDS
        if time.monotonic() - self._shown_at <= pause:
            return
        self._shown_at = time.monotonic()
        self._open = live
        count = f"{done}/{total}" if total else str(done)
        print(f"  {what}: {count:<16}", end="\r" if live else "\n", file=sys.stderr, flush=True)

    def write(self, text: str) -> None:
        """Go on with a text that arrives in pieces."""
        print(printable(text), end="", file=sys.stderr, flush=True)
        self._open = True

    def finish(self) -> None:
        """End the progress line, if one is open."""
        if self._open:
            err("")
        self._open = False

    def say(self, line: str) -> None:
        """Print a line of its own."""
        self.finish()
        err(line)


def out_json(value: object) -> None:
    """Print one JSON value. It is escaped wherever the stream is not UTF-8, so that no character is lost."""
    text = json.dumps(value, ensure_ascii=False, indent=2)
    is_utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    if not is_utf8 or printable(text) != text:
        text = json.dumps(value, indent=2)
    print(text, flush=True)


def out_either(as_json: bool, value: object, text: str) -> None:
    """Print `value` for a script, or `text` for a person."""
    if as_json:
        out_json(value)
    else:
        out(text)


def out_markdown(markdown: str) -> None:
    """Print Markdown: rendered in a terminal, and as it is anywhere else."""
    if not sys.stdout.isatty():
        out(markdown)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    Console().print(Markdown(printable(markdown), hyperlinks=False))


def out_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under their headings."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*(Text(one_line(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH).print(table)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err(self.format(record))


def start_logging(verbose: bool) -> None:
    """Show warnings on standard error. With `verbose`, show each step too, and the traceback of all that is caught."""
    handler = _ToStandardError()
    if verbose:
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    for name in OUR_LOGGERS:
        logger = logging.getLogger(name)
        logger.handlers = [handler]
        logger.propagate = False
        logger.setLevel(logging.DEBUG if verbose else logging.WARNING)


def run_command(program: str, command: Callable[[], int], *, tracebacks: bool = True) -> int:
    """Run a command and return its exit code. A wrong call, Ctrl-C or a full disk is one line.

    Without `tracebacks` a bug is one line too, and its traceback goes to the log.
    """
    _prepare_process()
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
        problem = storage_problem(error)
        if problem is None and tracebacks:
            raise
        log.info("the command failed", exc_info=True)
        problem = problem or f"crashed ({cause_of(error)}); --verbose shows where"
        err(f"{program}: {problem}")
        return 1


def _prepare_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a GBK console cannot show everything
    # Importing makes a great many objects that are never garbage, so collect rarely, and not at exit.
    gc.set_threshold(50_000, 10, 10)
    atexit.register(gc.freeze)
