"""Read a follow-up question in the light of the one before."""

import re

from evidencekit.answering.questions import ASKS, REFERS, SubQuestion, names_in
from evidencekit.language.dates import YEAR
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern

_FEW_WORDS = 3
_ELLIPTICAL = pattern("questions.elliptical")
_SLOTS = [  # what a follow-up can swap for another of its kind
    pattern("questions.named_month"),
    pattern("questions.chinese_month"),
    pattern("questions.quarter"),
    YEAR,
    re.compile(r"\d+(?:\.\d+)+"),
]


def follow_up(part: SubQuestion, earlier: str) -> SubQuestion:
    """Return the part as it was meant. "And in March?" becomes the earlier question with another month."""
    if not earlier:
        return part
    short = len(words(part.text)) <= _FEW_WORDS
    elliptical = _ELLIPTICAL.search(part.text) or (short and not ASKS.search(part.text.rstrip("?？")))
    if elliptical:
        swapped = (short and _swap_slot(part.text, earlier)) or _swap_name(part.text, earlier)
        if swapped:
            return SubQuestion(swapped)
    elif words(part.text) and not REFERS.search(part.text):
        shares_subject = short and not names_in(part.text)
        subject = " ".join(names_in(earlier)) if shares_subject else ""
        return SubQuestion(part.text, part.context or subject)
    return SubQuestion(part.text, f"{earlier} {part.context}".strip())


def _swap_slot(later: str, earlier: str) -> str | None:
    for slot in _SLOTS:
        new = slot.search(later)
        if new and slot.search(earlier):
            return slot.sub(new.group(), earlier, count=1)
    return None


def _swap_name(later: str, earlier: str) -> str | None:
    old_names = [name for name in names_in(earlier) if not any(slot.fullmatch(name) for slot in _SLOTS)]
    new_names = names_in(f"And {later}")  # a name may open the follow-up
    if old_names and len(new_names) == 1 and words(later) == words(new_names[0]):
        return earlier.replace(old_names[-1], new_names[0])
    return None
