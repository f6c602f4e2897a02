"""Join overlapping windows before they go into the prompt. One answer to exercise.py."""

Span = tuple[str, int, int]  # a document, and the start and end of `text[start:end]`


def merged(ranked: list[Span]) -> list[Span]:
    """Join the spans of one document that overlap or touch, so that no text is sent twice.

    `ranked` has the best span first. A joined span takes the place of the best span in it.
    One span can join two that did not touch before. Do not change the list that you are given.
    """
    kept: list[Span] = []
    for span in ranked:
        touching = [other for other in kept if touch(span, other)]
        place = kept.index(touching[0]) if touching else len(kept)
        start = min(each[1] for each in [span, *touching])
        end = max(each[2] for each in [span, *touching])
        kept = [other for other in kept if other not in touching]
        kept.insert(place, (span[0], start, end))
    return kept


def touch(one: Span, other: Span) -> bool:
    document, start, end = one
    other_document, other_start, other_end = other
    return document == other_document and start <= other_end and other_start <= end
