"""One run of `typomine train`: from a harvest or shards, through a work folder, to a model folder."""

import hashlib
import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from typomine import __version__
from typomine.errors import TypomineError
from typomine.model.decisions.thresholds import THRESHOLDS_FILE
from typomine.model.detector import Detector
from typomine.model.network.runtime import WEIGHTS_FILE
from typomine.model.record import RECORD_FILE, learned_from, read_record, write_record
from typomine.model.training.budget import TimeBudget
from typomine.model.training.data import shards
from typomine.model.training.data.selection import files_of, readable_repositories, select
from typomine.model.training.devices import make_accelerator
from typomine.model.training.recipe import Adaptation, load_recipe
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages import adapting
from typomine.model.training.stages.new_model import NewModel
from typomine.repositories.folders import check_replaceable, replacing

SHARDS_FILE = "shards.json"  # written last, so it also marks the shards as whole
CURVES_FILE = "curves.jsonl"
HELD_OUT_SHARE = 0.1
FEW_REPOSITORIES = 20


def fingerprint(settings: object, files: Sequence[Path] = ()) -> str:
    """A short name that changes with any of these, and with typomine itself."""
    digest = hashlib.sha256(json.dumps([__version__, settings]).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def _files_in(folders: Sequence[Path]) -> list[Path]:
    return [path for folder in folders for path in sorted(folder.rglob("*")) if path.is_file()]


class Run:
    """`train` and `prepare_only` yield news for the user as they go."""

    def __init__(
        self,
        data: Path,
        out: Path,
        recipe: str | None,
        budget: TimeBudget,
        held_out_trees: Sequence[Path] = (),
        held_out_share: float | None = None,
        work: Path | None = None,
    ) -> None:
        self.recipe_name = recipe or ("gpu" if torch.cuda.is_available() else "cpu")
        self.recipe = load_recipe(self.recipe_name)
        self.data, self.out, self.budget = data, out.resolve(), budget
        self.held_out_trees, self.held_out_share = held_out_trees, held_out_share
        self.work = (work or Path(f"{self.out}.work")).resolve()
        if self.work.is_relative_to(self.out):
            raise TypomineError("--work must be outside --out")
        self.base = self.recipe.base_folder if isinstance(self.recipe, Adaptation) else None
        if self.base:
            Detector(self.base)  # to fail now if it does not load
            if self.base.resolve() == self.out:
                raise TypomineError(f"{out} is the model that is being adapted; choose another --out")
        self.accelerator = make_accelerator()
        self.shards = data

    def prepare_only(self) -> Iterator[str]:
        check_replaceable(self.out, (SHARDS_FILE,), "a folder of shards")
        yield from self._prepare()
        if self.accelerator.is_main_process:
            with replacing(self.out) as folder:
                shutil.copytree(self.shards, folder, dirs_exist_ok=True)
        yield f"The shards are in {self.out}; give that folder as --data to train from them"

    def train(self) -> Iterator[str]:
        check_replaceable(self.out, (THRESHOLDS_FILE, WEIGHTS_FILE), "a model")
        yield from self._prepare()
        prepared, accelerator = read_record(self.shards / SHARDS_FILE), self.accelerator
        settings = [prepared["key"], asdict(self.recipe), self.budget.minutes, accelerator.num_processes]
        schedule = Schedule(self.recipe, self.budget, self.work / f"run-{fingerprint(settings)}", accelerator)
        yield (
            f"{'Resuming' if any(schedule.folder.glob('*.pt')) else 'Training with'} the recipe {self.recipe_name}"
            f" on {accelerator.num_processes} × {accelerator.device.type}"
            f" in {'bf16' if accelerator.mixed_precision == 'bf16' else 'fp32'}; checkpoints go to {schedule.folder}"
        )
        training: adapting.Adapting | NewModel
        if isinstance(self.recipe, Adaptation):
            training = adapting.Adapting(self.recipe, self.shards, schedule)
        else:
            training = NewModel(self.recipe, self.shards, schedule)
        curves: list[dict[str, Any]] = []
        for stage in self.recipe.stages:
            training.run(stage)
            if curve := schedule.curve(stage):
                curves += ({"stage": stage, **point} for point in curve)
                first, last = curve[0], curve[-1]
                losses = f"loss {first['loss']:.3f} to {last['loss']:.3f}"
                yield f"{stage}: {last['step']:,} steps in {last['seconds']:.0f} s, {losses}"
        if accelerator.is_main_process:
            with replacing(self.out) as folder:
                training.save(folder)
                (folder / CURVES_FILE).write_text("".join(json.dumps(point) + "\n" for point in curves))
                inherited = learned_from(self.base) if self.base else None
                recipe = {name: value for name, value in asdict(self.recipe).items() if name != "base"}
                write_record(folder / RECORD_FILE, prepared["repositories"] + (inherited or []), recipe=recipe)
        accelerator.end_training()
        if self.budget.minutes and self.budget.minutes_used > self.budget.minutes:
            yield f"This took {self.budget.minutes_used:.2f} minutes: the limit left too little after preparation"
        yield f"The model is in {self.out}; use it with --model. {self.work} can be deleted"

    def _how_prepared(self) -> dict[str, Any]:
        """The part of the recipe that shapes the shards."""
        if isinstance(self.recipe, Adaptation):
            return {"base": fingerprint(None, _files_in([self.recipe.base_folder]))}
        return {name: getattr(self.recipe, name) for name in ("words_per_repository", "phrase_buckets")}

    def _prepare(self) -> Iterator[str]:
        """Point `self.shards` at a whole folder of them."""
        how = self._how_prepared()
        if (self.data / SHARDS_FILE).exists():
            if self.held_out_trees or self.held_out_share is not None:
                raise TypomineError(f"{self.data} is already prepared; hold data out when you prepare it")
            if (theirs := read_record(self.data / SHARDS_FILE).get("how")) != how:
                raise TypomineError(f"{self.data} was prepared with {theirs}, and this recipe needs {how}")
            return
        share = self.held_out_share if self.held_out_share is not None else 0 if self.base else HELD_OUT_SHARE
        learned, held_out, left = select(readable_repositories(self.data), share, self.budget.harvest_bytes)
        names = [[each.name for each in group] for group in (learned, held_out)]
        files = [file for each in learned + held_out for file in files_of(each)] + _files_in(self.held_out_trees)
        key = fingerprint([how, self.recipe.seed, names], files)
        self.shards = self.work / f"shards-{key}"
        yield f"Repositories: {len(learned)} to learn from, {len(held_out)} held out for `typomine evaluate`"
        if len(learned) < FEW_REPOSITORIES and not self.base:
            yield "A new model needs many repositories to be of use; with a few, --recipe adapt does far better"
        if left:
            yield f"There is no time to prepare the other {len(left)}; to use them, run --prepare-only first"
        if self.accelerator.is_main_process and not (self.shards / SHARDS_FILE).exists():
            if isinstance(self.recipe, Adaptation):
                unseen = shards.unseen_keys(self.held_out_trees, held_out)
                adapting.prepare(learned, unseen, self.recipe, self.shards)
            else:
                shards.prepare(learned, self.held_out_trees, self.recipe, self.shards, held_out)
            write_record(self.shards / SHARDS_FILE, names[0], key=key, how=how)
        self.accelerator.wait_for_everyone()
