"""List only what the report cites, in reading order. Check it with `python run.py check scratch/05`."""


def renumber(body: str, urls: list[str]) -> tuple[str, list[str]]:
    """Number the citations in the order of their first use, and keep only the sources that are cited.

    A marker is a whole number in square brackets, and [1] in `body` means urls[0]. No URL is in `urls` twice.
    Return the new body and a new list, in which each marker still means the same page. All other text stays.
    A marker that has no source becomes [?]: left as it is, it might come to mean some other page.
    Do not change the list that you are given.
    """
    raise NotImplementedError("write renumber(): re.sub takes a function, and so can do it all in one pass")
