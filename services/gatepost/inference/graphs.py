"""Reads a graph's fingerprint, and rewrites a graph so that TensorRT can take its input."""

import hashlib
from contextlib import suppress
from pathlib import Path

import onnx
from google.protobuf.message import DecodeError

from gatepost.inference.runtime import INPUT

FINGERPRINT = "fingerprint"
"""The key of the metadata in which a rewritten graph keeps the fingerprint of the file that it came from."""
FLOAT_INPUT = f"{INPUT}.float"


def fingerprint(path: Path) -> str:
    """A short hash that names a network. A rewrite that changes no output leaves it as it was."""
    data = path.read_bytes()
    with suppress(DecodeError):  # A damaged graph is reported when it is loaded.
        for entry in onnx.load_from_string(data).metadata_props:
            if entry.key == FINGERPRINT:
                return str(entry.value)
    return hashlib.sha256(data).hexdigest()[:16]


def cast_first(graph: onnx.GraphProto) -> bool:
    """Makes a Cast the only reader of the uint8 input, as TensorRT demands. Returns whether the graph changed.

    What came before the old Cast only moves pixels or counts them, so no output changes.
    """
    readers = [node for node in graph.node if INPUT in node.input]
    if all(node.op_type == "Cast" for node in readers):
        return False
    for node in readers:
        node.input[:] = [FLOAT_INPUT if name == INPUT else name for name in node.input]
    moved = {name for node in readers if node.op_type == "Transpose" for name in node.output}
    for value in graph.value_info:
        if value.name in moved:
            value.type.tensor_type.elem_type = onnx.TensorProto.FLOAT
    graph.node.insert(0, onnx.helper.make_node("Cast", [INPUT], [FLOAT_INPUT], to=onnx.TensorProto.FLOAT))
    return True


def servable(path: Path) -> bytes:
    """A graph's file, rewritten to cast first if it does not, under the same fingerprint."""
    data = path.read_bytes()
    with suppress(DecodeError):  # It may still be being copied. Triton refuses it, and keeps what it has.
        model = onnx.load_from_string(data)
        if cast_first(model.graph):
            model.metadata_props.add(key=FINGERPRINT, value=fingerprint(path))
            return bytes(model.SerializeToString())
    return data
