"""The knowledge base: the one entry for the command line, the web app and MCP."""

import asyncio
import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from evidencekit.answering.conversation import follow_up
from evidencekit.answering.questions import MAX_QUESTION, SubQuestion, split_question
from evidencekit.answering.selection import Selection, choose
from evidencekit.core.clock import stamp, system_clock
from evidencekit.core.evidence import digest
from evidencekit.core.outcomes import Failure, NotFoundError, Unread, UsageError
from evidencekit.core.resilience import Guard
from evidencekit.core.text import printable, squeeze
from evidencekit.documents import Document
from evidencekit.hosting.terminal import err
from evidencekit.models.client import ModelClient, Usage
from evidencekit.models.local import local_models
from evidencekit.models.providers import model_client
from evidencekit.models.vision import file_reader
from evidencekit.retrieval.dense import DenseIndex
from evidencekit.retrieval.folder_sync import fingerprint, sync_folder
from evidencekit.retrieval.index import PassageIndex
from evidencekit.retrieval.ranking import Ranking, rank
from kb_qa.answering import compose
from kb_qa.config import Settings
from kb_qa.embedders import EmbeddingError, embedder_for
from kb_qa.records import Answer, source_of
from kb_qa.store import Store

Progress = Callable[[str, int, int], None]  # stage, done, total
_CHARACTERS = 3000


@dataclass
class Ingested:
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0
    unread: list[Unread] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _checked(question: str) -> str:
    question = squeeze(printable(question))
    if len(question) > MAX_QUESTION or not any(character.isalnum() for character in question):
        raise UsageError(f"a question needs some words, and at most {MAX_QUESTION:,} characters")
    return question


class KnowledgeBase:
    def __init__(self, settings: Settings | None = None, log: Callable[[str], None] = lambda line: None) -> None:
        self.settings = settings or Settings.load()
        self.store = Store(self.settings.kb_home)
        self.index = PassageIndex(self.settings.kb_home / "index")
        self._models = local_models(self.settings, err)
        embedder = embedder_for(self.settings, self._models)
        self.dense = DenseIndex(self.index, embedder) if embedder else None
        self._log = log

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.index.close()
        self.store.database.close()

    def _client(self) -> ModelClient | None:
        return model_client(self.settings, Guard(self.settings.max_retries, self.settings.retry_backoff), Usage())

    def _mismatch(self) -> str | None:
        other = self.dense.built_with() if self.dense else None
        return (
            other and f"the index was embedded with {other}, but another model is set now; run `kb-qa ingest --reindex`"
        )

    async def ingest(
        self, paths: list[Path], *, reindex: bool = False, progress: Progress = lambda *_: None
    ) -> Ingested:
        """With no paths, every folder that was ingested before."""
        known = self.store.roots()
        roots = [path.expanduser().resolve() for path in paths] or known
        if missing := [root for root in roots if not root.exists() and not any(map(root.is_relative_to, known))]:
            raise UsageError(f"no such file or folder: {missing[0]}")
        if not roots:
            raise UsageError("say what to ingest: kb-qa ingest FOLDER")
        if not reindex and (mismatch := self._mismatch()):
            raise UsageError(mismatch)
        client, report = self._client(), Ingested()
        steps = self._ingesting(roots, reindex, file_reader(self.settings, client), report)
        try:
            while step := await asyncio.to_thread(next, steps, None):
                progress(*step)
        finally:
            if client:
                await client.chat.close()
        return report

    def _ingesting(
        self, roots: list[Path], reindex: bool, read: Callable[[Path], Document | Failure], report: Ingested
    ) -> Iterator[tuple[str, int, int]]:
        for root in roots:
            self.store.set_root(root)
            for state in sync_folder(self.index, root, stamp(system_clock()), read):
                yield "reading", state.done, state.total
            report.indexed += state.indexed
            report.unchanged += state.unchanged
            report.removed += state.removed
            report.unread += state.unread
        report.passages = self.index.size()
        try:
            if self.dense and reindex:
                self.dense.clear()
            for done, total in self.dense.fill() if self.dense else []:
                yield "embedding", done, total
        except EmbeddingError as error:
            report.warnings.append(
                f"Some passages have no vectors ({error}). Search is lexical for them until the next ingest."
            )

    def forget(self, path: Path) -> int:
        root = path.expanduser().resolve()
        keys = [key for key in self.index.entries() if Path(source_of(key)).is_relative_to(root)]
        roots = [known for known in self.store.roots() if known.is_relative_to(root)]
        if not keys and not roots:
            raise NotFoundError(f"nothing under {path} is in the knowledge base")
        self.index.remove(keys)
        for known in roots:
            self.store.set_root(known, kept=False)
        return len(keys)

    def documents(self) -> list[dict[str, Any]]:
        entries = sorted(self.index.entries().values(), key=lambda entry: entry.key)
        return [
            {"source": source_of(e.key), "passages": e.passages, "problem": e.problem and str(e.problem)}
            for e in entries
        ]

    def _is_stale(self, key: str, recorded: str) -> bool:
        return fingerprint(Path(source_of(key))).split(":")[:3] != recorded.split(":")[:3]

    def ranking(self, part: SubQuestion, warnings: list[str]) -> Ranking:
        """A file that has changed since it was ingested is left out, and named: no stale passage is ever given."""
        if not self.index.size():
            raise UsageError("the knowledge base is empty; run `kb-qa ingest FOLDER`")
        neighbours = None
        try:
            if mismatch := self._mismatch():
                raise EmbeddingError(mismatch)
            neighbours = self.dense.search(part.whole) if self.dense else None
        except EmbeddingError as error:
            warnings.append(f"Searched without vectors: {error}.")
        ranking = rank([self.index], part.text, part.context, self._models, neighbours)
        sources = {hit.entry.key: hit.entry.fingerprint for hit in ranking.hits}
        stale = [key for key, recorded in sources.items() if self._is_stale(key, recorded)]
        warnings += [
            f"{source_of(key)} has changed or gone, and was left out; run `kb-qa ingest`." for key in stale[:5]
        ]
        return replace(ranking, hits=[hit for hit in ranking.hits if hit.entry.key not in stale])

    def search(self, question: str, top: int, warnings: list[str]) -> list[dict[str, Any]]:
        hits = self.ranking(SubQuestion(_checked(question)), warnings).hits
        return [
            {
                "source": source_of(hit.entry.url),
                "page": hit.passage.page,
                "text": hit.passage.body,
                "score": round(hit.score, 4),
            }
            | {"location": hit.passage.location, "section": hit.passage.section}
            for hit in hits[:top]
            if hit.score > 0
        ]

    def select(self, part: SubQuestion, characters: int, warnings: list[str]) -> Selection:
        return choose(self.ranking(replace(part, text=_checked(part.text)), warnings), part, characters)

    async def ask(
        self,
        question: str,
        after: str | None = None,
        caller: str = "",
        heard: Callable[[str, Any], None] = lambda *_: None,
    ) -> Answer:
        """`after` is the id of the answer that this question follows."""
        question, trace, stages = _checked(question), secrets.token_hex(8), dict[str, int]()

        @contextmanager
        def stage(name: str) -> Iterator[None]:
            heard("stage", {"id": trace, "stage": name})
            started = time.monotonic()
            yield
            stages[name] = round(1000 * (time.monotonic() - started))

        with stage("cache"):
            earlier = (await asyncio.to_thread(self.store.answer, after)).understood_as[-600:] if after else ""
            parts = [follow_up(part, earlier) for part in split_question(question)]
            key, answer = await asyncio.to_thread(self._cached, parts)
        if answer is None:
            warnings: list[str] = []
            with stage("retrieve"):
                found = [
                    (part, await asyncio.to_thread(self.select, part, _CHARACTERS // len(parts), warnings))
                    for part in parts
                ]
            with stage("answer"):
                client = self._client()
                try:
                    answer = await compose(question, found, client)
                finally:
                    if client:
                        await client.chat.close()
            answer.warnings = list(dict.fromkeys(warnings + answer.warnings))
        answer.id, answer.question = trace, question
        await asyncio.to_thread(self.store.save, answer, caller, None if answer.warnings or answer.cached else key)
        self._log(
            json.dumps(
                {"trace_id": trace, "caller": caller, "status": answer.status, "cached": answer.cached, "ms": stages}
            )
        )
        return answer

    def _cached(self, parts: list[SubQuestion]) -> tuple[str, Answer | None]:
        """The key covers the index and the settings. The cited files are looked at too, in case ingest has not run."""
        vectors = self.index.rows("SELECT max(passage) FROM vectors")
        key = digest(repr([parts, self.index.generation(), vectors, self.settings.model_dump_json()]))
        answer = self.store.cached(key)
        for item in answer.evidence if answer else []:
            entry = self.index.entry(item.url)
            if entry is None or entry.sha256 != item.sha256 or self._is_stale(item.url, entry.fingerprint):
                return key, None
        return key, answer and answer.model_copy(update={"cached": True})

    def current_text(self, url: str, sha256: str) -> str:
        text, entry = self.index.text_at(url), self.index.entry(url)
        if text is None or entry is None or digest(text) != sha256 or self._is_stale(url, entry.fingerprint):
            raise NotFoundError("the document has changed or gone since this answer; ask again")
        return text
