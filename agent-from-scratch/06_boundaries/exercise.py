"""Stop a page from sending data out through a URL. Check it with `python run.py check scratch/06`."""


def may_fetch(url: str, request: str, results: list[str]) -> bool:
    """Say whether `url` is exactly one that the user wrote in `request`, or that a search gave in `results`.

    A page can tell a model to fetch https://its.site/?notes=YOUR_NOTES, and the request itself is the leak.
    In `request`, a URL starts at http:// or https:// and ends at white space. Any of . , ; ! ? ) at its end
    belong to the sentence. Those in `results`, and `url` itself, are whole URLs, with no punctuation to remove.
    A #fragment is never sent, so ignore it everywhere. All else must match exactly, upper and lower case too.
    """
    raise NotImplementedError("write may_fetch(): build the set of known URLs first, then compare whole URLs")
