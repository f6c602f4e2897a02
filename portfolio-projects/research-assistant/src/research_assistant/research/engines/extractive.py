"""The engine that needs no model: it quotes. What it says is what a source says."""

from dataclasses import replace

from evidencekit.answering.conversation import follow_up
from evidencekit.answering.lead import answers_in
from evidencekit.answering.questions import SubQuestion, split_question
from evidencekit.answering.requests import asks_for_news, sides_of, subject_of
from evidencekit.citations.check import Claim, quotation
from evidencekit.citations.prose import Section
from evidencekit.language.messages import translate
from research_assistant.domain.findings import Calculation, Found
from research_assistant.domain.request import Request
from research_assistant.domain.result import EXTRACTIVE
from research_assistant.research.context import Brief
from research_assistant.research.engines.arithmetic import propose
from research_assistant.research.state import Draft, Review

NAME = EXTRACTIVE
_BLOCKS_OF_A_FINDING = 10_000


def _as_heading(question: str) -> str:
    first_word = question.partition(" ")[0]
    if first_word.isalpha() and first_word.islower():
        return question[0].upper() + question[1:]
    return question


def _apart(claims: list[Claim], finding: int) -> list[Claim]:
    """Each finding numbers its blocks from 0, and two of them must not run into each other."""
    shift = finding * _BLOCKS_OF_A_FINDING
    return [replace(each, place=each.place and replace(each.place, block=each.place.block + shift)) for each in claims]


def _merged(sections: list[Section]) -> list[Section]:
    merged: list[Section] = []
    for section in sections:
        if merged and merged[-1].heading == section.heading:
            merged[-1].claims += section.claims
        else:
            merged.append(section)
    return merged


class ExtractiveEngine:
    """Does each step by rule."""

    async def plan(self, request: Request, earlier: str) -> list[SubQuestion]:
        """Split the question where it asks several things."""
        subject = subject_of(request.whole_question)
        if request.depth != "quick" and (asks_for_news(subject) or sides_of(subject)):
            return [SubQuestion(subject)]
        return [follow_up(part, earlier) for part in split_question(subject, request.limits.parts)]

    async def read(self, part: SubQuestion, found: Found) -> Found:
        """Keep the quotes only if they were found to answer."""
        return found if found.answered else replace(found, evidence=[])

    async def calculate(self, brief: Brief) -> list[Calculation]:
        """Propose a calculation on two quoted figures, if the question plainly asks for one."""
        return propose(brief.request.question, brief.dossier.answering)

    async def write(self, brief: Brief) -> Draft:
        """Give each sub-question a section of quotes, and the summary the words in them that answer."""
        evidence = brief.dossier.numbered
        summary: list[Claim] = []
        sections: list[Section] = []
        quoted: set[int] = set()
        for at, finding in enumerate(brief.dossier.findings):
            if finding.opening:
                summary += _apart(finding.opening, at)
                sections += [
                    Section(finding.heading or each.heading, _apart(each.claims, at)) for each in finding.sections
                ]
            elif finding.evidence:
                leads = answers_in(finding.part.text, [evidence[number] for number in finding.evidence])
                summary += [lead for lead in leads if lead not in summary]
                fresh = [number for number in finding.evidence if number not in quoted] or finding.evidence[:1]
                claims = [quotation(evidence[number].text, evidence[number]) for number in fresh]
                sections.append(Section(finding.heading or _as_heading(finding.part.text), claims))
            quoted.update(finding.evidence)
        further = translate("report.further", brief.request.language)
        sections.sort(key=lambda section: section.heading == further)  # each finding's extras come last, together
        return Draft(NAME, summary, _merged(sections))

    async def review(self, brief: Brief, draft: Draft) -> Review:
        """Pass it: a quote needs no rewriting, and the reviewer node looks for gaps and conflicts."""
        return Review()
