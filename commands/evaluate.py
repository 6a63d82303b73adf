"""`typomine evaluate`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from typomine.errors import needs_extra
from typomine.model.findings import Finding


def evaluate(
    data: Annotated[Path, Option(metavar="DIR", help="A harvest.")],
    model: Annotated[Path | None, Option(metavar="DIR", help="A model folder, in place of the shipped model.")] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where to write evaluation.json and precision_recall.png.")] = Path(
        "evaluation"
    ),
    device: Annotated[str, Option(help="cpu or cuda.")] = "cpu",
    peers: Annotated[bool, Option(help="Also run codespell and typos, where they are installed.")] = True,
) -> None:
    """Measure a model on the repositories of a harvest that it did not learn from."""
    with needs_extra("train"):
        from typomine.model.evaluation.measuring import measure
        from typomine.model.evaluation.report import save, summary
    from typomine.model.checker import Checker
    from typomine.serve.reports.escaping import printable

    Checker(model, device=device)  # to fail now if it does not load
    evaluation = measure(data, model, partial(scan_files, model=model, device=device), with_peers=peers)
    for line in summary(evaluation):
        typer.echo(printable(line))
    save(evaluation, out)
    typer.echo("\n" + printable(f"The figures and the plot are in {out}"))


def scan_files(paths: Sequence[str], min_confidence: float | None, **options: Any) -> list[Finding]:
    """A scan that no settings file and no cache can affect."""
    from typomine.serve.engine import EngineOptions, check_files

    results = check_files(paths, EngineOptions(min_confidence=min_confidence, cache=False, **options))
    return [finding for result in results for finding in result.findings]
