"""Do the reader's job: compare two reports. Check it with `python run.py check ambient/00`."""


def compare(yesterday: str, today: str) -> tuple[list[str], list[str]]:
    """Return (the lines that appeared, the lines that vanished), each in the order of its own report.

    Strip the spaces around each line, ignore blank lines, and compare whole lines exactly, case included.
    A line that only moved is in neither list. No report holds the same line twice.
    """
    raise NotImplementedError("write compare(): first turn each report into a list of stripped lines")
