"""The graph's final state as a result: its status, its numbering, and only the evidence that is cited."""

import re
from dataclasses import replace

from evidencekit.citations.check import Claim, check_claim, in_order_of_citation
from evidencekit.citations.prose import Section
from research_assistant.records import ClaimRecord, Notice, Result, Status
from research_assistant.report.markdown import Report, render
from research_assistant.report.phrases import calculation_sentence, explain
from research_assistant.research.context import RunContext
from research_assistant.research.state import Dossier, RunState

_RANKING = re.compile(
    r"\bwhich\b.*\b(?:small|larg|bigg|high|low|cheap|fast|slow)est\b|哪.*最[大小高低多少快慢贵便]", re.I
)
_CUTS_SHORT = {"budget", "steps", "loop", "reviews", "truncated", "unanswered", "unranked", "snippets"}


def assemble(state: RunState, run: RunContext, degradations: list[Notice]) -> Result:
    dossier, draft, request = state["dossier"], state["draft"], run.request
    evidence, calculations = dossier.numbered, state["calculations"]
    computed = [
        Claim(calculation_sentence(item, request.language), sorted(set(item.sources.values()))) for item in calculations
    ]
    sections = [Section(part.heading, [claim for claim in part.claims if claim.supported]) for part in draft.sections]
    summary = [claim for claim in draft.summary if claim.supported]
    summary = computed + (summary or [claim for section in sections for claim in section.claims][:1])
    sections = [section for section in sections if section.claims] or ([Section("", summary)] if summary else [])
    conflicts = list({(c.first, c.second): c for c in [*dossier.conflicts, *state["review"].conflicts]}.values())
    aside = dict.fromkeys([*(number for c in conflicts for number in (c.first, c.second)), *dossier.remembered])
    quoted = [check_claim(evidence[number].text, [number], evidence) for number in aside]
    shown = [*summary, *(claim for section in sections for claim in section.claims), *quoted]
    order = in_order_of_citation(shown)

    def renumber(claim: Claim) -> Claim:
        return replace(claim, evidence=[order[number] for number in claim.evidence if number in order])

    removed = [claim for claim in draft.claims if not claim.supported]
    notices = [*_gaps(dossier), *dossier.notices, *degradations]
    notices += [Notice("removed", detail=str(len(removed)))] if removed else []
    ranks = draft.engine == "extractive" and summary and not calculations and _RANKING.search(request.question)
    notices += [Notice("unranked")] if ranks and len(evidence) > 1 else []
    notices += [Notice("truncated")] if draft.truncated else []
    notices += [Notice("estimated")] if run.usage.estimated else []
    notices += [Notice("injection", evidence[n].url) for n in order if "injection" in evidence[n].flags]
    notices += [Notice("snippets")] if any(evidence[number].via == "snippet" for number in order) else []
    report = Report(
        request.question,
        request.language,
        _status(bool(summary), dossier, notices),
        draft.engine,
        [renumber(claim) for claim in summary],
        [Section(section.heading, [renumber(claim) for claim in section.claims]) for section in sections],
        [replace(evidence[old], id=new) for old, new in order.items()],
        [order[number] for number in dossier.remembered],
        [replace(c, first=order[c.first], second=order[c.second]) for c in conflicts],
        [replace(c, sources={name: order[number] for name, number in c.sources.items()}) for c in calculations],
        dossier.unread,
        list(dict.fromkeys(notices)),
    )
    claims = {(claim.text, *claim.evidence): claim for claim in map(renumber, [*shown, *removed])}
    return Result(
        run_id=run.journal.run_id,
        question=request.question,
        understood_as=" ".join(finding.part.whole for finding in dossier.findings) if run.earlier else "",
        status=report.status,
        engine=draft.engine,
        language=request.language,
        markdown=render(report),
        summary=" ".join(claim.text for claim in summary),
        claims=[
            ClaimRecord(text=claim.text, supported=claim.supported, evidence=claim.evidence, problems=claim.problems)
            for claim in claims.values()
        ],
        evidence=report.evidence,
        unread=dossier.unread,
        warnings=[explain(notice, request.language) for notice in report.notices],
        calculations=report.calculations,
        conflicts=report.conflicts,
        usage=run.usage.model_copy(),
    )


def _gaps(dossier: Dossier) -> list[Notice]:
    gaps = [finding for finding in dossier.findings if not finding.evidence and dossier.looked]
    unnamed = [
        Notice("unnamed", finding.missing) for finding in dossier.findings if finding.evidence and finding.missing
    ]
    return [Notice("unanswered", finding.part.text, detail=finding.missing) for finding in gaps] + unnamed


def _status(answered: bool, dossier: Dossier, notices: list[Notice]) -> Status:
    if answered:
        return "partial" if any(notice.kind in _CUTS_SHORT for notice in notices) else "complete"
    return "no_evidence" if dossier.looked else "failed"
