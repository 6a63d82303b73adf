"""`typomine harvest`."""

from collections import Counter
from pathlib import Path

import click

from typomine.commands import options
from typomine.errors import TypomineError, needs_extra


@click.command()
@click.argument("sources", nargs=-1, required=True)
@options.results_folder
@options.clones
@click.option("--silent", is_flag=True, help="Also read commits that do not mention typos.")
@click.option(
    "--silent-limit",
    type=options.POSITIVE,
    default=20_000,
    show_default=True,
    metavar="N",
    help="The most such commits to read in one repository.",
)
@options.workers
@options.scheduler
def harvest(
    sources: tuple[str, ...],
    out: Path,
    clones: Path | None,
    silent: bool,
    silent_limit: int,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Collect typo fixes and clean prose from git histories and patches.

    SOURCES are work trees, bare clones, URLs, patches, or files that list them. End one with @COMMIT to pin it.
    """
    from rich.console import Console
    from rich.progress import track

    from typomine.repositories.sources import parse_sources
    from typomine.scan.reports.escaping import printable

    listed = parse_sources(sources, clones)
    with needs_extra("train"):
        from typomine.data_pipeline.harvest import CARD_FILE, harvest_all, has_card

    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    kinds: Counter[str] = Counter()
    dropped: Counter[str] = Counter()
    failures = 0
    results = harvest_all(listed, out, silent=silent_limit if silent else 0, workers=workers, scheduler=scheduler)
    for source, report in track(
        results, "Harvesting", total=len(listed), console=console, transient=True, disable=not console.is_terminal
    ):
        if isinstance(report, Exception):
            failures += 1
            console.print(printable(f"{source.label}: failed: {str(report) or repr(report)}"), style="red")
            continue
        kinds.update(report.kinds)
        dropped.update(report.dropped)
        state = f"at {report.revision[:10]}{' (unchanged, reused)' if report.reused else ''}"
        console.print(printable(f"{source.name}: {report.pairs:,} pairs from {report.commits:,} commits, {state}"))
        for warning in report.warnings:
            console.print(printable(f"{source.name}: warning: {warning}"), style="yellow")
    if not has_card(out):
        console.print(printable(f"warning: {out / CARD_FILE} is kept, so there is no dataset card"), style="yellow")
    click.echo(printable(f"{kinds.total():,} pairs in {out / 'pairs'}: {_tally(kinds)}"))
    click.echo(f"Dropped: {_tally(dropped)}")
    if failures:
        raise TypomineError(f"{failures} of {len(listed)} sources failed; run the same command to try them again")


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.most_common()) or "none"
