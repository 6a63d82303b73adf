"""`typomine batch`."""

from pathlib import Path

import click
from click import echo

from typomine.commands import options
from typomine.errors import TypomineError
from typomine.scan.reports.formats import Format


@click.command(cls=options.SectionedCommand)
@click.argument("sources", nargs=-1, required=True)
@options.results_folder
@options.scheduler
@options.exclude
@options.isolated
@options.min_confidence
@options.quick
@options.thorough
@options.output_format(default=Format.JSON)
@options.model
@options.device
@options.workers
def batch(
    sources: tuple[str, ...],
    out: Path,
    scheduler: str | None,
    exclude: tuple[str, ...],
    isolated: bool,
    min_confidence: float | None,
    quick: bool,
    thorough: bool,
    format: Format,
    model: Path | None,
    device: str,
    workers: int | None,
) -> int:
    """Scan many repositories, with a result for each and a summary.

    SOURCES are folders, bare clones, URLs, or files that list them. End one with @COMMIT to pin it.
    """
    from typomine.repositories.sources import parse_sources
    from typomine.scan.batch import SUMMARY, BatchScan
    from typomine.scan.incremental.engine import EngineOptions
    from typomine.scan.reports.escaping import printable
    from typomine.scan.reports.text import count
    from typomine.scan.scanning import ScanOptions

    listed = parse_sources(sources)
    engine = EngineOptions(
        model=model and model.resolve(), device=device, quick=quick, thorough=thorough, min_confidence=min_confidence
    )
    if scheduler is None:
        from typomine.model.checker import Checker

        Checker(engine.model)  # a damaged model is one error, not one for each repository after cloning it
    run = BatchScan(out, ScanOptions(engine, exclude, isolated=isolated), format)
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
    return 1 if findings else 0
