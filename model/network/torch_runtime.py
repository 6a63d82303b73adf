"""The network in torch, in full precision so that a GPU agrees with the CPU."""

from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray
from transformers.utils import logging

from typomine.errors import TypomineError
from typomine.model.network.transformer import TypomineModel
from typomine.spans.arrays import Floats


def load_network(folder: Path) -> TypomineModel:
    logging.disable_progress_bar()
    network: TypomineModel = TypomineModel.from_pretrained(
        folder, dtype=torch.float32, use_safetensors=True, local_files_only=True
    )
    return network


class TorchRuntime:
    def __init__(self, network: TypomineModel) -> None:
        self.network = network.train(False)
        self.rows_per_call = 2048 if network.device.type == "cpu" else 65536

    @classmethod
    def load(cls, folder: Path, device: str) -> "TorchRuntime":
        if not torch.cuda.is_available():
            raise TypomineError("torch finds no CUDA device; leave out --device to run on the CPU")
        known = ["cuda", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
        if device not in known:
            raise TypomineError(f"unknown device {device!r}; choose one of: cpu, {', '.join(known)}")
        network = load_network(folder)
        torch.nn.Module.to(network, device)
        return cls(network)

    @torch.inference_mode()
    def run(self, graph: str, **inputs: NDArray[Any]) -> Floats:
        if graph == "judge" and not self.network.config.bidirectional:
            graph = "judge_between_towers"
        tensors = {name: torch.from_numpy(array).to(self.network.device) for name, array in inputs.items()}
        output: Floats = getattr(self.network, graph)(**tensors).cpu().numpy()
        return output
