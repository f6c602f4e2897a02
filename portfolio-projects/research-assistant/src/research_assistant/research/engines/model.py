"""The engine that asks a model. Where the model fails, that step is done by rule, and the report says so."""

from dataclasses import dataclass, field, replace

from evidencekit.answering.questions import SubQuestion
from evidencekit.citations.check import Claim, overlap
from evidencekit.citations.drafts import DraftCheck
from evidencekit.citations.prose import Section
from evidencekit.citations.verdicts import Verifier
from evidencekit.citations.verifier import LocalVerifier
from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, one_line, printable, squeeze
from evidencekit.language.scripts import language_of
from evidencekit.language.sentences import sentence_spans
from evidencekit.language.terms import words
from evidencekit.language.wordlists import pattern
from evidencekit.models.client import ModelClient
from research_assistant.domain.findings import Calculation, Conflict, Found, Notice
from research_assistant.domain.request import Request
from research_assistant.report.phrases import calculation_sentence
from research_assistant.research.context import Brief
from research_assistant.research.engines import prompts
from research_assistant.research.engines.extractive import ExtractiveEngine
from research_assistant.research.state import Draft, Review, Task
from research_assistant.store.journal import Journal

_DRAFTS_IN_A_CONTEXT = 3  # so a draft may take a third of it


_SUMMARY = pattern("drafts.summary")
_FINDINGS = pattern("drafts.findings")
_MOST_CALCULATIONS = 4
_MOST_FURTHER_QUESTIONS = 3
_MOST_CONFLICTS = 3
_LONGEST_UNIT = 10
_ON_THE_SUBJECT = 0.4  # of a heading's words. It cannot carry a mark, so one that strays from the sources goes.


@dataclass
class ModelEngine:
    """Has the fast model prepare and review, and the strong one write."""

    client: ModelClient
    journal: Journal
    rules: ExtractiveEngine = field(default_factory=ExtractiveEngine)
    verifier: Verifier = field(default_factory=LocalVerifier)

    async def _fell_back(self, step: str, failure: Failure) -> None:
        if failure.reason == "budget":
            await self.journal.degraded(Notice("budget"))
            return
        for_whole_run = failure == self.client.broken
        await self.journal.degraded(Notice("fallback", "" if for_whole_run else step, failure.reason, failure.detail))

    async def plan(self, request: Request, earlier: str) -> list[SubQuestion]:
        """Ask for sub-questions."""
        prompt = prompts.plan(request.question, request.limits.parts, request.language, earlier)
        plan = await self.client.json("plan", prompt, prompts.Plan)
        if not isinstance(plan, Failure):
            if parts := _questions(plan.sub_questions):
                return parts[: request.limits.parts]
            plan = Failure("bad_reply", "an empty plan")
        await self._fell_back("plan", plan)
        return await self.rules.plan(request, earlier)

    async def read(self, part: SubQuestion, found: Found) -> Found:
        """Ask which of the quotes help."""
        if not found.evidence:
            return found
        offered = {number: replace(item, id=number) for number, item in enumerate(found.evidence, 1)}
        prompt = prompts.read(part.whole, list(offered.values()))
        reading = await self.client.json("read", prompt, prompts.Reading)
        if isinstance(reading, Failure):
            await self._fell_back("read", reading)
            return await self.rules.read(part, found)
        kept = [offered[number] for number in dict.fromkeys(reading.relevant) if number in offered]
        return replace(found, evidence=kept, answered=bool(kept))

    async def calculate(self, brief: Brief) -> list[Calculation]:
        """Ask for code and its inputs. The calculator node checks and runs them."""
        prompt = prompts.calculate(brief.request.question, brief.dossier.answering)
        reply = await self.client.json("calculate", prompt, prompts.Proposals)
        if isinstance(reply, Failure):
            await self._fell_back("calculate", reply)
            return await self.rules.calculate(brief)
        return [_calculation(proposal) for proposal in reply.calculations[:_MOST_CALCULATIONS]]

    async def write(self, brief: Brief) -> Draft:
        """Ask for a draft, and check every sentence and heading of it."""
        request, dossier = brief.request, brief.dossier
        if not dossier.answering:
            return await self.rules.write(brief)
        prompt = prompts.write(request.question, request.language, dossier.answering, brief.background, _notes(brief))
        reply = await self.client.text("write", prompt, strong=True, share=_DRAFTS_IN_A_CONTEXT)
        if isinstance(reply, Failure):
            await self._fell_back("write", reply)
            return await self.rules.write(brief)
        text = _without_unfinished_sentence(reply.text) if reply.truncated else reply.text
        check = DraftCheck(self.verifier, dossier.numbered, request.question, _results(brief))
        summary, sections = split_summary(await check.sections(text))
        titled = [Section(await _sound_heading(section.heading, brief, check), section.claims) for section in sections]
        return Draft(self.client.name, summary, titled, truncated=reply.truncated)

    async def review(self, brief: Brief, draft: Draft) -> Review:
        """Ask whether the sentences that rest on a source answer the question."""
        question = brief.request.question
        text = "\n".join(f"{claim.text} {claim.evidence}" for claim in draft.claims if claim.is_usable)
        reply = await self.client.json("review", prompts.review(question, text), prompts.Verdict)
        if isinstance(reply, Failure):
            await self._fell_back("review", reply)
            return Review()
        review = Review(reply.verdict, clip(reply.feedback, 600), conflicts=_real_conflicts(reply, brief))
        if review.verdict != "research":
            return review
        tasks = [Task(part, part.text) for part in _questions(reply.questions)[:_MOST_FURTHER_QUESTIONS]]
        return replace(review, tasks=tasks) if tasks else replace(review, verdict="revise")


def split_summary(sections: list[Section]) -> tuple[list[Claim], list[Section]]:
    """Return the opening summary's claims, if the draft has one, and the sections after it."""
    if sections and _SUMMARY.fullmatch(sections[0].heading):
        return sections[0].claims, sections[1:]
    return [], sections


def _results(brief: Brief) -> dict[str, list[int]]:
    return {calculation_sentence(item, brief.request.language): item.evidence for item in brief.calculations}


async def _sound_heading(heading: str, brief: Brief, check: DraftCheck) -> str:
    """Return a heading, or "" if it says nothing, is in the wrong language, or asserts what no source holds."""
    if _SUMMARY.fullmatch(heading) or _FINDINGS.fullmatch(heading) or language_of(heading) != brief.request.language:
        return ""
    grounds = "\n".join(item.grounds for item in brief.dossier.evidence)
    if overlap(heading, f"{brief.request.question}\n{grounds}") < _ON_THE_SUBJECT:
        return ""
    (claim,) = await check.claims([Claim(heading, [])])
    return "" if claim.is_faulty else heading


def _without_unfinished_sentence(text: str) -> str:
    if text.endswith(("]", "].", "]。")):
        return text
    last_sentence, _ = sentence_spans(text)[-1]
    return text[: max(text.rfind("\n"), last_sentence)]


def _notes(brief: Brief) -> list[str]:
    notes = [
        f"Already computed: {item.label} = {item.result}{item.unit}; cite {item.evidence}."
        for item in brief.calculations
    ]
    if brief.feedback:
        notes.append(f"Your last draft was sent back:\n{brief.feedback}")
    return notes


def _calculation(proposal: prompts.Proposal) -> Calculation:
    unit = proposal.unit
    is_a_unit = len(unit) <= _LONGEST_UNIT and not any(each.isdigit() or each.isspace() for each in unit)
    return Calculation(
        label=clip(squeeze(proposal.label), 120).replace("|", "/"),
        code=printable(proposal.code),
        inputs={name: str(item.value).removesuffix(".0") for name, item in proposal.inputs.items()},
        sources={name: item.source for name, item in proposal.inputs.items()},
        unit=unit if is_a_unit else "",
    )


def _questions(texts: list[str]) -> list[SubQuestion]:
    tidy = dict.fromkeys(clip(one_line(text), 300) for text in texts)
    return [SubQuestion(text) for text in tidy if words(text)]


def _real_conflicts(verdict: prompts.Verdict, brief: Brief) -> list[Conflict]:
    """Keep the pairs that name two different pieces of this run's evidence."""
    known = brief.dossier.numbered
    conflicts = []
    for first, second in verdict.conflicts[:_MOST_CONFLICTS]:
        if first != second and first in known and second in known:
            conflicts.append(Conflict(brief.request.question, first, second))
    return conflicts
