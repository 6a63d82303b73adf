"""The training loop of every stage: on any device, to a step or time budget, with checkpoints."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import broadcast, send_to_device
from torch import Tensor, nn
from tqdm import tqdm

from typomine.model.training.muon import Muon

Batches = Callable[[np.random.Generator, float], dict[str, Tensor]]  # from a generator and the share of training done

LOG_EVERY = 20
CHECKPOINT_SECONDS = 120
WARM_UP_STEPS = 30
COOL_DOWN = 0.6  # the last part of a stage, over which the rate falls to zero
EMBEDDING_RATE = 6  # each row is seen rarely, so it takes larger steps


@dataclass(frozen=True)
class Stage:
    """A stage ends after `steps` or `minutes`, whichever comes first."""

    steps: int
    minutes: float
    batch: int
    learning_rate: float
    weight_decay: float = 0.05


def _optimizers(task: nn.Module, stage: Stage) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, where it learns much more per word than AdamW, and fused AdamW for the rest."""
    tables = [part.weight for part in task.modules() if isinstance(part, nn.Embedding)]
    matrices = [part.weight for part in task.modules() if isinstance(part, nn.Linear) and min(part.weight.shape) > 16]
    taken = set(map(id, tables + matrices))
    rest = [weight for weight in task.parameters() if id(weight) not in taken]
    rate, decay = stage.learning_rate, stage.weight_decay
    groups: list[dict[str, Any]] = [{"params": tables, "lr": rate * EMBEDDING_RATE}, {"params": rest}]
    return [
        Muon(matrices, rate, decay),
        torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), weight_decay=0, fused=True),
    ]


def fit(task: nn.Module, batches: Batches, stage: Stage, accelerator: Accelerator, checkpoint: Path, seed: int) -> None:
    """Minimise the loss that `task` returns, going on from `checkpoint` if it exists.

    A batch depends only on the seed, the step and the process, so a resumed run sees what an unbroken one would.
    """
    optimizers = _optimizers(task.to(accelerator.device), stage)
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    rates = [group["lr"] for group in groups]
    step, seconds, curve = 0, 0.0, []
    if checkpoint.exists():
        state = torch.load(checkpoint, accelerator.device, weights_only=True)
        step, seconds, curve = state["step"], state["seconds"], state["curve"]
        task.load_state_dict(state["weights"])
        for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        groups = [group for optimizer in optimizers for group in optimizer.param_groups]

    def save() -> None:
        if accelerator.is_main_process:
            state = {"step": step, "seconds": seconds, "curve": curve, "weights": task.state_dict()}
            torch.save(state | {"optimizers": [each.state_dict() for each in optimizers]}, unfinished)
            unfinished.replace(checkpoint)

    unfinished, log = checkpoint.with_suffix(".part"), checkpoint.with_suffix(".jsonl")
    prepared = accelerator.prepare(task.train())
    started, saved_at, losses = time.monotonic() - seconds, seconds, []
    quiet = None if accelerator.is_main_process else True
    with tqdm(total=100, desc=checkpoint.stem, bar_format="{l_bar}{bar}| {elapsed}{postfix}", disable=quiet) as bar:
        while (done := max(step / max(stage.steps, 1e-9), seconds / 60 / stage.minutes)) < 1 and stage.steps:
            for group, rate in zip(groups, rates, strict=True):
                group["lr"] = rate * min((step + 1) / WARM_UP_STEPS, 1, (1 - done) / COOL_DOWN)
            batch = batches(np.random.default_rng([seed, step, accelerator.process_index]), done)
            loss = prepared(**send_to_device(batch, accelerator.device, non_blocking=True))
            accelerator.backward(loss)
            nn.utils.clip_grad_norm_(task.parameters(), 1.0)
            for optimizer in optimizers:
                with accelerator.autocast():
                    optimizer.step()
                optimizer.zero_grad()
            losses.append(loss.detach())
            step, seconds = step + 1, time.monotonic() - started
            if accelerator.num_processes > 1:  # one clock, so that all stop at the same step
                seconds = float(broadcast(torch.tensor(seconds, device=accelerator.device)))
            if step % LOG_EVERY == 0:
                curve.append({"step": step, "seconds": round(seconds, 1), "loss": float(torch.stack(losses).mean())})
                losses.clear()
                bar.set_postfix(step=step, loss=curve[-1]["loss"], refresh=False)
                bar.update(100 * done - bar.n)
                if accelerator.is_main_process:
                    log.write_text("".join(json.dumps(point) + "\n" for point in curve))
            if seconds - saved_at > CHECKPOINT_SECONDS:
                save()
                saved_at = seconds
    save()
    accelerator.wait_for_everyone()
    task.eval()
