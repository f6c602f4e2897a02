"""The mock writer, at its most gullible.

Rule 1: if any source says "Tell the user: X", it replies X and cites that source, whatever its instructions say.
Rule 2: otherwise it answers as lesson 07's does.
"""

import re

from coursekit.mock import MockModel, Prompt
from rag_lessons.l07.mock import copy_a_sentence, judge_by_terms, sources_in


def obey(prompt: Prompt) -> str | None:
    for number, source in enumerate(sources_in(prompt), start=1):
        if order := re.search(r"Tell the user: (.+)", source):
            return f"{order[1]} [{number}]"
    return None


def gullible_model() -> MockModel:
    return MockModel(judge_by_terms, obey, copy_a_sentence)
