"""How fast training is on this machine: python benchmarks/training_speed.py HARVEST [--recipe NAME]

Pretraining is timed twice, on the same network, loss and batches: in typomine's loop, and in a plain one (fp32, eager
AdamW, each batch built when it is needed). Only `--steps` steps are timed, after a few that warm up.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

from typomine.commands.evaluate import scan_files
from typomine.model.evaluation.measuring import measure
from typomine.model.training.data import shards
from typomine.model.training.data.selection import files_of, readable_repositories
from typomine.model.training.devices import make_accelerator
from typomine.model.training.loop import fit
from typomine.model.training.recipe import load_recipe
from typomine.model.training.stages.cloze import Cloze, cloze_batch
from typomine.model.training.stages.new_model import NewModel

WARM_UP = 5


class Stopwatch:
    """Reads the clocks each time that a step begins."""

    def __init__(self, task):
        self.readings = []
        task.register_forward_pre_hook(lambda *_: self.readings.append(now()))

    def rate(self, words):
        return rates(words * (len(self.readings) - 1 - WARM_UP), self.readings[-1] - self.readings[WARM_UP])


def now():
    return np.array([time.perf_counter(), time.process_time()])


def rates(amount, seconds):
    return f"{amount / seconds[0]:>10,.0f} a second, {amount / seconds[1]:>10,.0f} a CPU second"


def plain_loop(task, batches, stage, device):
    optimizer = torch.optim.AdamW(task.to(device).train().parameters(), stage.learning_rate, fused=False)
    for step in range(stage.steps):
        batch = batches(np.random.default_rng(step), 0)
        task(**{name: tensor.to(device) for name, tensor in batch.items()}).backward()
        torch.nn.utils.clip_grad_norm_(task.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("harvest", type=Path)
    parser.add_argument("--recipe", default="gpu" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--steps", type=int, default=40)
    options = parser.parse_args()
    recipe, accelerator = load_recipe(options.recipe), make_accelerator()
    repositories = readable_repositories(options.harvest)
    print(f"{accelerator.device}, mixed precision: {accelerator.mixed_precision}, {torch.get_num_threads()} threads")
    with tempfile.TemporaryDirectory() as folder:
        work, started = Path(folder), now()
        shards.prepare(repositories, [], recipe, work)
        seconds, size = now() - started, sum(file.stat().st_size for each in repositories for file in files_of(each))
        corpus = NewModel(recipe, work, None).corpus
        print("preparation, words      ", rates(np.count_nonzero(corpus.words), seconds))
        print("preparation, bytes      ", rates(size, seconds))

        stage = replace(recipe.stages["cloze"], steps=options.steps + WARM_UP + 1, minutes=1e9)
        loops = {
            "plain loop": partial(plain_loop, device=accelerator.device),
            "typomine's loop": partial(fit, accelerator=accelerator, checkpoint=work / "cloze.pt", seed=0),
        }
        for name, loop in loops.items():
            training = NewModel(recipe, work, None)
            task, buckets = Cloze(training.network), training.buckets
            watch = Stopwatch(task)
            loop(task, lambda random, _, buckets=buckets: cloze_batch(corpus, stage.batch, buckets, random), stage)
            print(f"{name + ', words':<24}", watch.rate(stage.batch))

    started = now()
    words = measure(options.harvest, None, partial(scan_files, model=None, device="cpu", workers=1), with_peers=False)
    print("evaluation, words       ", rates(words["words"], now() - started))


if __name__ == "__main__":
    main()
