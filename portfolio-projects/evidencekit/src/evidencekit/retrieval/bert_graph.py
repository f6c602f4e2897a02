"""Turn a BERT checkpoint (safetensors) into an 8-bit ONNX graph.

The models' makers publish safetensors, and PyTorch would be most of the install. Word vectors stay outside
the graph, in a memory-mapped file, so that loading a model reads a few megabytes.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidencekit.retrieval import onnx_file


def _tensors(path: Path) -> dict[str, NDArray[np.float32]]:
    with path.open("rb") as stream:
        size = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(size))
    return {
        name.removeprefix("bert."): np.memmap(
            path, "<f4", "r", 8 + size + item["data_offsets"][0], tuple(item["shape"])
        )
        for name, item in header.items()
        if item.get("dtype") == "F32"
    }


class _Graph:
    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        self.weights = weights
        self.nodes: list[bytes] = []
        self.constants: list[bytes] = []

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(onnx_file.tensor(f"c{len(self.constants)}", array))
        return f"c{len(self.constants) - 1}"

    def op(self, kind: str, *inputs: str, domain: str = onnx_file.CONTRIB, **attributes: Any) -> str:
        self.nodes.append(onnx_file.node(kind, inputs, f"n{len(self.nodes)}", domain, attributes))
        return f"n{len(self.nodes) - 1}"

    def linear(self, x: str, name: str) -> str:
        weight = np.asarray(self.weights[f"{name}.weight"]).T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-9) / 63  # seven bits: eight overflow on CPUs without VNNI
        small = self.constant(np.round(weight / scale).astype(np.int8))
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.op("DynamicQuantizeMatMul", x, small, self.constant(scale.astype(np.float32)), "", bias)

    def norm(self, x: str, skip: str, name: str) -> str:
        gain, bias = (self.constant(self.weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self.op("SkipLayerNormalization", x, skip, gain, bias, epsilon=1e-12)


def convert(source: Path, target: Path) -> None:
    """Write graph.onnx, words.npy and extras.npz for the checkpoint in `source`."""
    config = json.loads((source / "config.json").read_text("utf-8"))
    weights = _tensors(source / "model.safetensors")
    graph = _Graph(weights)
    x = graph.norm("words", "places", "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        projected = [graph.linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = graph.op("MultiHeadAttention", *projected, num_heads=config["num_attention_heads"])
        x = graph.norm(graph.linear(attended, f"{layer}.attention.output.dense"), x, f"{layer}.attention.output")
        inner = graph.op("Gelu", graph.linear(x, f"{layer}.intermediate.dense"))
        x = graph.norm(graph.linear(inner, f"{layer}.output.dense"), x, f"{layer}.output")
    shape: list[str | int] = [1, "length", config["hidden_size"]]
    (target / "graph.onnx").write_bytes(onnx_file.model(graph.nodes, graph.constants, ["words", "places"], x, shape))
    np.save(target / "words.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))
    kept = ("pooler", "classifier", "embeddings.position_embeddings", "embeddings.token_type")
    extras: dict[str, Any] = {name: value for name, value in weights.items() if name.startswith(kept)}
    np.savez(target / "extras.npz", **extras)
