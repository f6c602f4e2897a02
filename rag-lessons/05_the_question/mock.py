"""The mock rewriter. It pastes and cuts, where a real model would understand and rephrase.

Rule 1: a new question that opens with "And" or "那", or has a pronoun, depends on the earlier one. Both become one query.
Rule 2: otherwise it is cut after each question mark, and at ", and" or "另外".
"""

import json
import re

from coursekit.mock import MockModel, Prompt

_DEPENDS = re.compile(r"^(and|what about|how about)\b|\b(it|its|that|they|them|those)\b|^那|它|这个|呢？$", re.I)
_JOINT = re.compile(r"(?<=[?？])\s*(?:Also,|另外，?)?|, and |，另外，?")


def rewrite(prompt: Prompt) -> str | None:
    if not prompt.last.startswith('{"earlier"'):
        return None
    asked = json.loads(prompt.last)
    if asked["earlier"] and _DEPENDS.search(asked["new"]):
        queries = [f"{asked['earlier']} {asked['new']}"]
    else:
        queries = [part.strip() for part in _JOINT.split(asked["new"]) if part.strip()]
    return json.dumps(queries, ensure_ascii=False)


def rewriting_model() -> MockModel:
    return MockModel(rewrite)
