"""Find where an answer was lost, before choosing what to build. Check it with `python run.py check gui/00`."""


def blame(facts: list[str], snippet: str, html: str, answer: str) -> str:
    """Name the cheapest remedy for one question, whose answer needs all of `facts`. The first that applies:

    "nothing": the answer holds every fact.
    "prompt":  it does not, though the snippet did.
    "fetch":   the snippet was not enough, but each fact is in the snippet or in `html`, the page's text.
    "browser": some fact is in neither.

    Case does not matter. A fact is found only as a whole word or a whole number: "MIT" is not in "submit",
    and "3.2" is not in "3.2.1", "1.3.2" or "13.2", but it is in the sentence "It is 3.2."
    """
    raise NotImplementedError("write blame(): start with a helper that says whether one text holds one fact")
