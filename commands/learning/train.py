"""`typomine train`."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from typomine.commands.options import PATH
from typomine.errors import TypomineError, needs_extra

if TYPE_CHECKING:
    from typomine.model.training.run import Run


def _positive(_: click.Context, __: click.Parameter, minutes: float | None) -> float | None:
    if minutes is not None and not minutes > 0:
        raise TypomineError(f"--max-minutes must be above 0, not {minutes:g}")
    return minutes


def how_to_train[Command: Callable[..., Any]](command: Command) -> Command:
    """The options that `rebuild` shares."""
    shared = (
        click.option(
            "--recipe",
            metavar="NAME|FILE",
            help="cpu, gpu, tiny, a .toml file, or adapt to fine-tune the shipped model.",
            show_default="gpu where there is CUDA, else cpu",
        ),
        click.option(
            "--max-minutes", type=float, metavar="N", callback=_positive, help="Prepare and train in this time."
        ),
        click.option("--from", "start", type=PATH, metavar="MODEL", help="Go on from this model's weights."),
        click.option("--calibrate-only", is_flag=True, help="Train nothing; calibrate the model of --from again."),
        click.option("--prepare-only", is_flag=True, help="Write shards to --out, to train from them elsewhere."),
    )
    for option in reversed(shared):
        command = option(command)
    return command


def steps_of(run: "Run", calibrate_only: bool, prepare_only: bool) -> Iterator[str]:
    """Do the run, and yield the news that this process is to print."""
    if calibrate_only and prepare_only:
        raise TypomineError("give either --calibrate-only or --prepare-only")
    for news in run.prepare_only() if prepare_only else run.calibrate_only() if calibrate_only else run.train():
        if run.accelerator.is_main_process:
            yield news


@click.command()
@click.option("--data", type=PATH, required=True, metavar="DIR", help="A harvest, or shards made with --prepare-only.")
@click.option("--out", type=PATH, required=True, metavar="MODEL", help="The model folder to write.")
@how_to_train
@click.option(
    "--held-out",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    metavar="TREE",
    help="Learn no paragraph of this folder; repeatable.",
)
@click.option(
    "--held-out-share",
    type=float,
    metavar="SHARE",
    help="Keep this share of the repositories, rounded down, to calibrate and evaluate on.",
    show_default="0.1, or 0 to adapt",
)
@click.option(
    "--held-out-newest",
    type=click.FloatRange(0, 1, max_open=True),
    default=0,
    metavar="SHARE",
    help="Keep this share of each history's fixes, the newest, for `evaluate`.",
)
@click.option("--work", type=PATH, metavar="DIR", help="For shards and checkpoints.", show_default="MODEL.work")
def train(
    data: Path,
    out: Path,
    recipe: str | None,
    max_minutes: float | None,
    start: Path | None,
    calibrate_only: bool,
    prepare_only: bool,
    held_out: tuple[Path, ...],
    held_out_share: float | None,
    held_out_newest: float,
    work: Path | None,
) -> None:
    """Train a model on a harvest, or adapt the shipped one. The same command resumes an interrupted run."""
    started = time.monotonic()
    if held_out_share is not None and not 0 <= held_out_share < 1:
        raise TypomineError(f"--held-out-share must be at least 0 and below 1, not {held_out_share:g}")
    with needs_extra("train"):
        from typomine.model.training.budget import TimeBudget
        from typomine.model.training.preparing import HeldOut
        from typomine.model.training.recipe import Adaptation
        from typomine.model.training.run import Run
    from typomine.scan.reports.escaping import printable

    run = Run(
        data,
        out,
        recipe,
        TimeBudget(max_minutes, started),
        HeldOut(held_out, held_out_share, newest=held_out_newest),
        work,
        start,
    )
    if isinstance(run.recipe, Adaptation) and (data / "reports").is_dir():
        run.preparation = replace(run.preparation, allowed=_allowed_in(data))
    for news in steps_of(run, calibrate_only, prepare_only):
        click.echo(printable(news))


def _allowed_in(harvest: Path) -> list[str]:
    """The words and phrases that the settings of a harvest's work trees allow today."""
    from typomine.data_pipeline.dataset import sources_of
    from typomine.scan.options import ScanOptions

    folders = [source.path for source in sources_of(harvest) if source.path]
    settings = (ScanOptions().walker(folder).folder(folder).settings for folder in folders)
    return sorted({entry for each in settings for allowance in each.allowances for entry in allowance.words.entries})
