"""The numbers that are stored beside a model's weights."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from typomine.errors import TypomineError
from typomine.model.candidates.proposals import Kind, Proposals
from typomine.spans.arrays import Bytes, Floats, Mask

FORMAT_VERSION = 1
THRESHOLDS_FILE = "thresholds.json"


@dataclass(frozen=True)
class Thresholds:
    buckets: int  # rows of the character table
    word_floor: float  # the screen's log-odds below which a suspect word is dropped
    context_floor: float  # the same for a site in context
    spacing_floor: float  # the same for joined, split and doubled words, which are few and which the screen underrates
    calibration: dict[str, list[float]]  # for each kind, the slope and intercept from log-odds to true log-odds
    min_confidence: dict[str, float]  # for each kind, the default for reporting
    sure_confidence: float  # the least for fixing unread
    screen_share: float  # of a misspelling's log-odds; the two networks err differently on words without context
    transformer: bool = True  # off, the screen decides: this is the ablation

    def confidence(self, kinds: Bytes, is_of_misspelling: Mask, odds: Floats) -> Floats:
        by_group = [*(self.calibration[kind.label] for kind in Kind), self.calibration["run_together"]]
        slope, intercept = np.array(by_group)[np.where(is_of_misspelling & (kinds == Kind.SPACING), len(Kind), kinds)].T
        chance: Floats = 1 / (1 + np.exp(-(slope * odds + intercept)))
        return chance

    def least_by_kind(self, asked: float | None) -> Floats:
        """The confidence from which each kind is reported."""
        return np.array([self.min_confidence[kind.label] if asked is None else asked for kind in Kind])

    def floors(self, proposals: Proposals) -> Floats:
        in_context = np.where(proposals.kind >= Kind.SPACING, self.spacing_floor, self.context_floor)
        return np.where(proposals.is_of_misspelling, self.word_floor, in_context)

    def save(self, folder: Path) -> None:
        (folder / THRESHOLDS_FILE).write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Thresholds":
        stored = json.loads((folder / THRESHOLDS_FILE).read_bytes())
        if (version := stored.pop("format")) != FORMAT_VERSION:
            raise TypomineError(f"the model in {folder} has format {version}; this typomine reads {FORMAT_VERSION}")
        return cls(**stored)
