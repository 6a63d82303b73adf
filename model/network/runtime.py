"""Running the network: in onnxruntime on the CPU, which needs no torch, or in torch on a GPU."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from typomine.errors import TypomineError, needs_extra
from typomine.spans.arrays import Bytes, Floats

SCREEN_FILE, JUDGE_FILE, WEIGHTS_FILE = "screen.onnx", "judge.onnx", "model.safetensors"


class Runtime(Protocol):
    sites_per_call: int

    def screen(self, evidence: Bytes) -> Floats: ...

    def judge(self, inputs: Mapping[str, NDArray[Any]]) -> Floats: ...


class OnnxRuntime:
    sites_per_call = 256  # with more, a layer's states no longer fit in the processor's cache

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # by default it reports its use to Microsoft
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # files and requests are what runs in parallel
        options.log_severity_level = 4
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC  # loads faster
        self._screen, self._judge = (
            onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"])
            for name in (SCREEN_FILE, JUDGE_FILE)
        )

    def screen(self, evidence: Bytes) -> Floats:
        return np.asarray(self._screen.run(None, {"evidence": evidence})[0])

    def judge(self, inputs: Mapping[str, NDArray[Any]]) -> Floats:
        return np.asarray(self._judge.run(None, dict(inputs))[0])


def runtime_for(folder: Path, device: str) -> Runtime:
    if device == "cpu":
        return OnnxRuntime(folder)
    if device.partition(":")[0] != "cuda":
        raise TypomineError(f"unknown device {device!r}; choose cpu or cuda")
    with needs_extra("cuda"):
        from typomine.model.network.torch_runtime import TorchRuntime
    return TorchRuntime.load(folder, device)


def screened(runtime: Runtime, evidence: Bytes) -> Floats:
    """The screen's logit for each row."""
    rows = 4 * runtime.sites_per_call
    # A lone row would take another matrix routine, with other rounding, so each call gets one row to spare.
    padded = np.concatenate([evidence[:1], evidence])
    chunks = (padded[start : start + rows + 1] for start in range(0, len(evidence), rows))
    return np.concatenate([np.zeros(0, np.float32), *(runtime.screen(chunk)[1:] for chunk in chunks)])
