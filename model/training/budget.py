"""How much of each stage a run can afford, given its time and its data."""

import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from typomine.model.training.recipe import Stage

PREPARING = 1 / 3  # of the time
SAVING = 0.05  # of the time, kept for the work between the stages and after them
LEAST_TRAINING = 0.25  # of the time, which the stages get even if preparation ran over
HARVEST_BYTES_A_SECOND = 400_000  # that one core prepares, on the slow side
MOST_PASSES = 12
MOST_PASSES_WITH_NOISE = 40  # over prose, which gets other mistakes each time
FEWEST_STEPS = 300
SMALLEST_BATCH = 32


@dataclass(frozen=True)
class TimeBudget:
    minutes: float | None
    started: float  # on `time.monotonic`

    @property
    def minutes_used(self) -> float:
        return (time.monotonic() - self.started) / 60

    @property
    def harvest_bytes(self) -> float:
        """How much data there is time to prepare. It is an estimate, so that a rerun chooses the same data."""
        return (self.minutes or math.inf) * 60 * PREPARING * HARVEST_BYTES_A_SECOND

    def minutes_for(self, name: str, stages: Mapping[str, Stage]) -> float:
        """The stage's part of the time that is left, in the recipe's proportions."""
        own = stages[name].minutes
        if self.minutes is None:
            return own
        wanted = [stage.minutes for stage in stages.values()]
        fair = self.minutes * own / sum(wanted)
        left = (self.minutes * (1 - SAVING) - self.minutes_used) * own / sum(wanted[list(stages).index(name) :])
        return min(own, max(left, fair * LEAST_TRAINING))


def fitted_to(stage: Stage, size: int, passes: int = MOST_PASSES) -> Stage:
    """The stage for so many words or sites. More passes over a small harvest would only learn it by heart."""
    affordable = passes * size
    steps = min(stage.steps, max(affordable // stage.batch, FEWEST_STEPS))
    return replace(stage, steps=steps, batch=min(stage.batch, max(affordable // max(steps, 1), SMALLEST_BATCH)))
