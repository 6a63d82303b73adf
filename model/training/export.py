"""Writing a model folder. The ONNX graphs hold the int8 matrices, and point into the safetensors file for the rest."""

import copy
import io
import json
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from transformers.utils import logging

from typomine.model.candidates.proposals import AMOUNTS, CATEGORIES
from typomine.model.network.inputs import gate_inputs
from typomine.model.network.runtime import GRAPHS, WEIGHTS_FILE
from typomine.model.network.transformer import TypomineModel
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.data.rows import ROW, row_inputs
from typomine.model.training.quantization import quantize
from typomine.spans.corpus import Corpus, excerpts

LARGE_TABLES = ("words.pieces.weight", "gate.pieces.weight")
SAMPLE_ROWS = 64
_TWO_FREE_AXES = ("rows", "row_styles", "counts")


def _byte_ranges(weights: Path) -> dict[str, tuple[int, int]]:
    """A safetensors file is the size of its header, the header in JSON, then the tensors."""
    with weights.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(size))
    spans = {name: entry["data_offsets"] for name, entry in header.items() if name != "__metadata__"}
    return {name: (8 + size + start, end - start) for name, (start, end) in spans.items()}


class _Part(nn.Module):
    def __init__(self, network: TypomineModel, name: str) -> None:
        super().__init__()
        self.network, self.name = network, name

    def forward(self, *inputs: Tensor) -> Tensor:
        output: Tensor = getattr(self.network, self.name)(*inputs)
        return output


def _graph(network: TypomineModel, name: str, inputs: dict[str, Tensor]) -> onnx.ModelProto:
    buffer = io.BytesIO()
    free = {given: {axis: f"{given}_{axis}" for axis in range(1 + (given in _TWO_FREE_AXES))} for given in inputs}
    with warnings.catch_warnings(action="ignore"):  # tracing warns of every shape that it reads
        torch.onnx.export(
            _Part(network, name).eval(),
            tuple(inputs.values()),
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=["output"],
            dynamic_axes=free | {"output": {axis: f"output_{axis}" for axis in range(1 + (name in ("gate", "edits")))}},
            do_constant_folding=False,  # which would rename the weights
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())


def _point_at_weights(model: onnx.ModelProto, ranges: dict[str, tuple[int, int]]) -> onnx.ModelProto:
    for weight in model.graph.initializer:
        name, stored = weight.name, weight.name.removeprefix("network.")
        if stored not in ranges:
            continue
        offset, length = ranges[stored]
        weight.ClearField("raw_data")
        weight.name, weight.data_type, weight.data_location = f"{name}.half", weight.FLOAT16, weight.EXTERNAL
        for key, value in (("location", WEIGHTS_FILE), ("offset", offset), ("length", length)):
            weight.external_data.add(key=key, value=str(value))
        at, half, full = 0, weight.name, name
        if stored in LARGE_TABLES:  # widening all of it would slow every start, so the rows that are read get widened
            [(index, lookup)] = [(index, node) for index, node in enumerate(model.graph.node) if name in node.input]
            at, half, full = index + 1, f"{name}.rows", lookup.output[0]
            lookup.input[0], lookup.output[0] = weight.name, half
        model.graph.node.insert(at, onnx.helper.make_node("Cast", [half], [full], to=weight.FLOAT))
    for node in model.graph.node:
        node.ClearField("doc_string")  # the traceback of the export, with this machine's paths
    return model


def _samples(network: TypomineModel, lexicon: Lexicon, corpus: Corpus) -> dict[str, dict[str, Tensor]]:
    """Inputs for each graph, from real text."""
    starts, config = np.linspace(0, len(corpus.words), SAMPLE_ROWS, endpoint=False).astype(np.intp), network.config
    text, _ = excerpts(corpus, starts, starts + ROW - 1 - (np.arange(SAMPLE_ROWS) == 0))
    gate, rows = (
        {
            name: torch.from_numpy(array.astype(np.int64) if array.itemsize > 1 else array)
            for name, array in each.items()
        }
        for each in (gate_inputs(lexicon, text, config.gate_buckets), row_inputs(lexicon, text, config.buckets)[0])
    )
    count = len(text.words)
    given = {"states": torch.zeros(count, config.hidden_size), "vectors": network.words(rows["pieces"]).detach()}
    evidence, none = torch.zeros(5, AMOUNTS + CATEGORIES, dtype=torch.uint8), torch.zeros(5, 4, dtype=torch.long)
    return {
        "screen": {"evidence": evidence},
        "gate": gate,
        "words": {"pieces": rows["pieces"]},
        "encoder": {"vectors": given["vectors"]}
        | {name: rows[name] for name in ("styles", "rows", "row_styles")}
        | {"asked": rows["rows"].flatten().nonzero()[:, 0]},
        "edits": given
        | {"written": rows["rows"].flatten()}
        | {name: rows[name] for name in ("confusions", "joined", "fillers")},
        "judge": given | {"sites": none[:, 0], "phrases": none, "evidence": evidence},
    }


def export(network: TypomineModel, folder: Path, lexicon: Lexicon, corpus: Corpus) -> None:
    """`corpus` shows which ranges the int8 layers need."""
    logging.disable_progress_bar()
    network = copy.deepcopy(network)
    nn.Module.to(network, "cpu", torch.float16)
    nn.Module.eval(network)
    network.save_pretrained(folder)
    nn.Module.to(network, torch.float32)
    samples, ranges = _samples(network, lexicon, corpus), _byte_ranges(folder / WEIGHTS_FILE)
    quantize(
        [network.encoder, network.gate],
        lambda: (network.encoder(**samples["encoder"]), network.gate(**samples["gate"])),
    )
    for name in GRAPHS:
        graph = _point_at_weights(_graph(network, name, samples[name]), ranges)
        (folder / f"{name}.onnx").write_bytes(graph.SerializeToString())
