"""Commands that run, repeat, continue, export or publish research."""

import asyncio
import os
from argparse import Namespace
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

from evidencekit.answering.requests import file_asked_for
from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.terminal import err, out, out_either, out_json, out_markdown
from research_assistant.cli import steering
from research_assistant.cli.changes import describe_changes
from research_assistant.cli.progress import Progress
from research_assistant.domain.outline import read_outline
from research_assistant.domain.request import Request
from research_assistant.domain.result import Publication, Result, UsageRecord
from research_assistant.report.export import require
from research_assistant.report.trace import removed_lines
from research_assistant.report.verify import citations_in
from research_assistant.services.intake import make_request
from research_assistant.services.research import ResearchService

T = TypeVar("T")
EXIT_CODES = {"complete": 0, "partial": 0, "failed": 1, "no_evidence": 3}


def ask(arguments: Namespace) -> int:
    """Research a question, and print and save its report."""
    target = Path(arguments.out) if arguments.out else _named_in(arguments.question)
    if target:
        _check_target(target, arguments.source)
    request = _request(arguments, reports_dir=None if target else "reports")
    progress = Progress()
    with ResearchService() as service:
        if arguments.plan:
            steering.show_plan(service, request, arguments.json)
            return 0
        agreed = steering.steered(service, request) if arguments.steer else request
        if agreed is None:
            err("Nothing was researched.")
            return 1
        result = _wait(service.research(agreed, progress), progress)
        if target:
            service.save(result, target, _kind_of(target))
    return _present(result, arguments.json)


def _request(arguments: Namespace, reports_dir: str | None) -> Request:
    depth = {"depth": arguments.depth} if arguments.depth_given else {}
    return make_request(
        question=arguments.question,
        sources=arguments.source,
        web=arguments.web,
        include_domains=_listed(arguments.include_domain),
        exclude_domains=_listed(arguments.exclude_domain),
        lang=arguments.lang,
        browser=arguments.browser,
        follow_up=arguments.follow_up or arguments.revise,
        revise=bool(arguments.revise),
        outline=read_outline(read_text(Path(arguments.outline))) if arguments.outline else [],
        words=arguments.length,
        audience=arguments.audience,
        clarification=arguments.clarify,
        memory=not arguments.no_memory,
        reports_dir=reports_dir,
        publish=arguments.publish,
        approval=arguments.approval,
        dry_run=arguments.dry_run,
        **depth,
    )


def _named_in(question: str) -> Path | None:
    """Return the file of "…and save it to FILE". Only --out may name one that exists, or one outside this folder."""
    path = Path(file_asked_for(question))
    is_here = path.name and path.resolve().is_relative_to(Path.cwd().resolve())
    return path if is_here and not os.path.lexists(path) else None


def _listed(values: list[str]) -> list[str]:
    """A flag may be repeated, or hold several values between commas."""
    items = ",".join(values).split(",")
    return [item.strip() for item in items if item.strip()]


def _kind_of(target: Path) -> str:
    suffix = target.suffix.lower().removeprefix(".")
    return "html" if suffix == "htm" else suffix


def _check_target(target: Path, sources: list[str]) -> None:
    """Refuse now what would fail, or do harm, after the research."""
    if target.is_dir():
        raise UsageError(f"--out {target} is a folder; give a file name")
    places = [Path(source).resolve() for source in sources if "://" not in source]
    is_source = target.is_file() and any(map(target.resolve().is_relative_to, places))
    if is_source and not _is_cited_report(target):
        raise UsageError(f"--out {target} is one of the sources, and would be overwritten")
    require(_kind_of(target))


def _is_cited_report(path: Path) -> bool:
    try:
        return bool(citations_in(read_text(path)))
    except UsageError:
        return False


def export(arguments: Namespace) -> int:
    """Write a finished run's report, or its bundle, to a file."""
    with ResearchService() as service:
        run = service.history.run(arguments.run)
        target = Path(arguments.out or f"report-{run.run_id}.{arguments.format or 'md'}")
        kind = arguments.format or _kind_of(target)
        _check_target(target, run.request.sources)
        service.export(run.run_id, target, kind)
    if kind == "zip":
        err("The bundle holds the whole text of each cited document, not only the quotes.")
    out_either(arguments.json, {"run_id": run.run_id, "path": str(target)}, f"Saved: {target}")
    return 0


def rerun(arguments: Namespace) -> int:
    """Ask a run's question again, save the new report, and print what changed."""
    from research_assistant.services import rerunning

    progress = Progress()
    with ResearchService() as service:
        result, comparison = _wait(rerunning.rerun(service, arguments.run, progress), progress)
    _shorten_path(result)
    if arguments.json:
        out_json({**result.public(), "changes": comparison.model_dump()})
    else:
        out(describe_changes(comparison, result))
    return _conclude(result)


def resume(arguments: Namespace) -> int:
    """Continue a run from its last checkpoint."""
    progress = Progress()
    with ResearchService() as service:
        result = _wait(service.resume(arguments.run, progress), progress)
    return _present(result, arguments.json)


def decide(arguments: Namespace) -> int:
    """Approve or reject a run that waits."""
    with ResearchService() as service:
        result = asyncio.run(service.decide(arguments.id, arguments.command == "approve"))
    assert result.publication is not None
    out_either(arguments.json, result.public(), _publication(result.publication, result.run_id))
    return 1 if result.publication.status == "failed" else 0


def publish(arguments: Namespace) -> int:
    """Publish a finished run."""
    with ResearchService() as service:
        outcome = asyncio.run(service.publish(arguments.run, arguments.to, dry_run=arguments.dry_run))
    out_either(arguments.json, outcome.model_dump(), _publication(outcome, arguments.run))
    return 1 if outcome.status == "failed" else 0


def _wait(work: Coroutine[Any, Any, T], progress: Progress) -> T:
    try:
        return asyncio.run(work)
    except UsageError:
        raise
    except (KeyboardInterrupt, Exception):
        if progress.run_id:
            err(f"\nTo continue: research-assistant resume {progress.run_id}")
        raise


def _publication(outcome: Publication, run_id: str) -> str:
    notes = [f"Publishing to {outcome.target}: {outcome.status}"]
    if outcome.detail:
        notes.append(outcome.detail)
    if outcome.key:
        notes.append(f"key {outcome.key}")
    if outcome.status == "awaiting_approval":
        notes.append(f"research-assistant approve {run_id} (or reject)")
    if outcome.status == "failed":
        notes.append(f"try again with: research-assistant publish {run_id}")
    return "; ".join(notes)


def _shorten_path(result: Result) -> None:
    if result.report_path and Path(result.report_path).is_relative_to(Path.cwd()):
        result.report_path = Path(result.report_path).relative_to(Path.cwd()).as_posix()


def _present(result: Result, as_json: bool) -> int:
    _shorten_path(result)
    if as_json:
        out_json(result.public())
    else:
        out_markdown(result.markdown)
    return _conclude(result)


def _conclude(result: Result) -> int:
    for line in removed_lines(result):
        err(line)
    for warning in result.warnings:
        err(f"! {warning}")
    err(f"{result.status}: {result.engine}, {_cost(result.usage)}")
    if result.report_path:
        err(f"Saved: {result.report_path}")
    if result.publication:
        err(_publication(result.publication, result.run_id))
    return EXIT_CODES[result.status]


def _cost(usage: UsageRecord) -> str:
    about = "about " if usage.estimated else ""
    money = "" if usage.cost is None else f", cost {usage.cost:.4f}"
    return f"{usage.model_calls} model calls, {about}{usage.tokens:,} tokens{money}"
