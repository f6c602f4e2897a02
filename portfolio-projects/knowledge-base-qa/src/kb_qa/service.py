"""The knowledge base: the one entry for the command line, the web app and MCP."""

import asyncio
import json
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from evidencekit.answering.conversation import follow_up, settle
from evidencekit.answering.questions import MAX_QUESTION, SubQuestion, split_question
from evidencekit.answering.selection import Selection, choose
from evidencekit.citations.second_opinion import verifier_for
from evidencekit.core.evidence import Evidence, digest
from evidencekit.core.outcomes import NotFoundError, UsageError
from evidencekit.core.text import has_words, one_line, printable
from evidencekit.language.messages import translate
from evidencekit.language.scripts import language_of
from evidencekit.models.vision import file_reader
from evidencekit.retrieval.dense import Neighbours
from evidencekit.retrieval.folder_sync import has_changed, is_under
from evidencekit.retrieval.index import Entry, Hit
from evidencekit.retrieval.ranking import Ranking, rank
from evidencekit.retrieval.vectors import StoredVectors
from kb_qa.answering import compose
from kb_qa.config import Settings
from kb_qa.embedders import EmbeddingError
from kb_qa.ingesting import Ingestion
from kb_qa.keys import ApiKeys
from kb_qa.records import Answer, Ingested, source_of
from kb_qa.wiring import open_local_models, open_model, open_passages, open_repository, open_vectors

Progress = Callable[[str, int, int], None]  # stage, done, total
_CHARACTERS = 3000  # of evidence for one answer
_CONTEXT = 600  # characters of the earlier question that a follow-up is read with
_LISTED_STALE = 5
_ANSWERING = 2  # raise it when answers are chosen or checked differently, so that none is served from the cache


def _checked(question: str) -> str:
    question = one_line(question)
    if len(question) > MAX_QUESTION or not has_words(question):
        raise UsageError(f"a question needs some words, and at most {MAX_QUESTION:,} characters")
    return question


@dataclass
class _Trace:
    """The stages of one answer, and how long each took."""

    heard: Callable[[str, Any], None]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    milliseconds: dict[str, int] = field(default_factory=dict)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self.heard("stage", {"id": self.id, "stage": name})
        started = time.monotonic()
        yield
        self.milliseconds[name] = round(1000 * (time.monotonic() - started))

    def line(self, answer: Answer, caller: str) -> str:
        outcome = {"status": answer.status, "cached": answer.cached, "ms": self.milliseconds}
        return json.dumps({"trace_id": self.id, "caller": caller, **outcome})


class KnowledgeBase:
    """Ingests documents, and answers from them. `log` is given a line of JSON for each answer.

    with KnowledgeBase() as kb:
        await kb.ingest([Path("handbook")])
        answer = await kb.ask("How long is parental leave?")
    """

    def __init__(self, settings: Settings | None = None, log: Callable[[str], None] = lambda line: None) -> None:
        self.settings = settings or Settings.load()
        self.store = open_repository(self.settings.kb_home)
        self.index = open_passages(self.settings.kb_home)
        self.keys = ApiKeys(self.store, self.settings.kb_requests_per_minute)
        self._models = open_local_models(self.settings)
        self.dense = open_vectors(self.settings, self.index, self._models)
        self._log = log
        self._rereading = threading.Lock()
        self._has_reread = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.index.close()
        self.store.close()

    def _mismatch(self) -> str | None:
        other = self.dense.built_with() if self.dense else None
        if other is None:
            return None
        return f"the index was embedded with {other}, but another model is set now; run `kb-qa ingest --reindex`"

    async def ingest(
        self, paths: list[Path], *, reindex: bool = False, progress: Progress = lambda *_: None
    ) -> Ingested:
        """Read what is new or changed, and drop what has gone. With no paths, all that was ingested before."""
        roots = self._roots(paths)
        if not reindex and (mismatch := self._mismatch()):
            raise UsageError(mismatch)
        ingestion = Ingestion(self.store, self.index, self.dense)
        async with open_model(self.settings) as client:
            steps = ingestion.steps(roots, file_reader(self.settings, client), reindex)
            while step := await asyncio.to_thread(next, steps, None):
                progress(*step)
        return ingestion.report

    def _roots(self, paths: list[Path]) -> list[Path]:
        known = self.store.roots()
        roots = [path.expanduser().resolve() for path in paths] or known
        if not roots:
            raise UsageError("say what to ingest: kb-qa ingest FOLDER")
        for root in roots:
            was_ingested = any(map(root.is_relative_to, known))  # then its having gone is a change like any other
            if not root.exists() and not was_ingested:
                raise UsageError(f"no such file or folder: {root}")
        return roots

    def forget(self, path: Path) -> int:
        """Take a file or a folder out, and return how many files that was."""
        root = path.expanduser().resolve()
        keys = [key for key in self.index.entries() if is_under(key, root)]
        roots = [known for known in self.store.roots() if known.is_relative_to(root)]
        if not keys and not roots:
            raise NotFoundError(f"nothing under {path} is in the knowledge base")
        self.index.remove(keys)
        for known in roots:
            self.store.set_root(known, kept=False)
        return len(keys)

    def documents(self) -> list[dict[str, Any]]:
        """List every file, with what went wrong in reading it."""
        listed = []
        for key, entry in sorted(self.index.entries().items()):
            problem = str(entry.problem) if entry.problem else None
            listed.append({"source": source_of(key), "passages": entry.passages, "problem": problem})
        return listed

    def ranking(self, part: SubQuestion, warnings: list[str]) -> Ranking:
        """Rank passages. A file that has changed since it was ingested is left out, and named in `warnings`."""
        self._keep_up_with_readers()
        if not self.index.size():
            raise UsageError("the knowledge base is empty; run `kb-qa ingest FOLDER`")
        ranking = rank([self.index], part.text, part.context, self._models, self._neighbours(part, warnings))
        entries = {hit.entry.key: hit.entry for hit in ranking.hits}
        stale = [key for key, entry in entries.items() if _is_stale(entry)]
        for key in stale[:_LISTED_STALE]:
            warnings.append(f"{source_of(key)} has changed or gone, and was left out; run `kb-qa ingest`.")

        return replace(ranking, hits=[hit for hit in ranking.hits if hit.entry.key not in stale])

    def _keep_up_with_readers(self) -> None:
        """Readers change only with an upgrade, so once in a process is enough."""
        with self._rereading:
            if not self._has_reread:
                Ingestion(self.store, self.index, self.dense).reread_outdated()
                self._has_reread = True

    def _neighbours(self, part: SubQuestion, warnings: list[str]) -> Neighbours | None:
        problem = self._mismatch()
        if self.dense and not problem:
            try:
                return self.dense.search(part.whole)
            except EmbeddingError as error:
                problem = str(error)
        if problem:
            warnings.append(f"Searched without vectors: {problem}.")
        return None

    def search(self, question: str, top: int, warnings: list[str]) -> list[dict[str, Any]]:
        """Return the passages that match best, each with its place."""
        ranking = self.ranking(SubQuestion(_checked(question)), warnings)
        return [_describe(hit) for hit in ranking.hits[:top] if hit.score > 0]

    def select(self, part: SubQuestion, characters: int, warnings: list[str]) -> Selection:
        """Choose quotes for a sub-question, of about `characters` in all."""
        meant, ranking = settle(replace(part, text=_checked(part.text)), lambda each: self.ranking(each, warnings))
        return choose(ranking, meant, characters)

    async def ask(
        self,
        question: str,
        after: str | None = None,
        caller: str = "",
        heard: Callable[[str, Any], None] = lambda *_: None,
    ) -> Answer:
        """Answer with citations, or refuse. `after` is the id of the answer that this question follows."""
        question = _checked(question)
        trace = _Trace(heard)
        with trace.stage("cache"):
            parts = await asyncio.to_thread(self._parts, question, after)
            key = await asyncio.to_thread(self._cache_key, parts)
            answer = await asyncio.to_thread(self._cached, key)
        if answer is None:
            answer = await self._answer(question, parts, trace)
        answer.id = trace.id
        answer.question = question
        worth_caching = not answer.warnings and not answer.cached
        await asyncio.to_thread(self.store.save, answer, caller, key if worth_caching else None)
        self._log(trace.line(answer, caller))
        return answer

    def _parts(self, question: str, after: str | None) -> list[SubQuestion]:
        earlier = self.store.answer(after).understood_as[-_CONTEXT:] if after else ""
        return [follow_up(part, earlier) for part in split_question(question)]

    async def _answer(self, question: str, parts: list[SubQuestion], trace: _Trace) -> Answer:
        warnings: list[str] = []
        found = []
        with trace.stage("retrieve"):
            for part in parts:
                selection = await asyncio.to_thread(self.select, part, _CHARACTERS // len(parts), warnings)
                found.append((SubQuestion(part.text, selection.context), selection))
        with trace.stage("answer"):
            async with open_model(self.settings) as client:
                verifier = verifier_for(self.settings, self._models, client)
                answer = await compose(question, found, client, verifier, self._models)
        if self._models and self._models.problems:
            warnings.append(translate("answer.lexical_only", language_of(question), detail=self._models.problems[0]))
        answer.warnings = list(dict.fromkeys(warnings + answer.warnings))
        return answer

    def _cache_key(self, parts: list[SubQuestion]) -> str:
        self._keep_up_with_readers()
        vectors = StoredVectors(self.index).generation()
        return digest(repr([_ANSWERING, parts, self.index.generation(), vectors, self.settings.model_dump_json()]))

    def _cached(self, key: str) -> Answer | None:
        """The key covers the index, but a cited file can have changed since the last ingest."""
        answer = self.store.cached(key)
        if answer and all(self._is_current(item.url, item.sha256) for item in answer.evidence):
            return answer.model_copy(update={"cached": True})
        return None

    def _is_current(self, url: str, sha256: str) -> bool:
        entry = self.index.entry(url)
        return entry is not None and entry.sha256 == sha256 and not _is_stale(entry)

    def current_text(self, url: str, sha256: str) -> str:
        """Return a cited document's text, if it is still what was cited."""
        text = self.index.text_at(url)
        if text is None or not self._is_current(url, sha256):
            raise NotFoundError("the document has changed or gone since this answer; ask again")
        return text

    def cited(self, answer_id: str, number: int) -> tuple[Evidence, str]:
        """Return one source of an answer, and its document's text."""
        for item in self.store.answer(answer_id).evidence:
            if item.id == number:
                return item, self.current_text(item.url, item.sha256)
        raise NotFoundError(f"this answer has no source {number}")

    def rate(self, answer_id: str, helpful: bool, comment: str) -> None:
        """Record whether an answer helped."""
        self.store.rate(answer_id, helpful, printable(comment))

    def feedback(self) -> list[dict[str, Any]]:
        """List what people have said of answers."""
        return self.store.feedback()


def _is_stale(entry: Entry) -> bool:
    return has_changed(Path(source_of(entry.key)), entry.fingerprint)


def _describe(hit: Hit) -> dict[str, Any]:
    return {
        "source": source_of(hit.entry.url),
        "page": hit.passage.page,
        "text": hit.passage.body,
        "score": round(hit.score, 4),
        "location": hit.passage.location,
        "section": hit.passage.section,
    }
