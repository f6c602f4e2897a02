"""Ten copies of one press release are one source."""

from dataclasses import replace

from evidencekit.core.evidence import Evidence

_RUN = 12  # characters in a row
_SHARED = 0.7  # of each document's runs: a site that copies a text adds a byline and a footer of its own
_TOP_BLOCKS = 2  # a title, and what follows it
_LONGEST_BYLINE = 60  # characters
_LONGEST_COMPARED = 50_000  # characters


class Originals:
    """Credits a quote to the first document of a run that holds it, among documents that are copies of each other."""

    def __init__(self) -> None:
        self._seen: dict[str, Evidence] = {}  # a quote from each document, by its address

    def credit(self, item: Evidence) -> Evidence:
        """Return a quote as it is, or as a quote of the document that its own repeats."""
        if item.url in self._seen or not item.snapshot:
            return item
        for first in self._seen.values():
            for quote in (item, _without_the_copiers_lines(item)):
                if _also_holds(first, quote) and _are_copies(first.snapshot, item.snapshot):
                    return _as_from(first, quote)
        self._seen[item.url] = item
        return item


def _without_the_copiers_lines(item: Evidence) -> Evidence:
    """Take a byline or a footer off a quote: a short block at the very top or bottom of its document."""
    top = item.snapshot[:_LONGEST_COMPARED].split("\n\n", _TOP_BLOCKS)[:_TOP_BLOCKS]
    edges = [block for block in (*top, item.snapshot.rpartition("\n\n")[2]) if len(block) <= _LONGEST_BYLINE]
    blocks = item.quote.split("\n\n")
    body = "\n\n".join(block for block in blocks if block not in edges)
    is_most_of_it = 2 * len(body) > len(item.quote)
    return replace(item, quote=body) if is_most_of_it and item.answer in body and not item.reading else item


def _also_holds(other: Evidence, item: Evidence) -> bool:
    """The nearest heading counts too: two products' pages can differ in little else."""
    return all(text in other.snapshot for text in [item.quote, *item.section[-1:]])


def _are_copies(one: str, other: str) -> bool:
    first, second = _runs_in(one), _runs_in(other)
    return len(first & second) >= _SHARED * max(len(first), len(second))


def _runs_in(text: str) -> set[str]:
    opening = text[:_LONGEST_COMPARED]
    return {opening[start : start + _RUN] for start in range(len(opening))}


def _as_from(first: Evidence, item: Evidence) -> Evidence:
    placed = replace(item, page=None, box=None, location="", anchor="", occurrence=0)
    read = replace(placed, via=first.via, accessed_at=first.accessed_at, sha256=first.sha256, snapshot=first.snapshot)
    return replace(read, url=first.url, title=first.title, details=first.details, section=item.section[-1:])
