"""Batches for the training loop, built ahead on other threads so that a GPU does not wait for them."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor

Batches = Callable[[np.random.Generator, float], dict[str, Tensor]]  # from a generator and the share of training done

AHEAD = 4
GPU_THREADS = 3  # building a batch is mostly numpy, which releases the interpreter's lock


class Feed:
    """A step's batch and dropout depend only on the seed, the step and the process, so a run can resume exactly."""

    def __init__(self, batches: Batches, seed: int, accelerator: Accelerator) -> None:
        self.batches, self.seed = batches, seed
        self.device, self.process = accelerator.device, accelerator.process_index
        self.on_gpu = self.device.type == "cuda"
        self.threads = ThreadPoolExecutor(GPU_THREADS if self.on_gpu else 1)
        self.coming: deque[Future[tuple[dict[str, Tensor], int]]] = deque()

    def __enter__(self) -> "Feed":
        return self

    def __exit__(self, *_: object) -> None:
        self.threads.shutdown(cancel_futures=True)

    def _build(self, step: int, done: float) -> tuple[dict[str, Tensor], int]:
        random = np.random.default_rng([self.seed, step, self.process])
        batch = self.batches(random, done)
        if self.on_gpu:
            with torch.cuda.device(self.device):
                batch = {name: tensor.pin_memory() for name, tensor in batch.items()}
        return batch, int(random.integers(2**63))

    def batch(self, step: int, done: Callable[[int], float]) -> dict[str, Tensor]:
        """The next batch, on the device. `done` gives the share of training that is done so many steps from now."""
        for ahead in range(len(self.coming), AHEAD):
            self.coming.append(self.threads.submit(self._build, step + ahead, min(done(ahead), 1)))
            if ahead == 0:  # the first batch may load the data, which must happen only once
                self.coming[0].result()
        batch, dropout_seed = self.coming.popleft().result()
        torch.default_generator.manual_seed(dropout_seed)
        if self.on_gpu:
            torch.cuda.manual_seed(dropout_seed)
        return {name: tensor.to(self.device, non_blocking=True) for name, tensor in batch.items()}
