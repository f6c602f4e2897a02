"""Find the answer far down a long page. Check it with `python run.py check scratch/04`."""


def relevant_lines(text: str, question: str, budget: int) -> str:
    """Return the lines of a long page that best match the question, in at most `budget` characters.

    A word is a run of letters and digits, and upper and lower case are the same.
    Score each line by how many different words of the question it holds as whole words.
    Take lines from the best down, the earlier of two equals first. Skip any that no longer fits, and all that score 0.
    Return them unchanged, in the order of the page, joined by newlines, which count towards the budget.
    If no line is taken, return "".
    """
    raise NotImplementedError("write relevant_lines(): rank the line numbers by score, then put them back in order")
