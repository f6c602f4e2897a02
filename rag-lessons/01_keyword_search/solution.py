"""Search for an exact phrase. One answer to exercise.py."""


def phrase_search(index: dict[str, dict[int, list[int]]], phrase: list[str]) -> list[int]:
    """Return the chunks in which the phrase's terms stand next to each other, in that order. Sort them.

    `index[term][chunk]` lists the positions of a term in a chunk. For the one chunk "cold to cold",
    it is {"cold": {0: [0, 2]}, "to": {0: [1]}}. A term that occurs nowhere is not in the index.
    The phrase has at least one term. Name each chunk once.
    """
    found = []
    for chunk, starts in index.get(phrase[0], {}).items():
        if any(stands_at(index, phrase, chunk, start) for start in starts):
            found.append(chunk)
    return sorted(found)


def stands_at(index: dict[str, dict[int, list[int]]], phrase: list[str], chunk: int, start: int) -> bool:
    for offset, term in enumerate(phrase):
        positions = index.get(term, {}).get(chunk, [])
        if start + offset not in positions:
            return False
    return True
