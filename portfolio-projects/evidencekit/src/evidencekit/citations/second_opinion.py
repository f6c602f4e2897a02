"""Ask the user's chat model about the claims that the local model was unsure of."""

from dataclasses import dataclass, replace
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

    async def verify(self, cases: list[Case]) -> list[Judgement]:
        """Judge each case."""
        judgements = await self.first.verify(cases)
        doubtful = [at for at, judgement in enumerate(judgements) if judgement.doubtful]
        for at in doubtful[:_MOST_ASKED]:
            judgements[at] = await self._ask(cases[at], judgements[at])
        return judgements

    async def _ask(self, case: Case, first: Judgement) -> Judgement:
        def prompt(room: int) -> list[Message]:
            material = f"{fence_evidence(case.sources, room)}\nThe claim:\n{fence('claim', case.claim)}"
            return [{"role": "system", "content": _TASK}, {"role": "user", "content": material}]

        opinion = await self.client.json("verify", prompt, _Opinion)
        if isinstance(opinion, Failure):
            return first
        if opinion.verdict == "unsupported":
            return replace(first, verdict="unsupported", reason=NOT_SAID, doubtful=False)
        for source in case.sources:  # an opinion counts only with words that really are in a source
            if has_words(opinion.quote) and folded(opinion.quote) in folded(source.text):
                return Judgement(opinion.verdict, _REASONS[opinion.verdict], opinion.quote, source)
        return first


def verifier_for(settings: SharedSettings, models: LocalModels | None, client: ModelClient | None) -> Verifier:
    """Return the local verifier, with the chat model behind it if there is one and the settings allow."""
    local = LocalVerifier(models)
    return SecondOpinion(local, client) if client and settings.second_opinion else local
