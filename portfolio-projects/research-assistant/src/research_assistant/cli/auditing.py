"""`check`."""

import asyncio
from argparse import Namespace
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from evidencekit.citations.verdicts import Case
from evidencekit.core.decoding import read_text
from evidencekit.core.evidence import Evidence
from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.terminal import Counter, err, out_either, out_json, out_markdown
from research_assistant.audit.layout import audit_report
from research_assistant.report.formats.markdown import report_markdown
from research_assistant.services.auditing import AuditService
from research_assistant.services.research import ResearchService

_LONGEST_EVIDENCE = 500_000  # characters


class _Line(BaseModel):
    claim: str = Field(pattern=r"\S")
    evidence: str | list[str]
    title: str = ""  # of the document that the evidence is from


def check(arguments: Namespace) -> int:
    """Audit a report, and exit with 1 unless all of its claims are supported."""
    if (arguments.report is None) == (arguments.batch is None) or (arguments.batch and arguments.source):
        raise UsageError("give a REPORT, with any --source; or --batch FILE alone")
    if arguments.batch is not None:
        return _check_batch(Path(arguments.batch), arguments.json)
    counter = Counter()
    with ResearchService() as service:
        work = AuditService(service).audit(arguments.report, arguments.source, partial(counter.show, "checking"))
        audit = asyncio.run(work)
    counter.finish()
    if arguments.json:
        out_json(audit.public())
    else:
        out_markdown(report_markdown(audit_report(audit)))
    for warning in audit.warnings:
        err(f"! {warning}")
    return 0 if audit.is_sound else 1


def _check_batch(path: Path, as_json: bool) -> int:
    lines = enumerate(read_text(path).split("\n"), 1)
    cases = [_case(line, f"{path}, line {number}") for number, line in lines if line.strip()]
    with ResearchService() as service:
        auditing = AuditService(service)
        judgements = asyncio.run(auditing.judge(cases))
    rows = [{"verdict": each.verdict, "quote": each.quote, "reason": each.reason} for each in judgements]
    out_either(as_json, rows, "\n".join(each.verdict for each in judgements))
    for warning in auditing.warnings():
        err(f"! {warning}")
    return 0


def _case(text: str, place: str) -> Case:
    try:
        line = _Line.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
        cause = ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
        raise UsageError(f'{place} should be {{"claim": "...", "evidence": "..."}} ({cause})') from None
    quotes = [line.evidence] if isinstance(line.evidence, str) else line.evidence
    if sum(map(len, quotes)) > _LONGEST_EVIDENCE:
        raise UsageError(f"{place} has more than {_LONGEST_EVIDENCE:,} characters of evidence")
    return Case(line.claim, [Evidence("", line.title, quote, "", "", "file") for quote in quotes])
