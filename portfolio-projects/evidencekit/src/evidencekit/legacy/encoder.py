"""The released `Encoder`, which also runs what `bert_graph.convert` writes."""

from pathlib import Path

import numpy as np

from evidencekit.legacy import StandsForItsBase
from evidencekit.models.local import encoder
from evidencekit.models.local.encoder import Vectors

_LONGEST = 256  # tokens of a text
_LONGEST_QUESTION = 96


class Encoder(encoder.Encoder, metaclass=StandsForItsBase):
    """Runs a converted model of either format."""

    def __init__(self, folder: Path) -> None:
        self._is_first_format = (folder / "graph.onnx").exists()
        if not self._is_first_format:
            super().__init__(folder)
            return
        import onnxruntime
        from tokenizers import Tokenizer

        self._session = onnxruntime.InferenceSession(folder / "graph.onnx", providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        with np.load(folder / "extras.npz") as extras:
            self._extras = dict(extras)

    def _ids(self, text: str, limit: int) -> list[int]:
        *body, separator = self._tokenizer.encode(text, padding=None, truncation=None).ids
        return [*body[: limit - 1], separator]

    def _states(self, first: list[int], second: list[int]) -> Vectors:
        ids = first + second
        kinds = self._extras["embeddings.token_type_embeddings.weight"][[0] * len(first) + [1] * len(second)]
        places = self._extras["embeddings.position_embeddings.weight"][: len(ids)] + kinds
        feed = {"words": self._words[ids].astype(np.float32)[None], "places": places[None]}
        states: Vectors = self._session.run(None, feed)[0][0]
        return states

    def embed(self, texts: list[str]) -> Vectors:
        """Return unit vectors, one row for each text."""
        if not self._is_first_format:
            return super().embed(texts)
        means = np.stack([self._states(self._ids(text, _LONGEST), []).mean(0) for text in texts])
        unit: Vectors = means / np.linalg.norm(means, axis=1, keepdims=True)
        return unit

    def judge(self, question: str, texts: list[str]) -> list[float]:
        """Return a cross-encoder's logit for each text."""
        if not self._is_first_format:
            return super().judge(question, texts)
        asked = self._ids(question, _LONGEST_QUESTION)
        weights = self._extras
        logits = []
        for text in texts:
            first = self._states(asked, self._ids(text, _LONGEST)[1:])[0]
            pooled = np.tanh(weights["pooler.dense.weight"] @ first + weights["pooler.dense.bias"])
            logits.append(float(weights["classifier.weight"][0] @ pooled + weights["classifier.bias"][0]))
        return logits
