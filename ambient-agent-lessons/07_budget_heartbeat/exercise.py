"""Cap the backoff by the delay that the user accepts. Check it with `python run.py check ambient/07`."""

from datetime import timedelta


def patient_stride(outcomes: list[str], every: timedelta, patience: timedelta) -> int:
    """Return the stride: how many slots, each `every` long, after the last shift the next one is due.

    `outcomes` are those of the shifts so far, oldest first. The stride starts at 1 and doubles for each
    "no_change" at the end of the list; any other outcome puts it back to 1.
    If `stride * every` would be longer than `patience`, return instead the largest whole number of slots that
    fits in `patience`, which need not be a power of two. Never return less than 1.
    """
    raise NotImplementedError("write patient_stride(): first count the quiet shifts at the end")
