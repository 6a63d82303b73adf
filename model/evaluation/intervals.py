"""Shares with their 95% intervals."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import Any

Z = NormalDist().inv_cdf(0.975)


def share(part: float, whole: float, digits: int = 4) -> float | None:
    return round(float(part / whole), digits) if whole else None


def wilson(hits: int, total: int) -> list[float]:
    centre, spread = hits + Z**2 / 2, Z * sqrt(hits * (total - hits) / total + Z**2 / 4)
    return [round(max(0, (centre + side) / (total + Z**2)), 3) for side in (-spread, spread)]


def paired_difference(ours: Sequence[bool], theirs: Sequence[bool]) -> dict[str, Any]:
    """How much larger our share of hits is on the same items, with Agresti and Min's interval for matched pairs."""
    gained = sum(one > other for one, other in zip(ours, theirs, strict=True))
    lost = sum(one < other for one, other in zip(ours, theirs, strict=True))
    total = len(ours) + 2  # half an item is added to each of the four outcomes
    spread = Z * sqrt(gained + lost + 1 - (gained - lost) ** 2 / total)
    interval = [round(max(-1, min(1, (gained - lost + side) / total)), 3) for side in (-spread, spread)]
    return {"gained": gained, "lost": lost, "difference": share(gained - lost, len(ours), 3), "interval": interval}
