"""The first stage: train the screen, and keep for the transformer only the misspellings that pass it."""

import json
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from typomine.errors import TypomineError
from typomine.model.candidates.proposals import CONTEXT_COLUMNS, shortlist, site_odds
from typomine.model.network.config import TypomineConfig
from typomine.model.network.runtime import Runtime, screened
from typomine.model.network.torch_runtime import TorchRuntime
from typomine.model.network.transformer import TypomineModel
from typomine.model.training.budget import fitted_to
from typomine.model.training.data.examples import Examples, sampled
from typomine.model.training.data.labelled import Origin
from typomine.model.training.recipe import Recipe
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages.spelling import Sampler, Screening, screen_batch

SCREEN_FILE, FLOOR_FILE, SHORTLIST_FILE = "screen.safetensors", "floor.json", "misspellings.npz"
MISSPELLINGS_LOST = 0.01  # the share of real misspellings that the screen may drop
HIGHEST_FLOOR = -1.0  # a few easy examples must not set a floor that drops likely mistakes
WEIGHTS = {Origin.UNLABELLED: 0.3, Origin.FIXED: 1.5, Origin.JUDGED_RIGHT: 2.0}
# These bound the memory, however large the harvest: the sites that the screen learns from, and that the shards keep.
MOST_SITES = {Origin.UNLABELLED: 1_500_000, Origin.SYNTHETIC: 300_000, Origin.FIXED: 300_000}
MOST_SHORTLISTED = MOST_SITES | {Origin.UNLABELLED: 300_000}


def floor_for(runtime: Runtime, examples: Examples) -> float | None:
    """The log-odds that nearly all real misspellings pass before their context is known."""
    real = examples.proposals.take(np.flatnonzero(examples.origin == Origin.FIXED))
    real.evidence[:, CONTEXT_COLUMNS] = 0
    odds = site_odds(real.opens_site, screened(runtime, real.evidence))[real.opens_site]
    return min(round(float(np.quantile(odds, MISSPELLINGS_LOST)), 2), HIGHEST_FLOOR) if len(odds) else None


def new_network(recipe: Recipe) -> TypomineModel:
    torch.manual_seed(recipe.seed)
    network = TypomineModel(TypomineConfig(**recipe.network.model_dump(), bidirectional=True))
    for head in (network.hole, network.gap, network.join):  # so that no option starts out far ahead of the others
        for weight in head.parameters():
            weight.data *= 0.1
    return network


def train_screen(recipe: Recipe, examples_folder: Path, shards: Path, schedule: Schedule) -> None:
    files = sorted(examples_folder.glob("*.npz"))
    examples, network = sampled(lambda: map(Examples.load, files), MOST_SITES, recipe.seed), new_network(recipe)
    if not examples.sites:
        raise TypomineError("the harvest is too small: it leaves the screen nothing to learn from")
    sampler, stage = Sampler(examples, WEIGHTS), fitted_to(recipe.screen, examples.sites)
    schedule.fit("screen", stage, Screening(network.screen), lambda random: screen_batch(sampler, stage.batch, random))
    if schedule.accelerator.is_main_process:
        torch.nn.Module.to(network, schedule.accelerator.device)
        runtime = TorchRuntime(network)
        floor = floor_for(runtime, examples) or -10.0
        passing = examples.take(shortlist(examples.proposals, screened(runtime, examples.proposals.evidence), floor))
        sampled(lambda: [passing], MOST_SHORTLISTED, recipe.seed).save(shards / SHORTLIST_FILE)
        save_file(network.screen.state_dict(), shards / SCREEN_FILE)
        (shards / FLOOR_FILE).write_text(json.dumps(floor))
