"""`--local`: kb-qa's multilingual models. What they have worked out is kept on disk, so only a first run is slow."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from evidencekit.core.outcomes import UsageError
from evidencekit.hosting.terminal import err

if TYPE_CHECKING:
    from evidencekit.models.local.catalogue import Job
    from evidencekit.models.local.encoder import Encoder
    from evidencekit.models.local.models import LocalModels

T = TypeVar("T")


def embed(texts: list[str]) -> NDArray[np.float64]:
    """One unit vector for each text."""
    model = _model("embedding")
    return np.array(_remembered(model.name, texts, lambda new: model.embed(new).tolist()))


def relevance(question: str, texts: list[str]) -> list[float]:
    """The cross-encoder's score for each text. Above zero, it probably answers the question."""
    model = _model("reranking")
    return _remembered(model.name + question, texts, lambda new: model.judge(question, new))


def entailment(source: str, claim: str) -> float:
    """How probably the claim follows from the source."""
    model = _model("entailment")
    scores = _remembered(model.name, [(source, claim)], lambda new: [each.entailed for each in model.entail(new)])
    return float(scores[0])


@cache
def _models() -> "LocalModels":
    from coursekit.mock import env_file
    from evidencekit.core.settings import SharedSettings  # a lesson without --local has none of this installed
    from evidencekit.models.local.models import LocalModels

    return LocalModels(SharedSettings.load(env_file()).model_cache, multilingual=True, notice=err)


def _model(job: "Job") -> "Encoder":
    model = _models().for_job(job)
    if model is None:
        raise UsageError(f"--local needs a model for {job}: {'; '.join(_models().problems)}")
    return model


def _remembered(context: str, inputs: Sequence[T], work_out: Callable[[list[T]], list[Any]]) -> list[Any]:
    keys = [hashlib.sha256(repr((context, each)).encode()).hexdigest() for each in inputs]
    with closing(sqlite3.connect(_models().folder / "rag-lessons.sqlite", timeout=60)) as store, store:
        store.execute("CREATE TABLE IF NOT EXISTS known (key TEXT PRIMARY KEY, value TEXT)")
        rows = store.execute("SELECT * FROM known WHERE key IN (SELECT value FROM json_each(?))", [json.dumps(keys)])
        known = dict(rows.fetchall())
        missing = {key: each for key, each in zip(keys, inputs, strict=True) if key not in known}
        if missing:
            values = work_out(list(missing.values()))
            new = dict(zip(missing, map(json.dumps, values), strict=True))
            store.executemany("INSERT OR IGNORE INTO known VALUES (?, ?)", new.items())
            known.update(new)
    return [json.loads(known[key]) for key in keys]
