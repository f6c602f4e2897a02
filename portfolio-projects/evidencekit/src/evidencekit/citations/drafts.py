"""Put every sentence that a model wrote through the verifier."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from evidencekit.citations.amounts import mismatches
from evidencekit.citations.check import (
    OWN_CODE,
    REASONING,
    UNCITED,
    Claim,
    link_problems,
    marker_problems,
    overlap,
    quotation_problems,
)
from evidencekit.citations.exact import grounds_of
from evidencekit.citations.prose import Section, read_prose
from evidencekit.citations.verdicts import Case, Judgement, Verifier
from evidencekit.core.evidence import Evidence
from evidencekit.core.text import squeeze
from evidencekit.language.markup import URL

# The addresses that RFC 2606 keeps for examples.
_PLACEHOLDER = re.compile(
    r"(?<![\w.-])(?:\w+://)?(?:(?:[\w-]+\.)*example\.(?:com|org|net)|localhost)(?::\d+)?(?![\w.@:-])"
)
_RESTATES = 0.7  # of a sentence's words: with fewer in the evidence, it is reasoning and no report of what that says


@dataclass(frozen=True)
class DraftCheck:
    """Checks sentences against one run's evidence."""

    verifier: Verifier
    evidence: Mapping[int, Evidence]
    question: str = ""
    computed: Mapping[str, list[int]] = field(default_factory=dict)  # each calculation, and the evidence of its inputs

    async def sections(self, markdown: str) -> list[Section]:
        """Read a draft, and check its claims. What only leads into a list is left out."""
        sections = await self.sections_with_labels(markdown)
        return [Section(each.heading, [claim for claim in each.claims if not claim.is_label]) for each in sections]

    async def sections_with_labels(self, markdown: str) -> list[Section]:
        """Read a draft, and check all of it."""
        sections = read_prose(markdown, self.evidence)
        checked = iter(await self.claims([claim for section in sections for claim in section.claims]))
        return [Section(section.heading, [next(checked) for _ in section.claims]) for section in sections]

    async def claims(self, written: list[Claim]) -> list[Claim]:
        """Return the sentences, each with its problems."""
        sentences = [claim for claim in written if not claim.is_code]
        cases = [self._case(claim) for claim in sentences]
        judgements = await self.verifier.verify(cases)
        checked = (self._checked(*each) for each in zip(sentences, cases, judgements, strict=True))
        return [self._checked_code(claim) if claim.is_code else next(checked) for claim in written]

    def _checked_code(self, claim: Claim) -> Claim:
        """Code is either copied from a source or the writer's own. No model can tell whether it works."""
        for number, item in self.evidence.items():
            if squeeze(claim.text) in squeeze(item.text):
                return replace(claim, evidence=[number], problems=[])
        grounds = "\n".join([self.question, *(item.grounds for item in self.evidence.values())])
        links = link_problems(_PLACEHOLDER.sub("", claim.text), grounds, self.evidence)
        return replace(claim, evidence=[], problems=links or [OWN_CODE])

    def _case(self, claim: Claim) -> Case:
        """A sentence that cites nothing is tried against everything, since it may still be contradicted."""
        cited = claim.evidence or list(self.evidence)
        sources = [self.evidence[number] for number in cited if number in self.evidence]
        results = [result for result, inputs in self.computed.items() if set(inputs) <= set(cited)]
        cell = claim.place.cell if claim.place else ""
        return Case(_without_citing_links(claim.text, sources), sources, " ".join(results), _is_own(claim), cell)

    def _checked(self, claim: Claim, case: Case, judgement: Judgement) -> Claim:
        grounds = grounds_of(case)
        problems = marker_problems(claim.evidence, self.evidence)
        problems += link_problems(claim.text, f"{grounds}\n{self.question}", self.evidence)
        cited = [number for number in claim.evidence if number in self.evidence]
        if self._is_reasoning(claim, grounds, judgement):
            own = REASONING if _is_set_apart(claim) else UNCITED
            return replace(claim, evidence=cited, problems=[*problems, own])
        problems += quotation_problems(claim.text, f"{grounds}\n{self.question}")
        if judgement.reason:
            problems.append(judgement.reason)
        if not claim.evidence and not problems and judgement.source:
            cited = [judgement.source.id]
        return replace(claim, evidence=cited, problems=problems, quote=judgement.quote)

    def _is_reasoning(self, claim: Claim, grounds: str, judgement: Judgement) -> bool:
        """Say whether a sentence is the writer's own: set apart as such, uncited, or built on the question's figure."""
        restates = overlap(claim.text, judgement.quote) >= _RESTATES
        invents_a_figure = bool(mismatches(claim.text, f"{grounds}\n{self.question}"))
        if invents_a_figure or (judgement.verdict == "contradicted" and restates):
            return False
        if _is_set_apart(claim):
            return True  # advice is no statement, and the entailment model's verdicts on it are noise
        if judgement.verdict == "supported":
            return not claim.evidence and not restates  # among all the evidence, something seems to bear anything out
        if _is_step(claim) and not claim.evidence:
            return True
        uses_the_question = bool(mismatches(claim.text, grounds))
        return uses_the_question or (not claim.evidence and not judgement.reason.startswith("reversed"))


def _is_own(claim: Claim) -> bool:
    return _is_set_apart(claim) or not claim.evidence


def _is_step(claim: Claim) -> bool:
    return claim.place is not None and claim.place.shape == "step"


def _is_set_apart(claim: Claim) -> bool:
    return claim.place is not None and claim.place.shape == "reasoning"


def _without_citing_links(text: str, sources: list[Evidence]) -> str:
    """A source's own address says where a fact is from, and is no part of the fact."""
    for address in URL.findall(text):
        bare = address.partition("#")[0].rstrip(".,;")
        if any(bare == source.url and bare not in source.text for source in sources):
            text = text.replace(address, "")
    return text
