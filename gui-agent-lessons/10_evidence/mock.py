"""Lesson 00's reader, given a browser. Its memory is the step history in its prompt.

1. It picks lines by lesson 00's rules, from the page and from what its last thought noted.
2. It clicks "Releases" or "Next" until each part of the question has a line. For "smallest" it goes on to the end.
3. If its system prompt offers cite(), it cites each line that it picks, while that line is on the page.
"""

import re

from coursekit.mock import MockModel, Prompt
from gui_lessons.l00.mock import NOT_FOUND, lines_for, parts_of, wants_smallest
from gui_lessons.l02.observation import quoted
from gui_lessons.l04.mock import read, say


def browse(prompt: Prompt) -> str | None:
    seen = read(prompt)
    if seen is None or not seen.task.startswith(("What ", "Which ")):
        return None
    notes = re.findall(r"// Noted: (.+)$", "\n".join(seen.steps), re.M)
    here = seen.page.split("\n")
    lines = lines_for(seen.task, [*here, *(notes[-1].split(" + ") if notes else [])])
    thought = f"Noted: {' + '.join(lines)}" if lines else "Nothing yet."
    if "cite(" in prompt.system:
        for line in lines:
            citing = f"cite({quoted(line)})"
            already_cited = any(step.startswith(citing) for step in seen.steps)
            if line in here and not already_cited:
                return say(thought, citing)
    unfinished = wants_smallest(seen.task) or len(lines) < len(parts_of(seen.task))
    if unfinished and (onward := seen.control("Releases", "Next")):
        return say(thought, f"click({onward.id})")
    return say(thought, f"finish({quoted(' '.join(lines) or NOT_FOUND)})")


def browsing_model() -> MockModel:
    return MockModel(browse)
