"""`typomine evaluate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from typomine.errors import needs_extra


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
    from typomine.serve.reports.escaping import printable

    evaluation = measure(data, model, device, with_peers=peers)
    for line in summary(evaluation):
        typer.echo(printable(line))
    save(evaluation, out)
    typer.echo(printable(f"\nThe figures and the plot are in {out}"))
