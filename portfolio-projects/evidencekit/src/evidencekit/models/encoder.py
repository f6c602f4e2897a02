"""Run a converted BERT model: as an embedding model, or as a judge of question and passage together."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
_LONGEST = 256  # tokens of a text
_LONGEST_QUESTION = 96
_MOST_CHARACTERS_A_TOKEN = 8
_THREADS = min(4, os.cpu_count() or 1)


class Encoder:
    """Runs one ONNX model, to embed texts or to judge them against a question.

    Texts run one at a time: there is no padding to pay for, and a score never depends on its batch.
    """

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            (folder / "graph.onnx").read_bytes(), options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8")).compile()
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        with np.load(folder / "extras.npz") as extras:
            self._extras = dict(extras)
        self._mean = lru_cache(4096)(self._pooled)  # sub-questions share many of their candidates

    def _pooled(self, text: str) -> Vectors:
        mean: Vectors = self._run(self._ids(text, _LONGEST), []).mean(0)
        return mean

    def _ids(self, text: str, limit: int) -> list[int]:
        """Return at most `limit` token ids, keeping the separator that closes them."""
        encoded = self._tokenizer.encode(text[: limit * _MOST_CHARACTERS_A_TOKEN], padding=None, truncation=None)
        *body, separator = encoded.ids
        return [*body[: limit - 1], separator]

    def _run(self, first: list[int], second: list[int]) -> Vectors:
        ids = first + second
        segments = [0] * len(first) + [1] * len(second)
        kinds = self._extras["embeddings.token_type_embeddings.weight"][segments]
        places = self._extras["embeddings.position_embeddings.weight"][: len(ids)] + kinds
        feed = {"words": self._words[ids].astype(np.float32)[None], "places": places[None]}
        states: Vectors = self._session.run(None, feed)[0][0]
        return states

    def embed(self, texts: list[str]) -> Vectors:
        """Return unit vectors, one row for each text."""
        with ThreadPoolExecutor(_THREADS) as pool:
            means = np.stack(list(pool.map(self._mean, texts)))
        unit: Vectors = means / np.linalg.norm(means, axis=1, keepdims=True)
        return unit

    def judge(self, question: str, texts: list[str]) -> list[float]:
        """Return a cross-encoder's logit for each text: above zero, it probably answers the question."""
        asked = self._ids(question, _LONGEST_QUESTION)
        weights = self._extras

        def logit(text: str) -> float:
            first = self._run(asked, self._ids(text, _LONGEST)[1:])[0]
            pooled = np.tanh(np.einsum("ij,j", weights["pooler.dense.weight"], first) + weights["pooler.dense.bias"])
            return float((weights["classifier.weight"][0] * pooled).sum() + weights["classifier.bias"][0])

        with ThreadPoolExecutor(_THREADS) as pool:
            return list(pool.map(logit, texts))
