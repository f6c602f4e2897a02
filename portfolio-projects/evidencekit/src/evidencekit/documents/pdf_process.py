"""A PDF's text layer, read in a process of its own.

A few kilobytes of PDF can make PDFium take all memory, spin, or crash, and none of that can be caught from within.
"""

import atexit
import faulthandler
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from subprocess import DEVNULL, PIPE
from typing import Any

from evidencekit.core.outcomes import UnreadableError
from evidencekit.documents.limits import corrupt
from evidencekit.documents.model import Block
from evidencekit.documents.pdf_text import TextLayer, read_layer

MAX_MEMORY = 2**30
PAGE_SECONDS = 20
FILE_SECONDS = 600
_TOO_SLOW = 1  # the exit code of faulthandler's watchdog
_OUT_OF_MEMORY = 2


class _Reader:
    """The child process. It serves one file after another, and is replaced when one kills it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, data: bytes) -> Any:
        with self._lock:
            try:
                return self._exchange(data)
            except BaseException:
                self.stop()
                raise

    def _started(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            self.stop()
            command = [sys.executable, "-P", "-m", __name__]
            # In its own session: a Ctrl-C that killed it would be recorded as the file's fault.
            self._process = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, start_new_session=True)
            if not self._process.stdout or not self._process.stdout.readline():
                raise UnreadableError("unreadable", f"the PDF reader (python -m {__name__}) would not start")
        return self._process

    def _exchange(self, data: bytes) -> Any:
        process = self._started()
        assert process.stdin and process.stdout
        with suppress(OSError):  # it has died, and its exit code says why
            process.stdin.write(f"{len(data)} {PAGE_SECONDS}\n".encode())
            process.stdin.write(data)
            process.stdin.flush()
        answer = process.stdout.readline()
        if answer.endswith(b"\n"):
            return json.loads(answer)
        if process.wait() == _TOO_SLOW:
            raise UnreadableError("timeout", f"it took over {PAGE_SECONDS} s for a page, or {FILE_SECONDS} s in all")
        raise UnreadableError("too_large", f"it needs over {MAX_MEMORY >> 20} MB of memory, or crashes the PDF reader")

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


_reader = _Reader()
atexit.register(_reader.stop)


def text_layer(data: bytes) -> TextLayer:
    """Have the child process read a PDF."""
    found = _reader.ask(data)
    if "reason" in found:
        raise UnreadableError(found["reason"], found["detail"])
    pages = [[_block(fields) for fields in page] for page in found["pages"]]
    return TextLayer(found["title"], pages, found["scans"], found["turns"], found["pictures"], found["struck"])


def _block(fields: dict[str, Any]) -> Block:
    tuples: dict[str, Any] = {name: tuple(value) for name, value in fields.items() if isinstance(value, list)}
    return Block(**fields | tuples)


def _answer(data: bytes, seconds: float) -> dict[str, Any]:
    deadline = time.monotonic() + FILE_SECONDS

    def allow_time() -> None:
        faulthandler.dump_traceback_later(max(0.001, min(seconds, deadline - time.monotonic())), exit=True)

    try:
        return asdict(read_layer(data, allow_time))
    except UnreadableError as error:
        return asdict(error.failure)
    except MemoryError:
        os._exit(_OUT_OF_MEMORY)
    except Exception as error:  # a boundary, as in `read_bytes`
        return asdict(corrupt(error))
    finally:
        faulthandler.cancel_dump_traceback_later()


def _serve() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):  # a lower limit is in force already
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    print("ready", flush=True)
    while header := sys.stdin.buffer.readline().split():
        size, seconds = header
        answer = _answer(sys.stdin.buffer.read(int(size)), float(seconds))
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
