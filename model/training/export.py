"""Writing a model folder. The ONNX graphs hold no weights: they point into the one safetensors file."""

import copy
import io
import json
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from transformers.utils import logging

from typomine.model.candidates.evidence import WINDOW
from typomine.model.candidates.proposals import AMOUNTS, CATEGORIES
from typomine.model.network.characters import PIECES
from typomine.model.network.runtime import JUDGE_FILE, SCREEN_FILE, WEIGHTS_FILE
from typomine.model.network.transformer import TypomineModel
from typomine.spans.reading import Style

LARGE_TABLE = "words.pieces.weight"


def _byte_ranges(weights: Path) -> dict[str, tuple[int, int]]:
    """A safetensors file is the size of its header, the header in JSON, then the tensors."""
    with weights.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    spans = {name: entry["data_offsets"] for name, entry in header.items() if name != "__metadata__"}
    return {name: (8 + size + start, end - start) for name, (start, end) in spans.items()}


def _graph(module: nn.Module, inputs: dict[str, tuple[str, Tensor]]) -> onnx.ModelProto:
    buffer = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # tracing warns of every shape that it reads
        torch.onnx.export(
            module,
            tuple(tensor for _, tensor in inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=["logits"],
            dynamic_axes={name: {0: axis} for name, (axis, _) in inputs.items()} | {"logits": {0: "proposals"}},
            do_constant_folding=False,  # which would rename the weights
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def _point_at_weights(model: onnx.ModelProto, ranges: dict[str, tuple[int, int]], prefix: str) -> onnx.ModelProto:
    for weight in model.graph.initializer:
        name = weight.name
        offset, length = ranges[prefix + name]
        weight.ClearField("raw_data")
        weight.name, weight.data_type, weight.data_location = f"{name}.half", weight.FLOAT16, weight.EXTERNAL
        for key, value in (("location", WEIGHTS_FILE), ("offset", offset), ("length", length)):
            weight.external_data.add(key=key, value=str(value))
        at, half, full = 0, weight.name, name
        if name == LARGE_TABLE:  # widening all of it would slow every start, so the rows that are read get widened
            [(index, lookup)] = [(index, node) for index, node in enumerate(model.graph.node) if name in node.input]
            at, half, full = index + 1, f"{name}.rows", lookup.output[0]
            lookup.input[0], lookup.output[0] = weight.name, half
        model.graph.node.insert(at, onnx.helper.make_node("Cast", [half], [full], to=weight.FLOAT))
    for node in model.graph.node:
        node.ClearField("doc_string")  # the traceback of the export, with this machine's paths
    return model


def export(network: TypomineModel, folder: Path) -> None:
    logging.disable_progress_bar()
    network = copy.deepcopy(network)
    nn.Module.to(network, "cpu", torch.float16)
    nn.Module.eval(network)
    network.save_pretrained(folder)
    nn.Module.to(network, torch.float32)

    def zeros(*shape: int) -> Tensor:
        return torch.zeros(shape, dtype=torch.long)

    evidence = {"evidence": ("proposals", zeros(5, AMOUNTS + CATEGORIES).byte())}
    inputs = {
        "pieces": ("words", zeros(9, PIECES)),
        "sides": ("sites", zeros(3, 2, WINDOW)),
        "style": ("sites", zeros(3, 2, WINDOW, len(Style))),
        "sites": ("proposals", zeros(5)),
        "phrases": ("proposals", zeros(5, 4)),
    }
    ranges = _byte_ranges(folder / WEIGHTS_FILE)
    for name, module, given, prefix in (
        (SCREEN_FILE, network.screen, evidence, "screen."),
        (JUDGE_FILE, network, inputs | evidence, ""),
    ):
        (folder / name).write_bytes(_point_at_weights(_graph(module, given), ranges, prefix).SerializeToString())
