"""The RAG lessons with --local. Their pages quote what this records."""

import subprocess
import sys
from pathlib import Path

from coursekit.bench import Figure
from coursekit.catalogue import find
from coursekit.running import normalise

_WITH_MODELS = ["03", "04", "05", "07", "08", "10"]  # the others' own experiments use none


def measure(data: Path | None) -> list[Figure]:
    figures = []
    for number in _WITH_MODELS:
        lesson = find(f"rag/{number}")
        command = [sys.executable, str(lesson.folder / "code.py"), "--local", "--full"]
        output = normalise(subprocess.check_output(command, encoding="utf-8"))
        held, failed = output.count("[observed]"), output.count("[NOT observed]")
        label = f"{lesson.id}: claims that hold with the neural models"
        figures.append(Figure(lesson.id, label, f"{held} of {held + failed}", output=output))
    return figures
