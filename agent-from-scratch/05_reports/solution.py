"""List only what the report cites, in reading order. One answer to exercise.py."""

import re


def renumber(body: str, urls: list[str]) -> tuple[str, list[str]]:
    """Number the citations in the order of their first use, and keep only the sources that are cited.

    A marker is a whole number in square brackets, and [1] in `body` means urls[0]. No URL is in `urls` twice.
    Return the new body and a new list, in which each marker still means the same page. All other text stays.
    A marker that has no source becomes [?]: left as it is, it might come to mean some other page.
    Do not change the list that you are given.
    """
    cited: list[str] = []

    def replace(marker: re.Match[str]) -> str:
        old = int(marker[1])
        if not 1 <= old <= len(urls):
            return "[?]"
        url = urls[old - 1]
        if url not in cited:
            cited.append(url)
        new = cited.index(url) + 1
        return f"[{new}]"

    renumbered = re.sub(r"\[(\d+)\]", replace, body)
    return renumbered, cited
