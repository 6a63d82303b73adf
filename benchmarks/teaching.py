"""What adapting teaches, as a Markdown table: python benchmarks/teaching.py OWNER/NAME... --work DIR [--clones DIR]

Each project is one of the benchmark's validation split. The shipped model is adapted to its history up to the snapshot,
and scored on those same fixes, on the fixes that came later, and on the other validation repositories.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from typomine.model.evaluation.benchmark import benchmark
from typomine.model.evaluation.labels import read_labels
from typomine.model.evaluation.snapshots import write_snapshots

COLUMNS = (
    "project",
    "taught fixes",
    "found before",
    "found after",
    "later fixes",
    "found before",
    "found after",
    "findings before",
    "findings after",
    "largest move of a row elsewhere",
    "all labels elsewhere",
)


def typomine(*arguments: object) -> None:
    subprocess.run([sys.executable, "-P", "-m", "typomine", *map(str, arguments)], check=True, stdout=sys.stderr)


@cache
def scored(model: Path | None, snapshots: Path, project: str) -> dict:
    return benchmark(model, "validation", snapshots, peers=False, only=[project])["checkers"]["typomine"]


def row(project: str, commits: dict[str, str], work: Path, clones: Path | None) -> list[object]:
    folder, snapshots = work / project.replace("/", "+"), work / "validation"
    harvest, model = folder / "harvest", folder / "model"
    source = f"https://github.com/{project}@{commits[project]}"
    typomine("harvest", source, "--out", harvest, *(["--clones", clones] if clones else []))
    typomine("train", "--data", harvest, "--recipe", "adapt", "--out", model)
    typomine("evaluate", "--data", harvest, "--model", model, "--against", "shipped", "--no-peers", "--out", folder)
    checkers = json.loads((folder / "evaluation.json").read_text())["checkers"]
    after, before = (figures["kinds"]["all"] for figures in checkers.values())
    own, gained, labels = [scored(each, snapshots, project) for each in (None, model)], Counter(), Counter()
    for other in commits.keys() - {project}:
        old, new = (scored(each, snapshots, other)["recall"] for each in (None, model))
        for name, figures in new.items():
            labels[name] += figures["labels"]
            gained[name] += (
                round((figures["found"] - old[name]["found"]) * figures["labels"]) if figures["labels"] else 0
            )
    name = max(+labels, key=lambda name: abs(gained[name]) / labels[name])
    return [
        project,
        *(after["fixes"], f"{before['found']:.2f}", f"{after['found']:.2f}"),
        *(own[0]["recall"]["all"]["labels"], *(f"{each['recall']['all']['found']:.2f}" for each in own)),
        *(each["findings"] for each in own),
        f"`{name}`: {gained[name]:+} of {labels[name]}",
        f"{gained['all']:+} of {labels['all']:,}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--clones", type=Path)
    options = parser.parse_args()
    commits = {labels[0].repo: labels[0].commit for labels in read_labels("validation").values()}
    if unknown := set(options.projects) - commits.keys():
        parser.error(f"not in the validation split: {', '.join(sorted(unknown))}")
    write_snapshots("validation", options.clones, options.work / "validation")
    print("|", " | ".join(COLUMNS), "|\n" + "|---" * len(COLUMNS) + "|")
    for project in options.projects:
        print("|", " | ".join(map(str, row(project, commits, options.work, options.clones))), "|", flush=True)


if __name__ == "__main__":
    main()
