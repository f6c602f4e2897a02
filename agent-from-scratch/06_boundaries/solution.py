"""Stop a page from sending data out through a URL. One answer to exercise.py."""

import re


def may_fetch(url: str, request: str, results: list[str]) -> bool:
    """Say whether `url` is exactly one that the user wrote in `request`, or that a search gave in `results`.

    A page can tell a model to fetch https://its.site/?notes=YOUR_NOTES, and the request itself is the leak.
    In `request`, a URL starts at http:// or https:// and ends at white space. Any of . , ; ! ? ) at its end
    belong to the sentence. Those in `results`, and `url` itself, are whole URLs, with no punctuation to remove.
    A #fragment is never sent, so ignore it everywhere. All else must match exactly, upper and lower case too.
    """
    links = re.findall(r"https?://\S+", request)
    written = [link.rstrip(".,;!?)") for link in links]
    allowed = {without_fragment(known) for known in written + results}
    return without_fragment(url) in allowed


def without_fragment(url: str) -> str:
    return url.partition("#")[0]
