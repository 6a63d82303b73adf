"""Running the network: in onnxruntime on the CPU, which needs no torch, or in torch on a GPU."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from typomine.errors import TypomineError, needs_extra
from typomine.spans.arrays import Bytes, Floats

WEIGHTS_FILE = "model.safetensors"
GRAPHS = ("screen", "gate", "words", "encoder", "edits", "judge")  # parts of `TypomineModel`, each in NAME.onnx


class Runtime(Protocol):
    rows_per_call: int  # words, sites or proposals

    def run(self, graph: str, **inputs: NDArray[Any]) -> Floats: ...


class OnnxRuntime:
    rows_per_call = 768  # with more, a layer's states no longer fit in the processor's cache

    def __init__(self, folder: Path, graphs: Iterable[str]) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # by default it reports its use to Microsoft
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # files and requests are what runs in parallel
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # loads faster
        self._sessions = {
            name: onnxruntime.InferenceSession(folder / f"{name}.onnx", options, ["CPUExecutionProvider"])
            for name in graphs
        }

    def run(self, graph: str, **inputs: NDArray[Any]) -> Floats:
        return np.asarray(self._sessions[graph].run(None, inputs)[0])


def runtime_for(folder: Path, device: str, graphs: Iterable[str]) -> Runtime:
    if device == "cpu":
        return OnnxRuntime(folder, graphs)
    if device.partition(":")[0] != "cuda":
        raise TypomineError(f"unknown device {device!r}; choose cpu or cuda")
    with needs_extra("cuda"):
        from typomine.model.network.torch_runtime import TorchRuntime
    return TorchRuntime.load(folder, device)


def in_calls(count: int, size: int) -> list[NDArray[np.intp]]:
    """The rows of each call. The first comes twice, since a lone row takes a matrix routine with other rounding."""
    return [np.maximum(np.arange(first - 1, min(first + size, count)), first) for first in range(0, count, size)]


def screened(runtime: Runtime, evidence: Bytes) -> Floats:
    """The screen's logit for each row."""
    calls = in_calls(len(evidence), runtime.rows_per_call)
    logits = [runtime.run("screen", evidence=evidence.take(rows, axis=0))[1:] for rows in calls]
    return np.concatenate([np.zeros(0, np.float32), *logits])
