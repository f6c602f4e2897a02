"""Read citations as real models write them. Check it with `python run.py check rag/07`."""


def cited(sentence: str, sources: int) -> list[int] | None:
    """Return the numbers of the sources that a sentence cites: sorted, and each once.

    Models write [2], [1][3], [1, 3] and [2-4], and mix them: [1, 3-5]. A range includes both ends.
    Brackets that hold anything else, such as [sic] or [Table 2], are not citations.
    There are `sources` sources, numbered from 1. If any cited number is not one of them,
    or a range runs backwards, return None. If nothing is cited, return [].
    """
    raise NotImplementedError("write cited(): start with single numbers in brackets")
