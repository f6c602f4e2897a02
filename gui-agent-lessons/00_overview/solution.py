"""Find where an answer was lost, before choosing what to build. One answer to exercise.py."""

import re

STARTS_WHOLE = r"(?<!\w)(?<!\d\.)"  # not after a letter or a digit, nor after the "1." of "1.3.2"
ENDS_WHOLE = r"(?!\w)(?!\.\d)"  # not before a letter or a digit, nor before the ".1" of "3.2.1"


def blame(facts: list[str], snippet: str, html: str, answer: str) -> str:
    """Name the cheapest remedy for one question, whose answer needs all of `facts`. The first that applies:

    "nothing": the answer holds every fact.
    "prompt":  it does not, though the snippet did.
    "fetch":   the snippet was not enough, but each fact is in the snippet or in `html`, the page's text.
    "browser": some fact is in neither.

    Case does not matter. A fact is found only as a whole word or a whole number: "MIT" is not in "submit",
    and "3.2" is not in "3.2.1", "1.3.2" or "13.2", but it is in the sentence "It is 3.2."
    """
    if holds_all(answer, facts):
        return "nothing"
    if holds_all(snippet, facts):
        return "prompt"
    if holds_all(f"{snippet}\n{html}", facts):
        return "fetch"
    return "browser"


def holds_all(text: str, facts: list[str]) -> bool:
    return all(holds(text, fact) for fact in facts)


def holds(text: str, fact: str) -> bool:
    pattern = STARTS_WHOLE + re.escape(fact) + ENDS_WHOLE
    return re.search(pattern, text, re.IGNORECASE) is not None
