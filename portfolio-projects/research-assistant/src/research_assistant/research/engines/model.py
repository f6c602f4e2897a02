"""The engine that asks a model. Where the model fails, that step is done by rule, and the report says so."""

import re
from dataclasses import dataclass, field, replace

from evidencekit.answering.questions import SubQuestion
from evidencekit.citations.check import check_claim
from evidencekit.citations.prose import Section, check_prose
from evidencekit.core.outcomes import Failure
from evidencekit.core.text import clip, printable, squeeze
from evidencekit.language.scripts import language_of
from evidencekit.language.sentences import sentence_spans
from evidencekit.language.terms import words
from evidencekit.models.client import ModelClient
from research_assistant.records import Calculation, Conflict, Found, Notice, Request
from research_assistant.research.context import Brief
from research_assistant.research.engines import prompts
from research_assistant.research.engines.extractive import ExtractiveEngine
from research_assistant.research.state import Draft, Review, Task
from research_assistant.store.journal import Journal

_SUMMARY = re.compile(r"summary|answer|overview|摘要|总结|概要|结论", re.I)
_FINDINGS = re.compile(r"(?:key )?findings|(?:主要|研究)?发现", re.I)


@dataclass
class ModelEngine:
    client: ModelClient
    journal: Journal
    rules: ExtractiveEngine = field(default_factory=ExtractiveEngine)

    async def _fell_back(self, step: str, failure: Failure) -> None:
        if failure.reason == "budget":
            await self.journal.degraded(Notice("budget"))
        else:
            whole_run = failure == self.client.broken
            await self.journal.degraded(Notice("fallback", "" if whole_run else step, failure.reason, failure.detail))

    async def plan(self, request: Request, earlier: str) -> list[SubQuestion]:
        prompt = prompts.plan(request.question, request.limits.parts, request.language, earlier)
        plan = await self.client.json("plan", prompt, prompts.Plan)
        parts = [] if isinstance(plan, Failure) else _questions(plan.sub_questions)[: request.limits.parts]
        if not parts:
            await self._fell_back("plan", plan if isinstance(plan, Failure) else Failure("bad_reply", "an empty plan"))
        return parts or await self.rules.plan(request, earlier)

    async def read(self, part: SubQuestion, found: Found) -> Found:
        if not found.evidence:
            return found
        offered = {number: replace(item, id=number) for number, item in enumerate(found.evidence, 1)}
        reading = await self.client.json("read", prompts.read(part.whole, list(offered.values())), prompts.Reading)
        if isinstance(reading, Failure):
            await self._fell_back("read", reading)
            return await self.rules.read(part, found)
        kept = [offered[number] for number in dict.fromkeys(reading.relevant) if number in offered]
        return replace(found, evidence=kept, answered=bool(kept))

    async def calculate(self, brief: Brief) -> list[Calculation]:
        prompt = prompts.calculate(brief.request.question, brief.dossier.answering)
        reply = await self.client.json("calculate", prompt, prompts.Proposals)
        if isinstance(reply, Failure):
            await self._fell_back("calculate", reply)
            return await self.rules.calculate(brief)
        return [
            Calculation(
                clip(squeeze(proposal.label), 120).replace("|", "/"),
                printable(proposal.code),
                {name: str(item.value).removesuffix(".0") for name, item in proposal.inputs.items()},
                {name: item.source for name, item in proposal.inputs.items()},
                unit=proposal.unit if re.fullmatch(r"[^\d\s]{0,10}", proposal.unit) else "",
            )
            for proposal in reply.calculations[:4]
        ]

    async def write(self, brief: Brief) -> Draft:
        request, evidence = brief.request, brief.dossier.numbered
        if not brief.dossier.answering:
            return await self.rules.write(brief)
        computed = {item.result: list(item.sources.values()) for item in brief.calculations}
        notes = [
            f"Already computed: {item.label} = {item.result}{item.unit}; cite {sorted(set(item.sources.values()))}."
            for item in brief.calculations
        ]
        notes += [f"Your last draft was sent back:\n{brief.feedback}"] if brief.feedback else []
        prompt = prompts.write(request.question, request.language, brief.dossier.answering, brief.background, notes)
        reply = await self.client.text("write", prompt, strong=True, share=3)
        if isinstance(reply, Failure):
            await self._fell_back("write", reply)
            return await self.rules.write(brief)
        text = reply.text
        if reply.truncated and not re.search(r"\][.。]?$", text):  # the last sentence was cut short
            text = text[: max(text.rfind("\n"), sentence_spans(text)[-1][0])]
        sections = [self._titled(section, brief) for section in check_prose(text, evidence, computed)]
        opens = bool(sections) and sections[0].heading == "\0"
        summary = sections[0].claims if opens else []
        sections = [Section(section.heading.strip("\0"), section.claims) for section in sections[opens:]]
        return Draft(f"{self.client.chat.provider}:{self.client.strong}", summary, sections, truncated=reply.truncated)

    def _titled(self, section: Section, brief: Brief) -> Section:
        """A heading is text from the model too: one that asserts what no source holds is dropped."""
        heading = section.heading
        if _SUMMARY.fullmatch(heading):
            return Section("\0", section.claims)
        evidence = brief.dossier.numbered
        sound = check_claim(heading, list(evidence), evidence).supported
        own_language = language_of(heading) == brief.request.language
        return Section(heading if sound and own_language and not _FINDINGS.fullmatch(heading) else "", section.claims)

    async def review(self, brief: Brief, draft: Draft) -> Review:
        text = "\n".join(f"{claim.text} {claim.evidence}" for claim in draft.claims if claim.supported)
        verdict = await self.client.json("review", prompts.review(brief.request.question, text), prompts.Verdict)
        if isinstance(verdict, Failure):
            await self._fell_back("review", verdict)
            return Review()
        known = brief.dossier.numbered
        pairs = [(a, b) for a, b in verdict.conflicts[:3] if a != b and a in known and b in known]
        tasks = [Task(part, part.text) for part in _questions(verdict.questions)[:3]]
        outcome = "revise" if verdict.verdict == "research" and not tasks else verdict.verdict
        conflicts = [Conflict(brief.request.question, *pair) for pair in pairs]
        return Review(outcome, clip(verdict.feedback, 600), tasks if outcome == "research" else [], conflicts)


def _questions(texts: list[str]) -> list[SubQuestion]:
    tidy = dict.fromkeys(clip(squeeze(printable(text)), 300) for text in texts)
    return [SubQuestion(text) for text in tidy if words(text)]
