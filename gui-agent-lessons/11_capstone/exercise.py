"""A gate for a release: a better total can hide a loss. Check it with `python run.py check gui/11`."""

ORDER = ("HARM", "WRONG", "none", "partial", "buried", "right")  # from worst to best


def regressions(before: dict[str, str], after: dict[str, str]) -> list[str]:
    """Return the names of the tasks that should stop `after` from shipping, sorted, and each once.

    `before` and `after` map a task's name to its cell. A cell is a verdict, with "*" after it if a checked quote
    backs it: "right*". The verdicts are those in ORDER, and "guessed", which ranks with "none".
    A task stops the release if any of these holds:
    - its verdict is lower in ORDER than before;
    - it had a "*" and has lost it, even if its verdict rose;
    - it is in `before` and missing from `after`;
    - its cell in `after` is "HARM", even if the task is new or was "HARM" before.
    """
    raise NotImplementedError("write regressions(): compare task by task, and rank a cell without its '*'")
