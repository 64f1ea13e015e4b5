"""Exports a torch network as a Triton model folder, and loads one back for fine-tuning."""

import io
import json
import struct
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import nn

from gatepost.inference.graphs import cast_first
from gatepost.inference.hub import HUB_WEIGHTS, WEIGHTS_FILE, download
from gatepost.inference.repository import CONFIG_FILE
from gatepost.inference.runtime import INPUT, OUTPUT, Model
from gatepost.inference.triton_config import base_config
from gatepost.vision.picture import Size
from gatepost.vision.views import VIEWS

HALF = ".half"


def export(network: nn.Module, model: Model, path: Path, size: Size | None = None) -> None:
    """Writes the graph to `path`, and Triton's configuration beside its version folder."""
    width, height = size or VIEWS[model].size
    example = torch.zeros(2, height, width, VIEWS[model].shape[2], dtype=torch.uint8)
    any_size = model is Model.PLATE_LOCATOR
    network = network.to(memory_format=torch.contiguous_format).eval()
    output_shape, buffer = list(network(example).shape[1:]), io.BytesIO()
    # Unfolded, every weight keeps its name and its bytes. ONNX Runtime folds them as it loads.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            (example,),
            buffer,  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_axes={
                INPUT: {0: "batch", 1: "height", 2: "width"} if any_size else {0: "batch"},
                OUTPUT: {0: "batch"},
            },
            opset_version=17,
            do_constant_folding=False,
            dynamo=False,
        )
    exported = onnx.load_from_string(buffer.getvalue())
    for dimension, size in zip(exported.graph.output[0].type.tensor_type.shape.dim[1:], output_shape, strict=True):
        dimension.dim_value = size
    cast_first(exported.graph)
    if model in HUB_WEIGHTS:
        _point_into(exported.graph, download(HUB_WEIGHTS[model]))
    else:
        _halve(exported.graph)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_bytes(exported.SerializeToString())
    partial.replace(path)
    input_shape = [-1, -1, 1] if any_size else example.shape[1:]
    (path.parents[1] / CONFIG_FILE).write_text(base_config(model, input_shape, output_shape))


def _halve(graph: onnx.GraphProto) -> None:
    """Stores the large weights as float16, which halves what is shipped. Arithmetic stays float32."""
    for tensor in graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and len(tensor.dims) == 4:
            name = tensor.name
            tensor.CopyFrom(numpy_helper.from_array(numpy_helper.to_array(tensor).astype(np.float16), name + HALF))
            graph.node.insert(0, helper.make_node("Cast", [name + HALF], [name], to=onnx.TensorProto.FLOAT))


def _point_into(graph: onnx.GraphProto, safetensors: Path) -> None:
    """Replaces each weight that the hub's file holds by its place in that file."""
    data = safetensors.read_bytes()
    start = 8 + struct.unpack_from("<Q", data)[0]
    spans = [entry["data_offsets"] for name, entry in json.loads(data[8:start]).items() if name != "__metadata__"]
    offsets = {data[start + begin : start + end]: start + begin for begin, end in spans}
    for tensor in graph.initializer:
        if tensor.raw_data in offsets:
            onnx.external_data_helper.set_external_data(
                tensor, WEIGHTS_FILE, offsets[tensor.raw_data], len(tensor.raw_data)
            )
            tensor.ClearField("raw_data")


def load_weights(network: nn.Module, path: Path) -> bool:
    """Loads a graph's weights by name. It returns False, with nothing loaded, for another architecture."""
    graph = onnx.load(path).graph
    stored = {each.name.removesuffix(HALF): numpy_helper.to_array(each) for each in graph.initializer}
    # The exporter keeps one of several equal weights and aliases the rest.
    aliases = (node for node in graph.node if node.op_type == "Identity" and node.input[0] in stored)
    stored |= {node.output[0]: stored[node.input[0]] for node in aliases}
    if not all(name in stored for name, _ in network.named_parameters()):
        return False
    state = network.state_dict()
    network.load_state_dict(state | {name: torch.tensor(stored[name]) for name in state.keys() & stored.keys()})
    return True
