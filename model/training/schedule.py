"""Running a recipe's stages within a budget, with their checkpoints in a folder of their own."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from accelerate import Accelerator
from torch import nn

from typomine.model.training.budget import TimeBudget
from typomine.model.training.feed import Batches
from typomine.model.training.loop import fit, on_one_clock
from typomine.model.training.recipe import Adaptation, Recipe, Stage


@dataclass(frozen=True)
class Schedule:
    recipe: Recipe | Adaptation
    budget: TimeBudget
    folder: Path
    accelerator: Accelerator
    earlier_runs: int = 0  # of these weights. It shifts the seed, or each run would repeat the batches of the last

    def fit(self, name: str, stage: Stage, task: nn.Module, batches: Batches) -> None:
        stage = replace(stage, minutes=self._minutes(name))
        fit(task, batches, stage, self.accelerator, self.folder / f"{name}.pt", self.recipe.seed + self.earlier_runs)

    def _minutes(self, name: str) -> float:
        """A stage keeps the time that it was first given, so that a resumed run follows the same plan."""
        minutes, file = self.budget.minutes_for(name, self.recipe.stages), self.folder / f"{name}.minutes"
        if self.accelerator.is_main_process:
            if file.with_suffix(".pt").exists():
                minutes = float(file.read_text())
            else:
                self.folder.mkdir(parents=True, exist_ok=True)
                file.write_text(str(minutes))
        return on_one_clock(minutes, self.accelerator)

    def curve(self, name: str) -> list[dict[str, float]]:
        log = self.folder / f"{name}.jsonl"
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []
