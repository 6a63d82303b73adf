"""The numbers that are stored beside a model's weights."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from typomine.errors import TypomineError
from typomine.model.candidates.proposals import Kind
from typomine.model.findings import Depth
from typomine.spans.arrays import Bytes, Floats, Indices

FORMAT_VERSION = 2
THRESHOLDS_FILE = "thresholds.json"
GROUPS = (*(kind.label for kind in Kind), "run_together")  # each is calibrated on its own
NEVER_SURE = 2.0  # the `sure_confidence` of a model that could not be calibrated


def groups_of(kinds: Bytes, of_misspellings: bool) -> Indices:
    """Rows of GROUPS. Two words run together into an unknown one are judged as a misspelling."""
    return np.where(of_misspellings & (kinds == Kind.SPACING), len(Kind), kinds)


@dataclass(frozen=True)
class Thresholds:
    buckets: int  # rows of the character table
    word_floor: float  # the screen's log-odds below which a suspect word is dropped
    calibration: dict[str, list[float]]  # for each group, the slope and intercept from log-odds to true log-odds
    min_confidence: dict[str, float]  # for each kind, the default for reporting
    sure_confidence: float  # the least for fixing unread
    screen_share: float  # of a misspelling's log-odds; the two networks err differently on words without context
    thorough_confidence: dict[str, float] = field(default_factory=dict)  # in place of `min_confidence`
    word_ceiling: float = 1e4  # the screen's log-odds above which it needs no second opinion
    gate_buckets: int = 0
    gate_floor: float = 0.0  # the gate's log-odds above which a default scan reads a position
    transformer: bool = True  # off, the screen alone judges misspellings: this is the ablation
    # Format 1 has no gate. Its screen has these floors in context: for other sites, and for joins, splits and repeats.
    context_floors: list[float] = field(default_factory=list)

    def confidence(self, groups: Indices, odds: Floats) -> Floats:
        slope, intercept = self._lines[groups].T
        chance: Floats = 1 / (1 + np.exp(-(slope * odds + intercept)))
        return chance

    def lowest_odds(self, least: Floats) -> float:
        """The log-odds below which no mistake of context reaches its kind's confidence, which is rounded."""
        slope, intercept = self._lines[Kind.REALWORD : len(Kind)].T
        chance = (least[Kind.REALWORD :] - 0.001).clip(1e-30)
        return float(np.min((np.log(chance / (1 - chance)) - intercept) / slope))

    @property
    def _lines(self) -> Floats:
        return np.array([self.calibration[group] for group in GROUPS])

    def least_by_kind(self, asked: float | None, depth: Depth) -> Floats:
        """The confidence from which each kind is reported."""
        defaults = self.min_confidence | (self.thorough_confidence if depth is Depth.THOROUGH else {})
        return np.array([defaults[kind.label] if asked is None else asked for kind in Kind])

    def save(self, folder: Path) -> None:
        (folder / THRESHOLDS_FILE).write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "Thresholds":
        stored = json.loads((folder / THRESHOLDS_FILE).read_bytes())
        if (version := stored.pop("format")) == 1:
            stored["context_floors"] = [stored.pop("context_floor"), stored.pop("spacing_floor")]
        elif version != FORMAT_VERSION:
            raise TypomineError(
                f"the model in {folder} has format {version}; this typomine reads 1 and {FORMAT_VERSION}"
            )
        return cls(**stored)
