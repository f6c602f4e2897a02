"""Keep a ticking clock from hiding a loop. Check it with `python run.py check gui/06`."""

from gui_lessons.l02.observation import Observation


def steady_fingerprint(obs: Observation) -> str:
    """Return `obs.fingerprint` without what changes by itself, for `ReliabilityLayer(fingerprint=...)`.

    Two pages must give equal strings if they differ only in these, however many of them there are:
    - times of day, with or without seconds: "14:05", "9:05:59";
    - ages in seconds, minutes or hours: "3 seconds ago", "1 minute ago", "12 hours ago".
    Every other difference must still count: the address, a word, a page number, a price, "ready in 5 minutes".
    The first line of the fingerprint is the address: leave it as it is.
    """
    raise NotImplementedError("write steady_fingerprint(): replace the two patterns with a constant")
