"""The training loop of every stage: on any device, to a step or time budget, with checkpoints."""

import json
import time
from contextlib import closing
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast
from torch import Tensor, nn
from tqdm import tqdm

from typomine.errors import TypomineError
from typomine.model.training.feed import Batches, feed
from typomine.model.training.muon import Muon
from typomine.model.training.recipe import Stage
from typomine.repositories.workers import keep_freed_memory
from typomine.repositories.writing import replacing_file

BAR = "{l_bar}{bar}| {elapsed}{postfix}"
LOG_EVERY, MOST_POINTS = 20, 300  # each point of the curve makes the host wait for the device
CHECKPOINT_SECONDS = 120
WARM_UP_STEPS = 50
COOL_DOWN = 0.7  # the last part of a stage, over which the rate falls to zero
EMBEDDING_RATE = 6  # each row is seen rarely, so it takes larger steps


@dataclass
class _Progress:
    step: int = 0
    seconds: float = 0.0
    curve: list[dict[str, float]] = field(default_factory=list)
    losses: list[Tensor] = field(default_factory=list)  # since the last point; they stay on the device until the next

    def done(self, stage: Stage) -> float:
        return max(self.step / stage.steps, self.seconds / 60 / stage.minutes) if stage.steps else 1

    def add_point(self) -> None:
        if self.losses:
            loss = torch.stack(self.losses).mean()
            if not loss.isfinite():
                raise TypomineError(f"training diverged by step {self.step}; lower the recipe's learning_rate")
            self.curve.append({"step": self.step, "seconds": round(self.seconds, 1), "loss": float(loss)})
            self.losses.clear()


def on_one_clock(seconds: float, accelerator: Accelerator) -> float:
    """The main process's reading, so that all stop at the same step."""
    if accelerator.num_processes == 1:
        return seconds
    return float(broadcast(torch.tensor(seconds, device=accelerator.device)))


def _optimizers(task: nn.Module, stage: Stage) -> list[torch.optim.Optimizer]:
    """Muon for the matrices, where it learns much more per word than AdamW, and fused AdamW for the rest."""
    tables = [part.weight for part in task.modules() if isinstance(part, nn.Embedding)]
    matrices = [part.weight for part in task.modules() if isinstance(part, nn.Linear) and min(part.weight.shape) > 16]
    taken = set(map(id, tables + matrices))
    rest = [weight for weight in task.parameters() if id(weight) not in taken]
    rate, decay = stage.learning_rate, stage.weight_decay
    of_tables = {"params": tables, "lr": rate * EMBEDDING_RATE, "weight_decay": decay / EMBEDDING_RATE}
    groups: list[dict[str, Any]] = [of_tables, {"params": rest}]
    adam = torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), weight_decay=0, fused=True)
    return [Muon(matrices, rate, decay), adam] if matrices else [adam]


def _resume(checkpoint: Path, task: nn.Module, optimizers: list[torch.optim.Optimizer], device: Any) -> _Progress:
    if not checkpoint.exists():
        return _Progress()
    try:
        state = torch.load(checkpoint, device.type, weights_only=True)  # several processes have "cpu:0", which fails
        task.load_state_dict(state.pop("weights"))
        for optimizer, saved in zip(optimizers, state.pop("optimizers"), strict=True):
            optimizer.load_state_dict(saved)
        return _Progress(**state)
    except Exception as error:  # torch, zip and pickle share no narrower base class
        raise TypomineError(f"cannot resume from {checkpoint} ({error}); delete its folder to start again") from error


def _save(checkpoint: Path, task: nn.Module, optimizers: list[torch.optim.Optimizer], progress: _Progress) -> None:
    learned = {"weights": task.state_dict(), "optimizers": [optimizer.state_dict() for optimizer in optimizers]}
    with replacing_file(checkpoint) as file:
        torch.save(asdict(progress) | learned, file)


def _log(checkpoint: Path, progress: _Progress) -> None:
    checkpoint.with_suffix(".jsonl").write_text("".join(json.dumps(point) + "\n" for point in progress.curve))


def fit(task: nn.Module, batches: Batches, stage: Stage, accelerator: Accelerator, checkpoint: Path, seed: int) -> None:
    """Minimise the loss that `task` returns, going on from `checkpoint` if it exists."""
    keep_freed_memory()
    optimizers = _optimizers(task.to(accelerator.device), stage)
    rates = [group["lr"] for optimizer in optimizers for group in optimizer.param_groups]
    progress = _resume(checkpoint, task, optimizers, accelerator.device)
    groups = [group for optimizer in optimizers for group in optimizer.param_groups]
    prepared, is_main = accelerator.prepare(task.train()), accelerator.is_main_process
    started, saved_at = time.monotonic() - progress.seconds, progress.seconds
    bar = tqdm(total=100, desc=checkpoint.stem, bar_format=BAR, disable=None if is_main else True)
    coming = feed(batches, range(progress.step, stage.steps), seed, accelerator)
    with bar, closing(coming):
        while (done := progress.done(stage)) < 1:
            for group, rate in zip(groups, rates, strict=True):
                group["lr"] = rate * min((progress.step + 1) / WARM_UP_STEPS, 1, (1 - done) / COOL_DOWN)
            loss = prepared(**next(coming))
            accelerator.backward(loss)
            nn.utils.clip_grad_norm_(task.parameters(), 1.0)
            for optimizer in optimizers:
                with accelerator.autocast():
                    optimizer.step()
                optimizer.zero_grad()
            progress.losses.append(loss.detach())
            progress.step += 1
            if accelerator.num_processes == 1 or progress.step % LOG_EVERY == 0:  # agreeing on a time takes a wait
                progress.seconds = on_one_clock(time.monotonic() - started, accelerator)
            is_last = progress.done(stage) >= 1
            if is_last or progress.step % max(LOG_EVERY, stage.steps // MOST_POINTS) == 0:
                progress.add_point()
                bar.set_postfix(step=progress.step, loss=progress.curve[-1]["loss"], refresh=False)
                bar.update(100 * min(progress.done(stage), 1) - bar.n)
                if is_main:
                    _log(checkpoint, progress)
            if is_main and (is_last or progress.seconds - saved_at > CHECKPOINT_SECONDS):
                _save(checkpoint, task, optimizers, progress)
                saved_at = progress.seconds
    accelerator.wait_for_everyone()
    del prepared  # or this stage's DDP wrapper would go on watching the weights in the next
    accelerator.free_memory()
    task.eval()
