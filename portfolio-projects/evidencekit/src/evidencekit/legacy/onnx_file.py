"""Write an ONNX model: the few messages of onnx.proto that a BERT graph needs.

Each field is given by its number in onnx.proto. The tests check the result with the `onnx` package.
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
    """Write seven bits a byte, the lowest first; the eighth says that more follow."""
    if value < 128:
        return bytes([value])
    return bytes([value & 127 | 128]) + _varint(value >> 7)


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
    """Write a TensorProto: a constant."""
    dimensions = [(1, size) for size in array.shape]
    data = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return _message(*dimensions, (2, _ELEMENT_TYPES[array.dtype.name]), (8, name), (9, data))


def node(kind: str, inputs: Sequence[str], output: str, domain: str, attributes: Mapping[str, int | float]) -> bytes:
    """Write a NodeProto: one operation."""
    input_fields = [(1, name) for name in inputs]
    attribute_fields = [(5, _attribute(name, value)) for name, value in attributes.items()]
    return _message(*input_fields, (2, output), (4, kind), *attribute_fields, (7, domain))


def _attribute(name: str, value: int | float) -> bytes:
    if isinstance(value, int):
        return _message((1, name), (3, value), (20, _INT_ATTRIBUTE))
    return _message((1, name), (2, value), (20, _FLOAT_ATTRIBUTE))


def _port(name: str, shape: Sequence[int | str]) -> bytes:
    """Write a ValueInfoProto: an input or an output. A dimension is a size, or the name of one that varies."""
    dimensions = [_message((1, size) if isinstance(size, int) else (2, size)) for size in shape]
    shape_message = _message(*((1, dimension) for dimension in dimensions))
    tensor_type = _message((1, _ELEMENT_TYPES["float32"]), (2, shape_message))
    return _message((1, name), (2, _message((1, tensor_type))))


def model(
    nodes: list[bytes], constants: list[bytes], inputs: Sequence[str], output: str, shape: Sequence[int | str]
) -> bytes:
    """Write a ModelProto. Every input, and the output, is float32 of this `shape`."""
    graph = _message(
        *((1, item) for item in nodes),
        (2, "bert"),
        *((5, item) for item in constants),
        *((11, _port(name, shape)) for name in inputs),
        (12, _port(output, shape)),
    )
    ir_version = 9
    standard_operators = _message((1, ""), (2, 17))
    fused_operators = _message((1, CONTRIB), (2, 1))
    return _message((1, ir_version), (7, graph), (8, standard_operators), (8, fused_operators))
