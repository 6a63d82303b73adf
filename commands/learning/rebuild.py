"""`typomine rebuild`."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from typomine.commands import options
from typomine.commands.learning.train import how_to_train, steps_of
from typomine.errors import needs_extra


@click.command()
@click.option("--out", type=options.PATH, required=True, metavar="MODEL", help="The model folder to write.")
@click.option("--work", type=options.PATH, required=True, metavar="DIR", help="For the harvest, shards and figures.")
@click.option("--clones", type=options.PATH, metavar="DIR", help="Existing clones, read in place of fetching.")
@click.option("--repositories", type=options.PATH, metavar="FILE", help="In place of the shipped model's list.")
@click.option("--verdicts", type=options.PATH, metavar="FILE", help="In place of the shipped model's verdicts.")
@click.option("--validation", default="validation", metavar="FILE", help="Labels in place of the validation split.")
@click.option("--test", default="test", metavar="FILE", help="Labels in place of the test split.")
@how_to_train
def rebuild(**given: Any) -> None:
    """Go from the list of repositories to a calibrated, scored model. The same command resumes an interrupted run."""
    from typomine.commands.tables import show

    for news in _rebuilt(**given):
        show([news])


def _rebuilt(
    out: Path,
    work: Path,
    clones: Path | None,
    repositories: Path | None,
    verdicts: Path | None,
    validation: str,
    test: str,
    recipe: str | None,
    max_minutes: float | None,
    start: Path | None,
    calibrate_only: bool,
    prepare_only: bool,
) -> Iterator[Any]:
    with needs_extra("train"):
        from typomine.model.evaluation.benchmark import benchmark
        from typomine.model.evaluation.tables import benchmark_tables
        from typomine.model.training.budget import TimeBudget
        from typomine.model.training.rebuild import REPOSITORIES, VERDICTS, gather
        from typomine.model.training.recipe import load_recipe
        from typomine.model.training.run import Run

    load_recipe(recipe or "cpu")  # to fail before the harvest
    held_out = yield from gather(work, clones, repositories or REPOSITORIES, verdicts or VERDICTS, validation, test)
    run = Run(
        work / "harvest", out, recipe, TimeBudget(max_minutes, time.monotonic()), held_out, work / "training", start
    )
    yield from steps_of(run, calibrate_only, prepare_only)
    if not prepare_only:
        yield from benchmark_tables(benchmark(out, validation, work / "validation", out=work / "figures"))
