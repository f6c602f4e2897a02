"""Do the reader's job: compare two reports. One answer to exercise.py."""


def compare(yesterday: str, today: str) -> tuple[list[str], list[str]]:
    """Return (the lines that appeared, the lines that vanished), each in the order of its own report.

    Strip the spaces around each line, ignore blank lines, and compare whole lines exactly, case included.
    A line that only moved is in neither list. No report holds the same line twice.
    """
    old = lines_of(yesterday)
    new = lines_of(today)
    appeared = [line for line in new if line not in old]
    vanished = [line for line in old if line not in new]
    return appeared, vanished


def lines_of(report: str) -> list[str]:
    stripped = [line.strip() for line in report.splitlines()]
    return [line for line in stripped if line]
