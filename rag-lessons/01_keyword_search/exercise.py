"""Search for an exact phrase. Check it with `python run.py check rag/01`."""


def phrase_search(index: dict[str, dict[int, list[int]]], phrase: list[str]) -> list[int]:
    """Return the chunks in which the phrase's terms stand next to each other, in that order. Sort them.

    `index[term][chunk]` lists the positions of a term in a chunk. For the one chunk "cold to cold",
    it is {"cold": {0: [0, 2]}, "to": {0: [1]}}. A term that occurs nowhere is not in the index.
    The phrase has at least one term. Name each chunk once.
    """
    raise NotImplementedError("write phrase_search(): start from the positions of the phrase's first term")
