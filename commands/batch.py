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
@options.clones
@options.scheduler
@options.exclude
@options.vendored
@options.isolated
@options.min_confidence
@options.quick
@options.thorough
@options.output_format(default=Format.JSON)
@options.output_option("--patches", is_flag=True, help="Also write each repository's safe fixes, for `git apply`.")
@options.model
@options.device
@options.workers
def batch(
    sources: tuple[str, ...],
    out: Path,
    clones: Path | None,
    scheduler: str | None,
    exclude: tuple[str, ...],
    vendored: bool | None,
    isolated: bool,
    min_confidence: float | None,
    quick: bool,
    thorough: bool,
    format: Format,
    patches: bool,
    model: Path | None,
    device: str,
    workers: int | None,
) -> int:
    """Scan many repositories, with a result for each and a summary.

    SOURCES are folders, bare clones, URLs, or files that list them. End one with @COMMIT to pin it.
    """
    from typomine.commands.tables import show
    from typomine.model.checker import Checker
    from typomine.repositories.jobs.resuming import ResumableRun
    from typomine.repositories.sources import parse_sources
    from typomine.scan.batch import BatchJob, Outcome
    from typomine.scan.batch_summary import INDEX, SUMMARY, clear_summary, one_line, table, totals, write_summary
    from typomine.scan.incremental.engine import EngineOptions
    from typomine.scan.options import ScanOptions
    from typomine.scan.reports.escaping import printable

    listed = parse_sources(sources, clones)
    engine = EngineOptions(
        model=model and model.resolve(), device=device, quick=quick, thorough=thorough, min_confidence=min_confidence
    )
    Checker(engine.model)  # a damaged model is one error, not one for each repository after cloning it
    job = BatchJob(out, ScanOptions(engine, exclude, vendored=vendored, isolated=isolated), format, patches)
    clear_summary(job)
    outcomes = []
    for outcome in map(Outcome.of, ResumableRun(job, out).all(listed, workers, scheduler)):
        outcomes.append(outcome)
        for line in (one_line(outcome), *outcome.notes):
            echo(printable(f"[{len(outcomes)}/{len(listed)}] {outcome.name}: {line}"), err=True)
    write_summary(job, outcomes)
    summary = out / (INDEX if format is Format.HTML else SUMMARY)
    show([table(outcomes), "", f"{totals(outcomes)}; the summary is in {summary}"])
    if failed := sum(outcome.error is not None for outcome in outcomes):
        raise TypomineError(f"{failed} of {len(listed)} repositories failed; run the same command to try them again")
    return 2 if any(outcome.unreadable for outcome in outcomes) else int(any(outcome.findings for outcome in outcomes))
