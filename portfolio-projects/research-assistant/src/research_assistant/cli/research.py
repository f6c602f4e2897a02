"""Commands that run, continue or publish research."""

import asyncio
from argparse import Namespace
from collections.abc import Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from evidencekit.core.files import write_atomically
from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.terminal import err, out, out_json, out_markdown
from research_assistant.cli.progress import Progress
from research_assistant.intake import make_request
from research_assistant.records import Publication, Result
from research_assistant.report.export import export, require
from research_assistant.service import ResearchService

EXIT_CODES = {"complete": 0, "partial": 0, "failed": 1, "no_evidence": 3}


def _listed(values: list[str]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def ask(arguments: Namespace) -> int:
    target = Path(arguments.out) if arguments.out else None
    if target and target.is_dir():
        raise UsageError(f"--out {target} is a folder; give a file name")
    if target and target.exists():
        inside = any(
            target.resolve().is_relative_to(Path(source).resolve())
            for source in arguments.source
            if "://" not in source
        )
        if inside and b"`sha256:" not in target.read_bytes():
            raise UsageError(f"--out {target} is one of the sources, and would be overwritten")
    kind = {"htm": "html"}.get(suffix := target.suffix.lower().strip("."), suffix) if target else "md"
    require(kind)
    request = make_request(
        question=arguments.question,
        sources=arguments.source,
        include_domains=_listed(arguments.include_domain),
        exclude_domains=_listed(arguments.exclude_domain),
        memory=not arguments.no_memory,
        reports_dir=None if target else "reports",
        **{
            name: getattr(arguments, name)
            for name in ("web", "browser", "lang", "depth", "follow_up", "publish", "approval", "dry_run")
        },
    )
    with ResearchService() as service:
        progress = Progress()
        result = _wait(service.research(request, progress), progress)
        if target:
            try:
                write_atomically(target, export(result, kind))
            except OSError as error:
                raise UsageError(
                    f"could not write {target} ({error.strerror}); `show {result.run_id}` has it"
                ) from None
            result.report_path = str(target.absolute())
            service.runs.attach(result)
    return _present(result, arguments.json)


def resume(arguments: Namespace) -> int:
    with ResearchService() as service:
        progress = Progress()
        return _present(_wait(service.resume(arguments.run, progress), progress), arguments.json)


def decide(arguments: Namespace) -> int:
    with ResearchService() as service:
        result = asyncio.run(service.decide(arguments.id, arguments.command == "approve"))
    assert result.publication is not None
    out_json(result.public()) if arguments.json else out(_publication(result.publication, result.run_id))
    return int(result.publication.status == "failed")


def publish(arguments: Namespace) -> int:
    with ResearchService() as service:
        outcome = asyncio.run(service.publish(arguments.run, arguments.to, dry_run=arguments.dry_run))
    out_json(outcome.model_dump()) if arguments.json else out(_publication(outcome, arguments.run))
    return int(outcome.status == "failed")


def _wait(work: Coroutine[Any, Any, Result], progress: Progress) -> Result:
    try:
        return asyncio.run(work)
    except KeyboardInterrupt:
        if progress.run_id:
            err(f"\nTo continue: research-assistant resume {progress.run_id}")
        raise


def _publication(outcome: Publication, run_id: str) -> str:
    next_step = {
        "awaiting_approval": f"research-assistant approve {run_id} (or reject)",
        "failed": f"try again with: research-assistant publish {run_id}",
    }
    notes = [outcome.detail, outcome.key and f"key {outcome.key}", next_step.get(outcome.status, "")]
    return "; ".join(filter(None, [f"Publishing to {outcome.target}: {outcome.status}", *notes]))


def _present(result: Result, as_json: bool) -> int:
    if result.report_path:
        with suppress(ValueError):
            result.report_path = Path(result.report_path).relative_to(Path.cwd()).as_posix()
    out_json(result.public()) if as_json else out_markdown(result.markdown)
    usage = result.usage
    for warning in result.warnings:
        err(f"! {warning}")
    tokens = f"{'about ' * usage.estimated}{usage.prompt_tokens + usage.completion_tokens:,} tokens"
    cost = "" if usage.cost is None else f", cost {usage.cost:.4f}"
    err(f"{result.status}: {result.engine}, {usage.model_calls} model calls, {tokens}{cost}")
    if result.report_path:
        err(f"Saved: {result.report_path}")
    if result.publication:
        err(_publication(result.publication, result.run_id))
    return EXIT_CODES[result.status]
