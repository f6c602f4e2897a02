"""The seam for checking claims."""

from dataclasses import dataclass
from typing import Literal, Protocol

from evidencekit.core.evidence import Evidence

Verdict = Literal["supported", "contradicted", "unsupported", "unchecked"]

NOT_SAID = "unrelated: the cited text does not say this"
OPPOSITE = "reversed: the cited text says the opposite"


@dataclass(frozen=True)
class Case:
    """A claim, and all that may bear it out."""

    claim: str
    sources: list[Evidence]
    known: str = ""  # what code has established beside the sources, such as a calculation's result
    is_reasoning: bool = False  # it is offered as the writer's own, so only a contradiction would matter
    cell: str = ""  # if it is a table's cell: the words after the names of its row and column


@dataclass(frozen=True)
class Judgement:
    """A verdict, and what decided it."""

    verdict: Verdict
    reason: str = ""  # why it is not supported, as "kind: what"
    quote: str = ""  # the words that decided; for an unsupported claim, the nearest
    source: Evidence | None = None  # where they stand
    doubtful: bool = False  # the model came near to another verdict


class Verifier(Protocol):
    """Judges claims against their evidence.

    (judgement,) = await verifier.verify([Case("Sales fell.", [evidence])])
    judgement.verdict  # "contradicted", if the evidence says that they rose
    """

    async def verify(self, cases: list[Case]) -> list[Judgement]:
        """Return one judgement for each case, in order. What nothing could judge is `unchecked`."""
