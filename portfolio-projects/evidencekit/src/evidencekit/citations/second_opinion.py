"""Ask the user's chat model about the claims that the local model was unsure of."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import BaseModel

from evidencekit.citations.exact import folded
from evidencekit.citations.verdicts import NOT_SAID, OPPOSITE, Case, Judgement, Verifier
from evidencekit.citations.verifier import LocalVerifier
from evidencekit.core.outcomes import Failure
from evidencekit.core.settings import SharedSettings
from evidencekit.core.text import has_words
from evidencekit.models.chat import Message
from evidencekit.models.client import ModelClient
from evidencekit.models.fence import DATA_RULE, fence, fence_evidence
from evidencekit.models.local.models import LocalModels

_MOST_ASKED = 20  # claims in one go, so that a long report has a bounded cost
_MOST_CELLS = 60
_AT_ONCE = 10
_TASK = (
    'You check a claim against its sources. "supported" if they state all of it; "contradicted" if they rule it out; '
    'otherwise "unsupported". Copy the deciding words exactly. '
    f'Reply with JSON: {{"verdict": "supported", "quote": "..."}} {DATA_RULE}'
)
_REASONS = {"supported": "", "contradicted": OPPOSITE}


class _Opinion(BaseModel):
    verdict: Literal["supported", "contradicted", "unsupported"]
    quote: str = ""


@dataclass
class SecondOpinion:
    """A verifier that lets a chat model settle another's doubts. If the model fails, the first verdict stands."""

    first: Verifier
    client: ModelClient
    _known: dict[tuple[str, ...], _Opinion] = field(default_factory=dict, init=False)  # a revision repeats most claims

    async def verify(self, cases: list[Case]) -> list[Judgement]:
        """Judge each case."""
        judgements = await self.first.verify(cases)
        doubtful = [at for at, judgement in enumerate(judgements) if _matters(cases[at], judgement)]
        cells = [at for at in doubtful if cases[at].cell][:_MOST_CELLS]
        asked = cells + [at for at in doubtful if not cases[at].cell][:_MOST_ASKED]
        for start in range(0, len(asked), _AT_ONCE):
            batch = asked[start : start + _AT_ONCE]
            opinions = await asyncio.gather(*(self._ask(cases[at], judgements[at]) for at in batch))
            for at, opinion in zip(batch, opinions, strict=True):
                judgements[at] = opinion
        return judgements

    async def _ask(self, case: Case, first: Judgement) -> Judgement:
        name = "The claim, a table's cell after the names of its row and column" if case.cell else "The claim"

        def prompt(room: int) -> list[Message]:
            material = f"{fence_evidence(case.sources, room)}\n{name}:\n{fence('claim', case.claim)}"
            return [{"role": "system", "content": _TASK}, {"role": "user", "content": material}]

        key = (case.claim, *(source.grounds for source in case.sources))
        opinion = self._known.get(key) or await self.client.json("verify", prompt, _Opinion)
        if isinstance(opinion, Failure):
            return first
        self._known[key] = opinion
        if opinion.verdict == "unsupported":
            return replace(first, verdict="unsupported", reason=NOT_SAID, doubtful=False)
        for source in case.sources:  # an opinion counts only with words that really are in a source
            if has_words(opinion.quote) and folded(opinion.quote) in folded(source.text):
                return Judgement(opinion.verdict, _REASONS[opinion.verdict], opinion.quote, source)
        return first


def _matters(case: Case, first: Judgement) -> bool:
    return first.doubtful and (not case.is_reasoning or first.verdict == "contradicted")


def verifier_for(settings: SharedSettings, models: LocalModels | None, client: ModelClient | None) -> Verifier:
    """Return the local verifier, with the chat model behind it if there is one and the settings allow."""
    local = LocalVerifier(models)
    return SecondOpinion(local, client) if client and settings.second_opinion else local
