"""Write an ONNX model: the few messages of onnx.proto that a BERT graph needs.

The `onnx` package would add 15 MB to the install for this alone, so only the tests use it, as the judge.
"""

import struct
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import NDArray

CONTRIB = "com.microsoft"  # ONNX Runtime's fused operators
_ELEMENT_TYPES = {"float32": 1, "int8": 3}
_FLOAT_ATTRIBUTE, _INT_ATTRIBUTE = 1, 2

Field = tuple[int, int | float | str | bytes]  # its number in onnx.proto, and its value


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def _message(*fields: Field) -> bytes:
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [_varint(number << 3), _varint(value)]
        elif isinstance(value, float):
            parts += [_varint(number << 3 | 5), struct.pack("<f", value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [_varint(number << 3 | 2), _varint(len(data)), data]
    return b"".join(parts)


def tensor(name: str, array: NDArray[Any]) -> bytes:
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return _message(*((1, size) for size in array.shape), (2, _ELEMENT_TYPES[array.dtype.name]), (8, name), (9, data))


def node(kind: str, inputs: Sequence[str], output: str, domain: str, attributes: Mapping[str, int | float]) -> bytes:
    written = [
        _message((1, name), (3, value), (20, _INT_ATTRIBUTE))
        if isinstance(value, int)
        else _message((1, name), (2, value), (20, _FLOAT_ATTRIBUTE))
        for name, value in attributes.items()
    ]
    return _message(*((1, name) for name in inputs), (2, output), (4, kind), *((5, a) for a in written), (7, domain))


def _port(name: str, shape: Sequence[int | str]) -> bytes:
    dimensions = _message(*((1, _message((1 if isinstance(size, int) else 2, size))) for size in shape))
    return _message((1, name), (2, _message((1, _message((1, _ELEMENT_TYPES["float32"]), (2, dimensions))))))


def model(
    nodes: list[bytes], constants: list[bytes], inputs: Sequence[str], output: str, shape: Sequence[int | str]
) -> bytes:
    """Every input, and the output, is float32 of this `shape`."""
    graph = _message(
        *((1, item) for item in nodes),
        (2, "bert"),
        *((5, item) for item in constants),
        *((11, _port(name, shape)) for name in inputs),
        (12, _port(output, shape)),
    )
    return _message((1, 9), (7, graph), (8, _message((1, ""), (2, 17))), (8, _message((1, CONTRIB), (2, 1))))
