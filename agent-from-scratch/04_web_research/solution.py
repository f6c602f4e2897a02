"""Find the answer far down a long page. One answer to exercise.py."""

import re


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))  # \w, less the underscore


def relevant_lines(text: str, question: str, budget: int) -> str:
    """Return the lines of a long page that best match the question, in at most `budget` characters.

    A word is a run of letters and digits, and upper and lower case are the same.
    Score each line by how many different words of the question it holds as whole words.
    Take lines from the best down, the earlier of two equals first. Skip any that no longer fits, and all that score 0.
    Return them unchanged, in the order of the page, joined by newlines, which count towards the budget.
    If no line is taken, return "".
    """
    lines = text.split("\n")
    wanted = words(question)
    scores = [len(words(line) & wanted) for line in lines]
    matching = [at for at, score in enumerate(scores) if score > 0]
    best_first = sorted(matching, key=lambda at: -scores[at])  # a stable sort: equals keep their order
    chosen = []
    room = budget + 1  # the last line needs no newline
    for at in best_first:
        cost = len(lines[at]) + 1
        if cost <= room:
            chosen.append(at)
            room -= cost
    return "\n".join(lines[at] for at in sorted(chosen))
