"""How long each course's slowest lesson takes."""

import subprocess
import sys
import time
from pathlib import Path

from coursekit.bench import Figure
from coursekit.catalogue import Lesson, courses

_LIMIT = 15  # seconds


def _seconds(lesson: Lesson) -> float:
    started = time.monotonic()
    subprocess.run([sys.executable, str(lesson.folder / "code.py")], check=True, capture_output=True)
    return time.monotonic() - started


def measure(data: Path | None) -> list[Figure]:
    figures = []
    for course in courses():
        seconds, slowest = max((_seconds(lesson), lesson.id) for lesson in course.lessons)
        label = f"The slowest of {len(course.lessons)} in `{course.name}`"
        figures.append(Figure(course.key, label, f"{seconds:.1f} s ({slowest})", f"under {_LIMIT} s", seconds < _LIMIT))
    return figures
