"""`typomine evaluate`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from typomine.commands import options
from typomine.errors import needs_extra
from typomine.model.findings import Finding


@click.command(cls=options.SectionedCommand)
@click.option("--data", type=options.PATH, required=True, metavar="DIR", help="A harvest.")
@click.option(
    "--out",
    type=options.PATH,
    default="evaluation",
    show_default=True,
    metavar="DIR",
    help="Where to write evaluation.json and precision_recall.png.",
)
@click.option("--peers/--no-peers", default=True, help="Also run codespell and typos, where they are installed.")
@options.model
@options.device
def evaluate(data: Path, out: Path, peers: bool, model: Path | None, device: str) -> None:
    """Measure a model on the repositories of a harvest that it did not learn from."""
    with needs_extra("train"):
        from typomine.model.evaluation.measuring import measure
        from typomine.model.evaluation.report import save, summary
    from typomine.model.checker import Checker
    from typomine.scan.reports.escaping import printable

    Checker(model, device=device)  # to fail now if it does not load
    evaluation = measure(data, model, partial(scan_files, model=model, device=device), with_peers=peers)
    for line in summary(evaluation):
        click.echo(printable(line))
    save(evaluation, out)
    click.echo("\n" + printable(f"The figures and the plot are in {out}"))


def scan_files(paths: Sequence[str], min_confidence: float | None, **details: Any) -> list[Finding]:
    """A scan that no settings file and no cache can affect."""
    from typomine.scan.incremental.engine import EngineOptions, check_files

    results = check_files(paths, EngineOptions(min_confidence=min_confidence, cache=False, **details))
    return [finding for result in results for finding in result.findings]
