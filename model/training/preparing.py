"""Choosing what a run learns from and is calibrated on, and preparing that once."""

import hashlib
import json
import shutil
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import typomine
from typomine.data_pipeline.dataset import Harvested
from typomine.errors import TypomineError
from typomine.model.record import read_record, write_record
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.data import shards
from typomine.model.training.data.selection import Selection, files_of, readable_repositories, select, without_newest
from typomine.model.training.recipe import Adaptation, Recipe
from typomine.model.training.schedule import Schedule
from typomine.model.training.stages import adapting
from typomine.model.training.stages.screening import train_screen
from typomine.repositories.folders import replacing

SHARDS_FILE = "shards.json"  # written last, so it also marks the shards as whole
SHARDS_FORMAT = 2
HELD_OUT = "held_out"
HELD_OUT_SHARE = 0.1
FEW_REPOSITORIES = 20
_ROOT = Path(typomine.__file__).parent
_SHAPING_SHARDS = ("spans", "model/tables", "model/candidates", "model/training/data", "model/training/stages")


def fingerprint(settings: object, files: Sequence[Path] = ()) -> str:
    """A short name that changes with any of these."""
    digest = hashlib.sha256(json.dumps([typomine.__version__, settings]).encode())
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def files_in(folders: Sequence[Path], pattern: str = "*") -> list[Path]:
    return [path for folder in folders for path in sorted(folder.rglob(pattern)) if path.is_file()]


def code_in(*folders: str) -> list[Path]:
    return files_in([_ROOT / folder for folder in folders], "*.py")


def _files_of(repositories: Sequence[Harvested]) -> list[Path]:
    return [file for each in repositories for file in files_of(each)]


@dataclass(frozen=True)
class HeldOut:
    """What a run must not learn from."""

    trees: Sequence[Path] = ()
    share: float | None = None  # of the repositories
    names: Sequence[str] | None = None  # those repositories, in place of a share
    newest: float = 0  # the share of each history's fixes
    only: Sequence[str] | None = None  # if given, the harvest's other repositories are not used at all


@dataclass(frozen=True)
class Preparation:
    data: Path
    held_out: HeldOut
    schedule: Schedule  # whose folder is the work folder
    allowed: Sequence[str] = ()  # words and phrases that an adapted model is to accept

    @property
    def _how(self) -> dict[str, Any]:
        """The part of the recipe that shapes the shards."""
        recipe = self.schedule.recipe
        if isinstance(recipe, Adaptation):
            return {"shards": SHARDS_FORMAT, "base": fingerprint(None, files_in([recipe.base_folder]))}
        sizes = recipe.model_dump(include={"words_per_repository", "phrase_buckets"})
        return {"shards": SHARDS_FORMAT, **sizes, "screen_size": recipe.network.screen_size}

    def selection(self) -> Selection:
        share, names, only = self.held_out.share, self.held_out.names, self.held_out.only
        repositories = [each for each in readable_repositories(self.data) if only is None or each.name in only]
        if share is None:
            share = 0 if names is not None or isinstance(self.schedule.recipe, Adaptation) else HELD_OUT_SHARE
        named = [each for each in repositories if each.name in (names or ())]
        chosen = select([each for each in repositories if each not in named], share, self.schedule.budget.harvest_bytes)
        learned = [without_newest(each, self.held_out.newest) for each in chosen.learned]
        return chosen._replace(learned=learned, held_out=chosen.held_out + named)

    def shards(self) -> Generator[str, None, Path]:
        """Yields news for the user, and returns a whole folder of shards."""
        recipe, accelerator = self.schedule.recipe, self.schedule.accelerator
        if (self.data / SHARDS_FILE).exists():
            if self.held_out != HeldOut():
                raise TypomineError(f"{self.data} is already prepared; hold data out when you prepare it")
            if (theirs := read_record(self.data / SHARDS_FILE).get("how")) != self._how:
                raise TypomineError(f"{self.data} was prepared with {theirs}, and this recipe needs {self._how}")
            return self.data
        learned, held_out, left = self.selection()
        names = [[each.name for each in group] for group in (learned, held_out)]
        files = _files_of(learned + held_out) + files_in(self.held_out.trees) + code_in(*_SHAPING_SHARDS)
        screen = vars(recipe.screen) if isinstance(recipe, Recipe) else None
        key = fingerprint([self._how, recipe.seed, names, screen, sorted(self.allowed), self.held_out.newest], files)
        folder, counted = (self.schedule.folder / f"{name}-{key}" for name in ("shards", "counted"))
        yield f"Repositories: {len(learned)} to learn from, {len(held_out)} held out to calibrate and evaluate"
        if len(learned) < FEW_REPOSITORIES and isinstance(recipe, Recipe):
            yield "A new model needs many repositories to be of use; with a few, --recipe adapt does far better"
        if left:
            yield f"There is no time to prepare the other {len(left)}; to use them, run --prepare-only first"
        if not (folder / SHARDS_FILE).exists():
            if isinstance(recipe, Recipe):
                self._for_a_new_model(recipe, learned, held_out, counted, folder)
            elif accelerator.is_main_process:
                adapting.prepare(
                    learned, shards.unseen_keys(self.held_out.trees, held_out), self.allowed, recipe, folder
                )
            accelerator.wait_for_everyone()
            if accelerator.is_main_process:
                write_record(
                    folder / SHARDS_FILE,
                    names[0],
                    key=key,
                    how=self._how,
                    held_out=names[1],
                    newest=self.held_out.newest,
                )
                shutil.rmtree(counted, ignore_errors=True)
            accelerator.wait_for_everyone()
        return folder

    def _for_a_new_model(
        self, recipe: Recipe, learned: list[Harvested], held_out: list[Harvested], counted: Path, folder: Path
    ) -> None:
        """`counted` holds all the examples, of which the shards keep those that pass the screen."""
        accelerator = self.schedule.accelerator
        if accelerator.is_main_process:
            shards.prepare(learned, self.held_out.trees, recipe, counted, held_out)
            for part in ("corpus", "labelled", "lexicon"):
                shutil.copytree(counted / part, folder / part, dirs_exist_ok=True)
            shards.prepare_held_out(held_out, Lexicon.load(folder / "lexicon"), recipe.seed, folder / HELD_OUT)
        accelerator.wait_for_everyone()
        train_screen(recipe, counted / "examples", folder, replace(self.schedule, folder=counted))
        if accelerator.is_main_process and (curve := counted / "screen.jsonl").exists():
            shutil.copy(curve, folder)

    def held_out_for(self, model: Path) -> Path:
        """Only what a trained model is calibrated on, seen through its own lexicon."""
        if (self.data / SHARDS_FILE).exists():
            return self.data / HELD_OUT
        repositories, seed = self.selection().held_out, self.schedule.recipe.seed
        key = fingerprint(seed, _files_of(repositories) + files_in([model], "*.np?") + code_in(*_SHAPING_SHARDS))
        if not (folder := self.schedule.folder / f"{HELD_OUT}-{key}").exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with replacing(folder) as new:
                shards.prepare_held_out(repositories, Lexicon.load(model), seed, new)
        return folder
