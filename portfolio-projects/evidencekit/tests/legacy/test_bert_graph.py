import json

import numpy as np
import onnx
import onnxruntime

from evidencekit.legacy.bert_graph import convert

WIDTH, INNER, HEADS = 16, 32, 2


LAYER = "encoder.layer.0"


def checkpoint(folder):
    linear = {f"attention.self.{part}": (WIDTH, WIDTH) for part in ("query", "key", "value")}
    linear |= {"attention.output.dense": (WIDTH, WIDTH), "intermediate.dense": (INNER, WIDTH)}
    linear |= {"output.dense": (WIDTH, INNER)}
    shapes = {"embeddings.word_embeddings.weight": (10, WIDTH)}
    for name, shape in linear.items():
        shapes |= {f"{LAYER}.{name}.weight": shape, f"{LAYER}.{name}.bias": shape[:1]}
    for name in ("embeddings", f"{LAYER}.attention.output", f"{LAYER}.output"):
        shapes |= {f"{name}.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    random = np.random.default_rng(0)
    weights = {name: random.normal(0, 0.4, shape).astype("<f4") for name, shape in shapes.items()}
    header, data = {}, b""
    for name, array in weights.items():
        header[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": [len(data), len(data) + array.nbytes]}
        data += array.tobytes()
    written = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(written).to_bytes(8, "little") + written + data)
    config = {"num_hidden_layers": 1, "num_attention_heads": HEADS, "hidden_size": WIDTH}
    (folder / "config.json").write_text(json.dumps(config))
    return weights


def bert(weights, x):
    def linear(x, name):
        return x @ weights[f"{LAYER}.{name}.weight"].T + weights[f"{LAYER}.{name}.bias"]

    def norm(x, name):
        scaled = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    x = norm(x, "embeddings")
    heads = []
    for q, k, v in zip(
        *(np.split(linear(x, f"attention.self.{part}"), HEADS, 1) for part in ("query", "key", "value")), strict=True
    ):
        scores = np.exp(q @ k.T / np.sqrt(WIDTH / HEADS))
        heads.append(scores / scores.sum(1, keepdims=True) @ v)
    x = norm(x + linear(np.hstack(heads), "attention.output.dense"), f"{LAYER}.attention.output")
    inner = linear(x, "intermediate.dense")
    return norm(x + linear(inner / (1 + np.exp(-1.702 * inner)), "output.dense"), f"{LAYER}.output")


def test_a_converted_checkpoint_is_valid_onnx_and_computes_bert(tmp_path):
    weights = checkpoint(tmp_path)
    convert(tmp_path, tmp_path)
    graph = (tmp_path / "graph.onnx").read_bytes()
    onnx.checker.check_model(onnx.load_from_string(graph))
    words, places = np.random.default_rng(1).normal(size=(2, 1, 7, WIDTH)).astype(np.float32)
    states = onnxruntime.InferenceSession(graph).run(None, {"words": words, "places": places})[0][0]
    np.testing.assert_allclose(states, bert(weights, (words + places)[0]), atol=0.03)
