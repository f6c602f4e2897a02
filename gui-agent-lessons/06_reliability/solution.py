"""Keep a ticking clock from hiding a loop. One answer to exercise.py."""

import re

from gui_lessons.l02.observation import Observation

TIME_OF_DAY = re.compile(r"\b\d{1,2}:\d\d(:\d\d)?\b")
AGE = re.compile(r"\b\d+ (second|minute|hour)s? ago\b")


def steady_fingerprint(obs: Observation) -> str:
    """Return `obs.fingerprint` without what changes by itself, for `ReliabilityLayer(fingerprint=...)`.

    Two pages must give equal strings if they differ only in these, however many of them there are:
    - times of day, with or without seconds: "14:05", "9:05:59";
    - ages in seconds, minutes or hours: "3 seconds ago", "1 minute ago", "12 hours ago".
    Every other difference must still count: the address, a word, a page number, a price, "ready in 5 minutes".
    The first line of the fingerprint is the address: leave it as it is.
    """
    address, _, text = obs.fingerprint.partition("\n")
    without_times = TIME_OF_DAY.sub("TIME", text)
    return address + "\n" + AGE.sub("AGE", without_times)
