"""Tell going round in circles from coming back to a tool. Check it with `python run.py check scratch/03`."""


def cycle_length(steps: list[str], times: int = 3) -> int:
    """Return the length of the shortest cycle that `steps` ends in, or 0 if it ends in none.

    Each step is a string that stands for one call with its result. A cycle is a block of one or more steps that
    occurs at least `times` times in a row, up to the very last step. `times` is 2 or more.
    With times=3, ["x", "a", "b", "a", "b", "a", "b"] ends in a cycle of length 2.
    Do not change the list that you are given.
    """
    raise NotImplementedError("write cycle_length(): for each length, compare the end of the list with a repeated tail")
