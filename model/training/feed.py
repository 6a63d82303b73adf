"""Batches for the training loop, built ahead in other processes so that a GPU does not wait for them."""

from collections.abc import Callable, Generator

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from typomine.model.network.inputs import Inputs
from typomine.repositories.workers import cores

type Batches = Callable[[np.random.Generator], Inputs]

MOST_WORKERS = 12


class _Steps(Dataset[tuple[Inputs, int]]):
    """A step's batch and dropout depend only on the seed, the step and the process, so a run can resume exactly."""

    def __init__(self, batches: Batches, seed: int, process: int) -> None:
        self.batches, self.seed, self.process = batches, seed, process

    def __getitem__(self, step: int) -> tuple[Inputs, int]:
        random = np.random.default_rng([self.seed, step, self.process])
        return self.batches(random), int(random.integers(2**63))


def feed(
    batches: Batches, steps: range, seed: int, accelerator: Accelerator
) -> Generator[dict[str, Tensor], None, None]:
    """The batch of each step, on the device. On a CPU the cores are better spent on the network."""
    on_gpu = accelerator.device.type == "cuda"
    workers = min(cores() // accelerator.num_processes - 1, MOST_WORKERS) if on_gpu else 0
    loader = DataLoader(
        _Steps(batches, seed, accelerator.process_index),
        batch_size=None,
        sampler=steps,
        num_workers=max(workers, 0),
        multiprocessing_context="fork" if workers > 0 else None,  # the workers share the corpus and the tables
        pin_memory=on_gpu,
    )
    for batch, dropout_seed in loader:
        torch.default_generator.manual_seed(dropout_seed)
        if on_gpu:
            torch.cuda.manual_seed(dropout_seed)
        yield {name: tensor.to(accelerator.device, non_blocking=True) for name, tensor in batch.items()}
