"""How fast pretraining is on this machine: python benchmarks/training_speed.py SHARDS [--recipe NAME]

It is timed twice, on the same network, loss and batches: in typomine's loop, and in a plain one (fp32, eager AdamW,
each batch built when it is needed). Only `--steps` steps are timed, after some that warm up.
"""

import argparse
import runpy
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import torch

runpy.run_path(str(Path(__file__).resolve().parents[1] / "checkout.py"))  # GPU images run it with no install

from typomine.model.tables.lexicon import Lexicon  # noqa: E402
from typomine.model.training.data.noise import Noise  # noqa: E402
from typomine.model.training.data.storage import mapped_corpus  # noqa: E402
from typomine.model.training.devices import device_name, make_accelerator  # noqa: E402
from typomine.model.training.loop import fit  # noqa: E402
from typomine.model.training.recipe import load_recipe  # noqa: E402
from typomine.model.training.stages import editing  # noqa: E402
from typomine.model.training.stages.new_model import compiled  # noqa: E402
from typomine.model.training.stages.screening import new_network  # noqa: E402

MOST_SHARDS = 20


class Stopwatch:
    """Reads the clock when the first timed step begins, and when the step after the last does."""

    def __init__(self, task, warm_up, steps):
        self.step, self.marks, self.readings = 0, (warm_up, warm_up + steps), []
        task.register_forward_pre_hook(self.tick)

    def tick(self, *_):
        if self.step in self.marks:
            if torch.cuda.is_available():
                torch.cuda.synchronize()
            self.readings.append(time.perf_counter())
        self.step += 1


def plain_loop(task, batches, stage, device):
    optimizer = torch.optim.AdamW(task.to(device).train().parameters(), stage.learning_rate, fused=False)
    for step in range(stage.steps):
        batch = batches(np.random.default_rng(step))
        task(**{name: torch.from_numpy(array).to(device) for name, array in batch.items()}).backward()
        torch.nn.utils.clip_grad_norm_(task.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()


def main():
    on_gpu = torch.cuda.is_available()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shards", type=Path)
    parser.add_argument("--recipe", default="gpu" if on_gpu else "cpu")
    parser.add_argument("--steps", type=int, default=40 if on_gpu else 15)
    options = parser.parse_args()
    recipe, accelerator, lexicon = (
        load_recipe(options.recipe),
        make_accelerator(),
        Lexicon.load(options.shards / "lexicon"),
    )
    print(f"{device_name()}, mixed precision: {accelerator.mixed_precision}, {torch.get_num_threads()} threads")
    with tempfile.TemporaryDirectory() as folder:
        corpus = mapped_corpus(sorted((options.shards / "corpus").glob("*.npz"))[:MOST_SHARDS], Path(folder))
        noise = Noise(lexicon, corpus, editing.NOISE_SHARE, editing.FLATTENING)
        batches = partial(editing.editing_batch, corpus, lexicon, noise, recipe.network.buckets, recipe.cloze.batch)
        ours = partial(fit, accelerator=accelerator, checkpoint=Path(folder, "cloze.pt"), seed=0)
        # Our loop's warm-up is longer than its queue of batches, so that building them is timed too.
        loops = {
            "plain loop": (partial(plain_loop, device=accelerator.device), 3),
            "typomine's loop": (ours, 40 if on_gpu else 3),
        }
        for name, (loop, warm_up) in loops.items():
            network = new_network(recipe)
            task = editing.Editing(network, noise)
            watch = Stopwatch(task, warm_up, options.steps)
            with compiled(network, loop is ours and recipe.compile and on_gpu):
                loop(task, batches, replace(recipe.cloze, steps=warm_up + options.steps + 1, minutes=1e9))
            seconds = watch.readings[1] - watch.readings[0]
            print(f"{name:<16} {recipe.cloze.batch * options.steps / seconds:>12,.0f} words a second", flush=True)


if __name__ == "__main__":
    main()
