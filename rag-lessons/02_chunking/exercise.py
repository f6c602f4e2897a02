"""Join overlapping windows before they go into the prompt. Check it with `python run.py check rag/02`."""

Span = tuple[str, int, int]  # a document, and the start and end of `text[start:end]`


def merged(ranked: list[Span]) -> list[Span]:
    """Join the spans of one document that overlap or touch, so that no text is sent twice.

    `ranked` has the best span first. A joined span takes the place of the best span in it.
    One span can join two that did not touch before. Do not change the list that you are given.
    """
    raise NotImplementedError("write merged(): start by deciding whether two spans touch")
