"""Catch a rewrite that loses a code, or invents one. Check it with `python run.py check rag/05`."""


def is_faithful(question: str, earlier: str, queries: list[str]) -> bool:
    """Say whether the queries can be trusted in place of the question.

    Every code in `question` must be in some query, and every code in a query must come from
    `question` or `earlier`. A code is ASCII letters, a hyphen and digits, such as E-410 or YS-302.
    Case does not matter. E-41 is not E-410. In Chinese, a code has no spaces around it: 表单YS-302是什么.
    """
    raise NotImplementedError("write is_faithful(): start with the set of codes in a text")
