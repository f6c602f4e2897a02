"""The engine that needs no model: it quotes. What it says is what a source says."""

from dataclasses import replace

from evidencekit.answering.conversation import follow_up
from evidencekit.answering.lead import lead_sentences
from evidencekit.answering.questions import SubQuestion, split_question
from evidencekit.citations.check import check_claim
from evidencekit.citations.prose import Section
from research_assistant.records import Calculation, Found, Request
from research_assistant.research.context import Brief
from research_assistant.research.engines.arithmetic import propose
from research_assistant.research.state import Draft, Review

NAME = "extractive"


def _as_heading(question: str) -> str:
    first = question.partition(" ")[0]
    return question.replace(first, first.capitalize(), 1) if first.isalpha() and first.islower() else question


class ExtractiveEngine:
    async def plan(self, request: Request, earlier: str) -> list[SubQuestion]:
        return [follow_up(part, earlier) for part in split_question(request.question, request.limits.parts)]

    async def read(self, part: SubQuestion, found: Found) -> Found:
        return found if found.answered else replace(found, evidence=[])

    async def calculate(self, brief: Brief) -> list[Calculation]:
        return propose(brief.request.question, brief.dossier.answering)

    async def write(self, brief: Brief) -> Draft:
        evidence = brief.dossier.numbered
        summary, sections, quoted = [], [], set()
        for finding in (finding for finding in brief.dossier.findings if finding.evidence):
            best = evidence[finding.evidence[0]]
            lead = check_claim(lead_sentences(finding.part.text, best), [best.id], evidence)
            summary += [lead] * (lead not in summary)
            fresh = [number for number in finding.evidence if number not in quoted] or finding.evidence[:1]
            quoted.update(fresh)
            claims = [check_claim(evidence[number].text, [number], evidence) for number in fresh]
            sections.append(Section(_as_heading(finding.part.text), claims))
        return Draft(NAME, summary, sections)

    async def review(self, brief: Brief, draft: Draft) -> Review:
        """Gaps and conflicts are found by the reviewer node, for every engine; a quote needs no rewriting."""
        return Review()
