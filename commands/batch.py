"""`typomine batch`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from typomine.commands import options as shared
from typomine.errors import TypomineError
from typomine.serve.reports.formats import Format


def batch(
    sources: Annotated[
        list[str], Argument(help="Folders, bare clones, URLs, or files that list them. End one with @COMMIT to pin it.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write to. A rerun skips what it already holds.")],
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    exclude: shared.Exclude = None,
    isolated: shared.Isolated = False,
    min_confidence: shared.MinConfidence = None,
    quick: shared.Quick = False,
    format: shared.OutputFormat = Format.JSON,
    model: shared.Model = None,
    device: shared.Device = "cpu",
    workers: shared.Workers = None,
) -> None:
    """Scan many repositories, with a result for each and a summary."""
    from typomine.data_pipeline.sources import parse_sources
    from typomine.serve.batch import SUMMARY, Batch
    from typomine.serve.engine import EngineOptions
    from typomine.serve.reports.escaping import printable
    from typomine.serve.reports.text import count
    from typomine.serve.scanning import ScanOptions

    listed = parse_sources(sources)
    engine = EngineOptions(model=model and model.resolve(), device=device, quick=quick, min_confidence=min_confidence)
    if scheduler is None:
        from typomine.model.checker import Checker

        Checker(engine.model)  # a damaged model is one error, not one for each repository after cloning it
    run = Batch(out, ScanOptions(engine, exclude or (), isolated=isolated), format)
    outcomes = []
    for outcome in run.run(listed, workers, scheduler):
        outcomes.append(outcome)
        found = f"{count(outcome.findings, 'finding')}, {count(outcome.files, 'file')} scanned"
        state = f"failed: {outcome.error}" if outcome.error else found
        for line in (state, *outcome.notes):
            echo(printable(f"[{len(outcomes)}/{len(listed)}] {outcome.name}: {line}"), err=True)
    run.write_summary(outcomes)
    findings = sum(outcome.findings for outcome in outcomes)
    echo(printable(f"{count(findings, 'finding')}; the summary is in {out / SUMMARY}"))
    if failed := sum(outcome.error is not None for outcome in outcomes):
        raise TypomineError(f"{failed} of {len(listed)} repositories failed; run the same command to try them again")
    raise Exit(1 if findings else 0)
