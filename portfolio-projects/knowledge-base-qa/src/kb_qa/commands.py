"""What each command does."""

import asyncio
from argparse import Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evidencekit.core.decoding import read_text
from evidencekit.core.outcomes import UsageError, require_extra
from evidencekit.core.text import clip, printable, squeeze
from evidencekit.hosting.terminal import Counter, err, out, out_json, out_table
from kb_qa.evaluation import evaluate, read_cases
from kb_qa.records import place_of, source_of
from kb_qa.service import KnowledgeBase


def _listing(rows: list[dict[str, Any]], as_json: bool) -> None:
    if as_json or not rows:
        out_json(rows) if as_json else out("There are none.")
    else:
        out_table(
            list(rows[0]), ([clip(str("" if cell is None else cell), 200) for cell in row.values()] for row in rows)
        )


def ingest(kb: KnowledgeBase, arguments: Namespace) -> int:
    counter = Counter()
    report = asyncio.run(kb.ingest(list(map(Path, arguments.paths)), reindex=arguments.reindex, progress=counter.show))
    for line in [
        *(f"Not read: {source_of(item.url)} ({item.reason}: {item.detail})" for item in report.unread),
        *report.warnings,
    ]:
        counter.say(line)
    counter.finish()
    done = (
        f"{report.indexed} read, {report.unchanged} unchanged, {report.removed} removed; {report.passages:,} passages."
    )
    out_json(asdict(report)) if arguments.json else out(done)
    return int(not report.passages and not report.removed)


def ask(kb: KnowledgeBase, arguments: Namespace) -> int:
    answer = asyncio.run(kb.ask(arguments.question, arguments.follow_up))
    sources = "".join(f"\n[{item.id}] {squeeze(place_of(item))}" for item in answer.evidence)
    out_json(answer.public()) if arguments.json else out(f"{answer.answer}\n{sources}")
    for warning in answer.warnings:
        err(f"! {warning}")
    err(f"{answer.engine}{', cached' * answer.cached}; to go on: --follow-up {answer.id}")
    return 0 if answer.status == "answered" else 3


def search(kb: KnowledgeBase, arguments: Namespace) -> None:
    if (arguments.question is None) == (arguments.batch is None) or arguments.top < 1:
        raise UsageError("give a question or --batch FILE, and a --top of at least 1")
    warnings: list[str] = []
    questions = (
        [line for line in read_text(Path(arguments.batch)).split("\n") if line.strip()]
        if arguments.batch
        else [arguments.question]
    )
    found = [kb.search(question, arguments.top, warnings) for question in questions]
    for warning in dict.fromkeys(warnings):
        err(f"! {warning}")
    if arguments.json:
        return out_json(found if arguments.batch else found[0])
    for hits in found:
        _listing([{name: hit[name] for name in ("score", "source", "page", "text")} for hit in hits], False)
    return None


def documents(kb: KnowledgeBase, arguments: Namespace) -> None:
    _listing(kb.documents(), arguments.json)


def feedback(kb: KnowledgeBase, arguments: Namespace) -> None:
    _listing(kb.store.feedback(), arguments.json)


def forget(kb: KnowledgeBase, arguments: Namespace) -> None:
    count = kb.forget(Path(arguments.path))
    out_json({"forgotten": count}) if arguments.json else out(f"Forgot {count} files.")


def score(kb: KnowledgeBase, arguments: Namespace) -> None:
    scores = asyncio.run(evaluate(kb, read_cases(Path(arguments.file))))
    if arguments.json:
        out_json(scores)
    else:
        _listing(scores["results"], False)
        out(f"{scores['correct']} of {scores['questions']} correct.")


def keys(kb: KnowledgeBase, arguments: Namespace) -> None:
    name = squeeze(printable(arguments.name or ""))
    if arguments.action == "list":
        _listing(kb.store.all_keys(), arguments.json)
    elif not name or not (arguments.per_minute is None or 0 < arguments.per_minute < 2**31):
        raise UsageError("give the key's name, and a --per-minute above 0")
    elif arguments.action == "revoke":
        kb.store.revoke_key(name)
        out_json({"revoked": name}) if arguments.json else out(f"Revoked {name}.")
    else:
        key = kb.store.add_key(name, arguments.per_minute)
        out_json({"name": name, "key": key}) if arguments.json else out(key)
        err("Keep it now: only its hash is stored. From now on the server asks every caller for a key.")


def serve(kb: KnowledgeBase, arguments: Namespace) -> None:
    require_extra("serve", "web,kb", "fastapi", "uvicorn", "PIL")
    from evidencekit.hosting import server
    from kb_qa.web import build_app

    needs = None if kb.store.all_keys() else "make a key first, with `kb-qa keys add NAME`"
    server.serve(build_app(kb), server.listen(arguments.host, arguments.port, needs))


def mcp(kb: KnowledgeBase, arguments: Namespace) -> None:
    require_extra("mcp", "mcp", "mcp")
    from kb_qa.mcp_server import build_server

    build_server(kb).run("stdio")


_COMMANDS: dict[str, Callable[[KnowledgeBase, Namespace], int | None]] = {
    **{command.__name__: command for command in (ingest, ask, search, documents, feedback, forget, keys, serve, mcp)},
    "eval": score,
}


def run(arguments: Namespace) -> int:
    command = _COMMANDS[arguments.command]
    with KnowledgeBase(log=err if command is serve else lambda line: None) as kb:
        return command(kb, arguments) or 0
