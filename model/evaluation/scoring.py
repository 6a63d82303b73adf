"""A checker's alarms against the fixes that maintainers made."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from typomine.model.candidates.proposals import Kind
from typomine.model.evaluation.intervals import share
from typomine.model.evaluation.trial import Alarm, Sample

BANDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1.0)
THRESHOLDS = np.arange(10, 100) / 100


class FixResult(NamedTuple):
    """Of one fix."""

    kind: str
    in_prose: bool
    confidence: float  # -1 if it was not found
    corrected: bool


def outcome(pair: dict[str, Any], alarms: list[Alarm], in_prose: bool) -> FixResult:
    before, start = pair["before"], pair["offset"]
    # A missing word has no letters, so the words on both sides of its gap count.
    start, end = (start, start + len(pair["wrong"])) if pair["wrong"] else (start - 2, start + 1)
    on_it = [alarm for alarm in alarms if alarm.offset < end and start < alarm.offset + len(alarm.word)]
    mended = (before[: each.offset] + each.suggestion + before[each.offset + len(each.word) :] for each in on_it)
    corrected = any(text.lower().split() == pair["after"].lower().split() for text in mended)
    return FixResult(pair["kind"], in_prose, max((alarm.confidence for alarm in on_it), default=-1), corrected)


@dataclass
class Tally:
    outcomes: list[FixResult] = field(default_factory=list)
    alarms: list[float] = field(default_factory=list)  # the confidence of each one in today's prose

    def add(self, passages: list[Sample], alarms: dict[int, list[Alarm]]) -> None:
        for number, passage in enumerate(passages):
            own = alarms.get(number, [])
            if passage.pairs:
                self.outcomes += (outcome(pair, own, passage.span.is_prose) for pair in passage.pairs)
            elif own and passage.span.is_prose:
                self.alarms += (alarm.confidence for alarm in own)

    def by_kind(self) -> dict[str, dict[str, Any]]:
        kinds = {kind.label: [each for each in self.outcomes if each.kind == kind.label] for kind in Kind}
        return {
            kind: {
                "fixes": len(outcomes),
                "found": share(sum(each.confidence >= 0 for each in outcomes), len(outcomes)),
                "corrected": share(sum(each.corrected for each in outcomes), len(outcomes)),
            }
            for kind, outcomes in (kinds | {"all": self.outcomes}).items()
        }

    def curve(self, thresholds: list[float]) -> list[dict[str, Any]]:
        """In prose, taking every alarm in today's text as false."""
        hits, alarms = np.array([each.confidence for each in self.outcomes if each.in_prose]), np.array(self.alarms)
        counts = ((least, int(np.sum(hits >= least)), int(np.sum(alarms >= least))) for least in thresholds)
        return [
            {"min_confidence": least, "recall": share(found, len(hits)), "precision": share(found, found + false)}
            for least, found, false in counts
        ]

    def calibration(self) -> list[dict[str, Any]]:
        hits = [each.confidence for each in self.outcomes if each.in_prose]
        rows = []
        for low, high in pairwise(BANDS):
            found, false = ([each for each in side if low < each <= high] for side in (hits, self.alarms))
            count = len(found) + len(false)
            said, fixed = share(sum(found + false), count), share(len(found), count)
            rows.append({"above": low, "up_to": high, "findings": count, "mean_confidence": said, "were_fixed": fixed})
        return rows
