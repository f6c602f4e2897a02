"""Find the edits in a very long text, in time that grows only with its length."""

from evidencekit.core.text import clip
from research_assistant.domain.watch import Change, under

QUOTABLE = 400  # characters: a text up to this long is quoted whole
_AROUND = 120  # characters kept on each side of an edit
_ANCHOR = 40  # characters that are looked for in the other text, to split both there
_MOST_EXCERPTS = 200  # the last then holds all the rest
_LONGEST_WORD = 30
_HEADLINE = 100

Span = tuple[int, int]


def excerpts(was: str, now: str) -> list[tuple[str, str]]:
    """Return each stretch in which two texts differ, with some words around it."""
    if max(len(was), len(now)) <= QUOTABLE:
        return [(was, now)]
    found: list[tuple[str, str]] = []
    waiting = [((0, len(was)), (0, len(now)))]
    while waiting:
        old, new = _trimmed(was, now, *waiting.pop())
        if old[0] == old[1] and new[0] == new[1]:
            continue
        halves = _halves(was, now, old, new) if len(found) + len(waiting) < _MOST_EXCERPTS else []
        waiting += reversed(halves)
        if not halves:
            found.append((_widened(was, old), _widened(now, new)))
    return found


def _trimmed(was: str, now: str, old: Span, new: Span) -> tuple[Span, Span]:
    """Drop what two stretches begin and end with alike."""
    before, after = was[slice(*old)], now[slice(*new)]
    head = _shared_start(before, after)
    tail = _shared_start(before[head:][::-1], after[head:][::-1])
    return (old[0] + head, old[1] - tail), (new[0] + head, new[1] - tail)


def _shared_start(one: str, other: str) -> int:
    """Count the characters that two texts begin with alike."""
    differing = (at for at, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return next(differing, min(len(one), len(other)))


def _halves(was: str, now: str, old: Span, new: Span) -> list[tuple[Span, Span]]:
    """Split both stretches at words that they share, or return nothing if they are short or share none."""
    if min(old[1] - old[0], new[1] - new[0]) <= QUOTABLE:
        return []
    middle = (old[0] + old[1]) // 2
    for cut in range(middle, min(middle + QUOTABLE, old[1] - _ANCHOR), _ANCHOR):
        expected = new[0] + cut - old[0]
        anchor = was[cut : cut + _ANCHOR]
        later = now.find(anchor, expected, new[1])
        earlier = now.rfind(anchor, new[0], min(expected + _ANCHOR, new[1]))
        if places := [place for place in (later, earlier) if place >= 0]:
            there = min(places, key=lambda place: abs(place - expected))
            return [((old[0], cut), (new[0], there)), ((cut, old[1]), (there, new[1]))]
    return []


def _widened(text: str, span: Span) -> str:
    start = max(0, span[0] - _AROUND)
    end = span[1] + _AROUND
    word_start = text.find(" ", start, start + _LONGEST_WORD) if start else -1
    word_end = text.rfind(" ", end - _LONGEST_WORD, end) if end < len(text) else -1
    return text[max(start, word_start + 1) : end if word_end < 0 else word_end]


def headline(change: Change) -> str:
    """Return a change in one line: what it belongs to, and its text from just before the first word that differs."""
    text = change.now or change.was
    differs_at = _shared_start(change.was, change.now)
    if differs_at > _HEADLINE // 2 and len(text) > _HEADLINE:
        start = differs_at - _HEADLINE // 2
        text = "…" + text[max(start, text.find(" ", start, start + _LONGEST_WORD) + 1) :]
    return under(clip(change.context, _HEADLINE // 2), clip(text, _HEADLINE))
