"""The files that an evaluation on a harvest leaves: its figures and a plot."""

import json
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from typomine.model.evaluation.checkers import OURS

FIGURES_FILE, PLOT_FILE = "evaluation.json", "precision_recall.png"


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
