"""One run of `typomine train`: from a harvest or shards, through a work folder, to a model folder."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from typomine.errors import TypomineError
from typomine.model.decisions.thresholds import THRESHOLDS_FILE, Thresholds
from typomine.model.detector import Detector
from typomine.model.evaluation.splits import NEWEST_HELD_OUT
from typomine.model.network.runtime import WEIGHTS_FILE
from typomine.model.network.torch_runtime import load_network
from typomine.model.record import RECORD_FILE, is_among, learned_from, read_record, write_record
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.budget import TimeBudget
from typomine.model.training.calibration import calibrate
from typomine.model.training.data.storage import load_arrays
from typomine.model.training.devices import device_name, make_accelerator
from typomine.model.training.export import export
from typomine.model.training.preparing import (
    HELD_OUT,
    SHARDS_FILE,
    HeldOut,
    Preparation,
    code_in,
    files_in,
    fingerprint,
)
from typomine.model.training.recipe import Adaptation, Recipe, load_recipe
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages.adapting import Adapting
from typomine.model.training.stages.new_model import NewModel
from typomine.repositories.folders import check_replaceable, replacing
from typomine.spans.corpus import Corpus, excerpts

CURVES_FILE = "curves.jsonl"
STAND_IN_WORDS = 200_000


class Run:
    """`train`, `prepare_only` and `calibrate_only` yield news for the user as they go."""

    def __init__(
        self,
        data: Path,
        out: Path,
        recipe: str | None,
        budget: TimeBudget,
        held_out: HeldOut,
        work: Path | None = None,
        start: Path | None = None,
    ) -> None:
        """`start` is a model whose weights training goes on from."""
        self.recipe_name = recipe or ("gpu" if torch.cuda.is_available() else "cpu")
        self.recipe, self.out, self.start = load_recipe(self.recipe_name), out.resolve(), start
        self.work = (work or Path(f"{self.out}.work")).resolve()
        if self.work.is_relative_to(self.out):
            raise TypomineError("--work must be outside --out")
        if isinstance(self.recipe, Adaptation):
            self.start = start or self.recipe.base_folder
            self.recipe = self.recipe.model_copy(update={"base": str(self.start)})
            if self.start.resolve() == self.out:
                raise TypomineError(f"{out} is the model that is being adapted; choose another --out")
        if self.start:
            Detector(self.start)  # to fail now if it does not load
        self.accelerator = make_accelerator()
        self.schedule = Schedule(self.recipe, budget, self.work, self.accelerator)
        self.preparation = Preparation(data, held_out, self.schedule)

    def prepare_only(self) -> Iterator[str]:
        check_replaceable(self.out, (SHARDS_FILE,), "a folder of shards")
        shards = yield from self.preparation.shards()
        if self.accelerator.is_main_process:
            with replacing(self.out) as folder:
                shutil.copytree(shards, folder, dirs_exist_ok=True)
        yield f"The shards are in {self.out}; give that folder as --data to train from them"

    def train(self) -> Iterator[str]:
        check_replaceable(self.out, (THRESHOLDS_FILE, WEIGHTS_FILE), "a model")
        shards = yield from self.preparation.shards()
        prepared, accelerator, budget = read_record(shards / SHARDS_FILE), self.accelerator, self.schedule.budget
        recipe = self.recipe.model_dump(exclude={"base"})
        inputs = code_in("model/network", "model/training") + files_in([self.start] if self.start else [])
        key = fingerprint([prepared["key"], recipe, budget.minutes, accelerator.num_processes], inputs)
        earlier = self._earlier_record()
        schedule = replace(self.schedule, folder=self.work / f"run-{key}", earlier_runs=len(earlier.get("runs", [])))
        yield (
            f"{'Resuming' if any(schedule.folder.glob('*.pt')) else 'Training with'} the recipe {self.recipe_name}"
            f" on {accelerator.num_processes} × {accelerator.device.type}"
            f" in {'bf16' if accelerator.mixed_precision == 'bf16' else 'fp32'}; checkpoints go to {schedule.folder}"
        )
        training: Adapting | NewModel
        if isinstance(self.recipe, Adaptation):
            training = Adapting(self.recipe, shards, schedule)
        else:
            start = load_network(self.start) if self.start else None
            training = NewModel(self.recipe, shards, prepared["key"], schedule, start)
        curves: list[dict[str, Any]] = []
        stages = {}
        for stage in self.recipe.stages:
            training.run(stage)
            if curve := schedule.curve(stage) or replace(schedule, folder=shards).curve(stage):
                curves += ({"stage": stage, **point} for point in curve)
                first, last = curve[0], curve[-1]
                stages[stage], losses = last, f"loss {first['loss']:.3f} to {last['loss']:.3f}"
                yield f"{stage}: {last['step']:,} steps in {last['seconds']:.0f} s, {losses}"
        if accelerator.is_main_process:
            run = {"recipe": recipe, "shards": prepared["key"], "device": device_name(), "stages": stages}
            record: dict[str, Any] = {"runs": [*earlier.get("runs", []), run], "held_out": earlier.get("held_out")}
            record |= {NEWEST_HELD_OUT: prepared["newest"]} if prepared.get("newest") else {}
            with replacing(self.out) as folder:
                training.save(folder)
                (folder / CURVES_FILE).write_text("".join(json.dumps(point) + "\n" for point in curves))
                if isinstance(training, NewModel):
                    stand_in, _ = excerpts(
                        training.corpus, np.array([0]), np.minimum([STAND_IN_WORDS], len(training.corpus.words))
                    )
                    record["held_out"] = self._calibrated(folder, shards / HELD_OUT, prepared["held_out"], stand_in)
                write_record(folder / RECORD_FILE, prepared["repositories"] + earlier.get("repositories", []), **record)
            if isinstance(training, NewModel):  # an adapted model only inherits the record of its base
                yield from _about_calibration(record["held_out"])
        accelerator.end_training()
        if budget.minutes and budget.minutes_used > budget.minutes:
            yield f"This took {budget.minutes_used:.2f} minutes: the limit left too little after preparation"
        yield f"The model is in {self.out}; use it with --model. {self.work} can be deleted"

    def calibrate_only(self) -> Iterator[str]:
        """Export and calibrate the weights of `start` again, as after new verdicts."""
        if not self.start or not isinstance(self.recipe, Recipe) or Thresholds.load(self.start).context_floors:
            raise TypomineError("--calibrate-only needs --from with a model of format 2, and a recipe for a new model")
        check_replaceable(self.out, (THRESHOLDS_FILE, WEIGHTS_FILE), "a model")
        record, data = self._earlier_record(), self.preparation.data
        if (data / SHARDS_FILE).exists():
            names = read_record(data / SHARDS_FILE)["held_out"]
        else:
            names = [each.name for each in self.preparation.selection().held_out]
        if seen := [name for name in names if is_among(name, learned_from(self.start) or [])]:
            raise TypomineError(f"{self.start} learned from {seen[0]}, so it cannot be calibrated on it")
        if not ((held_out := self.preparation.held_out_for(self.start)) / "standing.npz").exists():
            raise TypomineError("no repository with text is held out; raise --held-out-share")
        with replacing(self.out) as folder:
            shutil.copytree(self.start, folder, dirs_exist_ok=True)
            Lexicon.load(self.start).save(folder)
            export(
                load_network(self.start), folder, Lexicon.load(self.start), load_arrays(held_out / "standing.npz")[0]
            )
            record["held_out"] = self._calibrated(folder, held_out, names, None)
            write_record(folder / RECORD_FILE, record.pop("repositories", []), **record)
        yield from _about_calibration(record["held_out"])
        yield f"The model is in {self.out}; use it with --model"

    def _earlier_record(self) -> dict[str, Any]:
        return read_record(self.start / RECORD_FILE) if self.start and (self.start / RECORD_FILE).exists() else {}

    def _calibrated(self, folder: Path, held_out: Path, names: list[str], stand_in: Corpus | None) -> dict[str, Any]:
        assert isinstance(self.recipe, Recipe)
        device = "cuda" if self.accelerator.device.type == "cuda" else "cpu"
        return calibrate(folder, held_out, stand_in, self.recipe, device) | {"repositories": names}


def _about_calibration(measured: dict[str, Any] | None) -> Iterator[str]:
    if measured and not measured["calibrated"]:
        yield "Too few fixes were held out to calibrate the model: confidences are rough, and --fix will not trust it"
    elif measured:
        found = measured["found_at_alarms_in_10000_words"]
        shares = ", ".join(f"{share:.3f} at {rate}" for rate, share in found.items())
        yield f"Held-out mistakes of context found, by alarms in 10,000 words: {shares}"
