"""Export a transformers checkpoint to ONNX: `python export_script.py AUTO_CLASS CHECKPOINT TARGET`.

It runs in an interpreter that has PyTorch, which need not have this project. So it imports none of it.
"""

import sys
from pathlib import Path
from typing import Any

_OPSET = 17  # the first with LayerNormalization as one operator
_OUTPUTS = {
    "AutoModel": ["last_hidden_state"],
    "AutoModelForSequenceClassification": ["logits"],
    "AutoModelForQuestionAnswering": ["start_logits", "end_logits"],
}


def export(auto_class: str, checkpoint: Path, target: Path) -> None:
    """Write model.onnx and tokenizer.json into `target`. No code that came with the checkpoint is run."""
    import torch
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(checkpoint, trust_remote_code=False)
    model, loading = getattr(transformers, auto_class).from_pretrained(
        checkpoint,
        attn_implementation="eager",
        dtype=torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
    )
    untrained = [name for name in loading["missing_keys"] if not name.startswith("pooler.")]
    if untrained:
        sys.exit(f"it was trained for another task: it has no {min(untrained)}")
    example = dict(tokenizer("An example question?", "And a passage to go with it.", return_tensors="pt"))
    outputs = _OUTPUTS[auto_class]

    def forward(_: Any, *tensors: Any) -> tuple[Any, ...]:
        result = model(**dict(zip(example, tensors, strict=True)))
        return tuple(result[name] for name in outputs)

    by_position = type("ByPosition", (torch.nn.Module,), {"forward": forward})()
    by_position.model = model
    torch.onnx.export(
        by_position.eval(),
        tuple(example.values()),
        target / "model.onnx",
        input_names=list(example),
        output_names=outputs,
        dynamic_axes={name: {1: "length"} for name in example},
        opset_version=_OPSET,
        dynamo=False,
    )
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
