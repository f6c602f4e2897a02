"""A long sentence as the statements that it makes."""

from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern

_CLAUSE_BREAK = pattern("terms.clause_break")
_FEWEST_IN_FIRST = 4  # words, for a clause to be judged by itself
_FEWEST_IN_NEXT = 3
_MOST = 8


def statements_of(sentence: str) -> list[str]:
    """Cut a sentence between its clauses. A clause too short to say anything stays with its neighbour."""
    statements: list[str] = []
    for clause in _CLAUSE_BREAK.split(sentence):
        if statements and not _stand_apart(statements, clause):
            statements[-1] += f" {clause}"
        else:
            statements.append(clause)
    return [statement.strip() for statement in statements]


def _stand_apart(earlier: list[str], clause: str) -> bool:
    are_long_enough = len(words(earlier[-1])) >= _FEWEST_IN_FIRST and len(words(clause)) >= _FEWEST_IN_NEXT
    return are_long_enough and len(earlier) < _MOST
