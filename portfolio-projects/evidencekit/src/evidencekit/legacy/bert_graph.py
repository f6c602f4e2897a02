"""Turn a BERT checkpoint (safetensors) into an 8-bit ONNX graph.

The models' makers publish safetensors, and PyTorch would be most of the install. Word vectors stay outside
the graph, in a memory-mapped file, so that loading a model reads a few megabytes.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evidencekit.legacy import onnx_file


def _tensors(path: Path) -> dict[str, NDArray[np.float32]]:
    """Map a safetensors file: eight bytes of length, a JSON header of that length, and then the data."""
    with path.open("rb") as stream:
        header_size = int.from_bytes(stream.read(8), "little")
        header = json.loads(stream.read(header_size))
    tensors: dict[str, NDArray[np.float32]] = {}
    for name, item in header.items():
        if item.get("dtype") == "F32":
            offset = 8 + header_size + item["data_offsets"][0]
            tensors[name.removeprefix("bert.")] = np.memmap(path, "<f4", "r", offset, tuple(item["shape"]))
    return tensors


class _Graph:
    def __init__(self, weights: dict[str, NDArray[np.float32]]) -> None:
        self.weights = weights
        self.nodes: list[bytes] = []
        self.constants: list[bytes] = []

    def constant(self, array: NDArray[Any]) -> str:
        name = f"c{len(self.constants)}"
        self.constants.append(onnx_file.tensor(name, array))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(onnx_file.node(kind, inputs, output, onnx_file.CONTRIB, attributes))
        return output

    def linear(self, x: str, name: str) -> str:
        weight = np.asarray(self.weights[f"{name}.weight"]).T
        scale = np.maximum(np.abs(weight).max(axis=0), 1e-9) / 63  # seven bits: eight overflow on CPUs without VNNI
        small = self.constant(np.round(weight / scale).astype(np.int8))
        bias = self.constant(self.weights[f"{name}.bias"])
        return self.op("DynamicQuantizeMatMul", x, small, self.constant(scale.astype(np.float32)), "", bias)

    def norm(self, x: str, skip: str, name: str) -> str:
        gain = self.constant(self.weights[f"{name}.LayerNorm.weight"])
        bias = self.constant(self.weights[f"{name}.LayerNorm.bias"])
        return self.op("SkipLayerNormalization", x, skip, gain, bias, epsilon=1e-12)

    def layer(self, x: str, name: str, heads: int) -> str:
        projected = [self.linear(x, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.op("MultiHeadAttention", *projected, num_heads=heads)
        x = self.norm(self.linear(attended, f"{name}.attention.output.dense"), x, f"{name}.attention.output")
        inner = self.op("Gelu", self.linear(x, f"{name}.intermediate.dense"))
        return self.norm(self.linear(inner, f"{name}.output.dense"), x, f"{name}.output")


def convert(source: Path, target: Path) -> None:
    """Write graph.onnx, words.npy and extras.npz for the checkpoint in `source`."""
    config = json.loads((source / "config.json").read_text("utf-8"))
    weights = _tensors(source / "model.safetensors")

    graph = _Graph(weights)
    x = graph.norm("words", "places", "embeddings")
    for number in range(config["num_hidden_layers"]):
        x = graph.layer(x, f"encoder.layer.{number}", config["num_attention_heads"])
    shape: list[str | int] = [1, "length", config["hidden_size"]]
    (target / "graph.onnx").write_bytes(onnx_file.model(graph.nodes, graph.constants, ["words", "places"], x, shape))

    np.save(target / "words.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))
    kept = ("pooler", "classifier", "embeddings.position_embeddings", "embeddings.token_type")
    extras: dict[str, Any] = {name: value for name, value in weights.items() if name.startswith(kept)}
    np.savez(target / "extras.npz", **extras)
