"""The figures of an evaluation, as sentences and tables to print."""

from collections.abc import Iterator
from typing import Any

from typomine.model.evaluation.checkers import AGAINST, OURS

type Block = str | list[list[str]]  # a line, or a table whose first row is its header

KINDS = ("nonword", "realword", "repeat", "spacing", "missing", "extra")
ROWS = ("nonword", "nonword_single", *KINDS[1:], "single", "sweep", "all")
CAVEATS = {
    "held out": "Held out: the model did not learn from these repositories.",
    "newest held out": "Held out: the model learned from older fixes of these repositories, but not from these.",
    "seen in training": "SEEN IN TRAINING: the model learned from every repository here, so these figures flatter it."
    " Evaluate on another harvest, or train with a larger --held-out-share.",
    "unknown": "NOT KNOWN TO BE HELD OUT: the model does not record what it learned from.",
}


def benchmark_tables(figures: dict[str, Any]) -> Iterator[Block]:
    checkers = figures["checkers"]
    ours = checkers[OURS]["recall"]
    yield (
        f"Benchmark: {figures['split']}, at the {figures['depth']} depth. "
        f"Repositories: {len(figures['repositories'])}, with {ours['all']['labels']:,} labels."
    )
    rows = [["found / fixed", "labels", *checkers, f"{OURS}'s 95% interval"]]
    for group in filter(ours.__contains__, ROWS):
        cells = (_both(each["recall"][group], "found", "fixed") for each in checkers.values())
        rows.append([group, f"{ours[group]['labels']:,}", *cells, "{:.3f} to {:.3f}".format(*ours[group]["interval"])])
    yield rows + [[key, "", *(f"{each[key]:,}" for each in checkers.values()), ""] for key in ("findings", "seconds")]
    yield from _comparison(figures)
    if lost := figures.get("lost"):
        kinds = [kind for kind in (*KINDS, "all") if kind in ours]
        rows = [[step, *(f"{counts.get(kind, 0):,}" for kind in kinds)] for step, counts in lost.items()]
        yield [["missed labels, by the step that lost them", *kinds], *rows]


def harvest_tables(evaluation: dict[str, Any]) -> Iterator[Block]:
    checkers = evaluation["checkers"]
    kinds = checkers[OURS]["kinds"]
    yield CAVEATS[evaluation["repositories_are"]]
    yield (
        f"Repositories: {len(evaluation['repositories'])}, with {kinds['all']['fixes']:,} fixes and "
        f"{evaluation['words']:,} words of prose. Left out as learned from: {len(evaluation['left_out'])}."
    )
    if evaluation["newest"]:
        yield f"Only the newest {evaluation['newest']:.0%} of each repository's fixes count."
    rows = [["found / corrected", "fixes", *checkers]]
    for kind, ours in kinds.items():
        cells = (_both(each["kinds"][kind], "found", "corrected") for each in checkers.values())
        rows.append([kind, f"{ours['fixes']:,}", *cells])
    alarms = (_number(each["alarms_per_10000_words"], 1) for each in checkers.values())
    yield [*rows, ["alarms per 10,000 words", "", *alarms]]
    yield from _comparison(evaluation)
    if evaluation["calibration"]:
        rows = [["confidence", "findings", "mean", "were fixed"]]
        for band in evaluation["calibration"]:
            figures = (_number(band[key]) for key in ("mean_confidence", "were_fixed"))
            rows.append([f"{band['above']:.2f} to {band['up_to']:.2f}", f"{band['findings']:,}", *figures])
        yield rows
        yield "An alarm is any finding in today's prose. Some are true errors that nobody has fixed yet."


def _comparison(figures: dict[str, Any]) -> Iterator[Block]:
    if comparison := figures.get("comparison"):
        rows = [[f"found, against the {AGAINST}", "gained", "lost", "difference", "95% interval"]]
        for group in filter(comparison.__contains__, ROWS):
            gained, lost, difference, (low, high) = comparison[group].values()
            rows.append([group, f"{gained:,}", f"{lost:,}", f"{difference:+.3f}", f"{low:+.3f} to {high:+.3f}"])
        yield rows


def _both(shares: dict[str, Any], *keys: str) -> str:
    return " / ".join(_number(shares[key]) for key in keys)


def _number(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}"
