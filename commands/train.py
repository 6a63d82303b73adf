"""`typomine train`."""

import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from typomine.errors import TypomineError, needs_extra


def train(
    data: Annotated[Path, Option(metavar="DIR", help="A harvest, or shards made with --prepare-only.")],
    out: Annotated[Path, Option(metavar="MODEL", help="The model folder to write.")],
    recipe: Annotated[
        str | None,
        Option(
            metavar="NAME|FILE",
            help="cpu, gpu, tiny, a .toml file, or adapt to fine-tune the shipped model.",
            show_default="gpu where there is CUDA, else cpu",
        ),
    ] = None,
    max_minutes: Annotated[float | None, Option(metavar="N", help="Finish in this time, preparation included.")] = None,
    held_out: Annotated[
        list[Path] | None,
        Option(metavar="TREE", exists=True, file_okay=False, help="Learn no paragraph of this folder; repeatable."),
    ] = None,
    held_out_share: Annotated[
        float | None,
        Option(
            metavar="SHARE",
            help="Keep this share of the repositories, rounded down, for `evaluate`.",
            show_default="0.1, or 0 to adapt",
        ),
    ] = None,
    work: Annotated[
        Path | None, Option(metavar="DIR", help="For shards and checkpoints.", show_default="MODEL.work")
    ] = None,
    prepare_only: Annotated[
        bool, Option("--prepare-only", help="Write shards to --out, to train from them elsewhere.")
    ] = False,
) -> None:
    """Train a model on a harvest, or adapt the shipped one. The same command resumes an interrupted run."""
    started = time.monotonic()
    if max_minutes is not None and not max_minutes > 0:
        raise TypomineError(f"--max-minutes must be above 0, not {max_minutes:g}")
    if held_out_share is not None and not 0 <= held_out_share < 1:
        raise TypomineError(f"--held-out-share must be at least 0 and below 1, not {held_out_share:g}")
    with needs_extra("train"):
        from typomine.model.training.budget import Budget
        from typomine.model.training.run import Run
    from typomine.serve.reports.escaping import printable

    run = Run(data, out, recipe, Budget(max_minutes, started), held_out or [], held_out_share, work)
    for news in run.prepare_only() if prepare_only else run.train():
        if run.accelerator.is_main_process:
            typer.echo(printable(news))
