"""An evaluation as tables and a plot."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from typomine.model.evaluation.measuring import OURS

FIGURES_FILE, PLOT_FILE = "evaluation.json", "precision_recall.png"
CAVEATS = {
    "held out": "Held out: the model did not learn from these repositories.",
    "seen in training": "SEEN IN TRAINING: the model learned from every repository here, so these figures flatter it."
    " Evaluate on another harvest, or train with a larger --held-out-share.",
    "unknown": "NOT KNOWN TO BE HELD OUT: the model does not record what it learned from.",
}


def _number(value: float | None, digits: int = 3) -> str:
    return "-" if value is None else f"{value:.{digits}f}"


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for first, *cells in rows:
        yield "   ".join([first.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def summary(evaluation: dict[str, Any]) -> Iterator[str]:
    checkers = evaluation["checkers"]
    kinds = checkers[OURS]["kinds"]
    yield CAVEATS[evaluation["repositories_are"]]
    yield (
        f"Repositories: {len(evaluation['repositories'])}, with {kinds['all']['fixes']:,} fixes and "
        f"{evaluation['words']:,} words of prose. Left out as learned from: {len(evaluation['left_out'])}."
    )
    rows = [["found / corrected", "fixes", *checkers]]
    for kind, ours in kinds.items():
        shares = (each["kinds"][kind] for each in checkers.values())
        cells = (f"{_number(each['found'])} / {_number(each['corrected'])}" for each in shares)
        rows.append([kind, f"{ours['fixes']:,}", *cells])
    alarms = (_number(each["alarms_per_10000_words"], 1) for each in checkers.values())
    yield from _table([*rows, ["alarms per 10,000 words", "", *alarms]])
    if evaluation["calibration"]:
        rows = [["confidence", "findings", "mean", "were fixed"]]
        for band in evaluation["calibration"]:
            figures = (_number(band[key]) for key in ("mean_confidence", "were_fixed"))
            rows.append([f"{band['above']:.2f} to {band['up_to']:.2f}", f"{band['findings']:,}", *figures])
        yield from _table(rows)
        yield "An alarm is any finding in today's prose. Some are true errors that nobody has fixed yet."


def _plot(evaluation: dict[str, Any]) -> Figure:
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes = figure.subplots()
    points = [point for point in evaluation["curve"] if point["precision"] is not None]
    axes.plot(*([point[key] for point in points] for key in ("recall", "precision")), label=f"{OURS}, by threshold")
    for index, (name, checker) in enumerate(evaluation["checkers"].items()):
        if checker.get("precision") is not None and checker["recall"] is not None:
            axes.plot(checker["recall"], checker["precision"], "o", color=f"C{index}", label=f"{name}, default")
    axes.set(
        title=f"Fixes in prose (repositories: {evaluation['repositories_are']})",
        xlabel="recall: share of the fixes found",
        ylabel="precision: share of the findings that were fixed",
        xlim=(0, 1.02),
        ylim=(0, 1.02),
    )
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def save(evaluation: dict[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FIGURES_FILE).write_text(json.dumps(evaluation, indent=2) + "\n")
    _plot(evaluation).savefig(folder / PLOT_FILE, dpi=130)
