"""`typomine labels`."""

from pathlib import Path

import click

from typomine.commands import options
from typomine.errors import TypomineError, needs_extra


@click.group()
def labels() -> None:
    """Export findings to judge, and import the verdicts for training and calibration."""


@labels.command(cls=options.SectionedCommand)
@click.argument("sources", nargs=-1, required=True)
@click.option("--out", type=options.PATH, required=True, metavar="FILE", help="The table to write; it must be new.")
@click.option("--count", type=options.POSITIVE, default=300, show_default=True, help="How many findings to draw.")
@click.option("--known", type=options.PATH, multiple=True, metavar="FILE", help="Verdicts not to ask for again.")
@click.option("--clones", type=options.PATH, metavar="DIR", help="Existing clones, read in place of fetching.")
@click.option("--seed", type=int, default=0, show_default=True, help="For the random draw.")
@options.thorough
@options.model
@options.device
def export(
    sources: tuple[str, ...],
    out: Path,
    count: int,
    known: tuple[Path, ...],
    clones: Path | None,
    seed: int,
    thorough: bool,
    model: Path | None,
    device: str,
) -> None:
    """Write the findings most worth judging: as many from each kind and each band of confidence.

    SOURCES are as for `harvest`. Each is scanned at its last commit, or at the one that it is pinned to.
    """
    from dataclasses import replace

    from typomine.commands.tables import show
    from typomine.repositories.clones import current_commit, open_tree
    from typomine.repositories.sources import parse_sources
    from typomine.scan.incremental.engine import EngineOptions
    from typomine.scan.options import ScanOptions
    from typomine.scan.scanning import scan_paths

    with needs_extra("train"):
        from typomine.data_pipeline.verdicts import read_verdicts
        from typomine.model.evaluation.labelling import (
            LEAST_CONFIDENCE,
            Unjudged,
            questions_about,
            worth_asking,
            write_questions,
        )

    if out.exists():
        raise TypomineError(f"{out} exists, and may hold verdicts; choose another --out")
    answered = {verdict.place for file in known for verdict in read_verdicts(file)}
    engine = EngineOptions(
        model, device, min_confidence=LEAST_CONFIDENCE, cache=False, thorough=thorough, tells_prose=False
    )
    questions: list[Unjudged] = []
    for source in parse_sources(sources, clones):
        commit = current_commit(source)
        with open_tree(replace(source, commit=commit)) as (tree, full_commit, _):
            folder = tree.resolve()
            report = scan_paths([str(folder)], ScanOptions(engine, isolated=True, top=folder, all_tracked=True))
            for file in report.files:
                questions += questions_about(
                    source.name, full_commit or commit, folder, Path(file.absolute), file.findings
                )
    chosen = worth_asking([each for each in questions if each.verdict.place not in answered], count, seed)
    write_questions(chosen, out)
    show([f"{len(chosen):,} of {len(questions):,} findings are in {out}; put mistake or right in its verdict column"])


@labels.command("import")
@click.argument("table", type=options.PATH)
@click.option("--into", type=options.PATH, required=True, metavar="FILE", help="The file of verdicts to add to.")
@click.option("--labeller", required=True, metavar="NAME", help="Who judged; `model` marks them as model-labelled.")
@click.option(
    "--data", type=options.PATH, metavar="DIR", help="A harvest that is to get all the verdicts of that file."
)
@click.option("--clones", type=options.PATH, metavar="DIR", help="Existing clones, read in place of fetching.")
def import_(table: Path, into: Path, labeller: str, data: Path | None, clones: Path | None) -> None:
    """Keep the verdicts of an exported TABLE, without its passages of text."""
    from typomine.commands.tables import show

    with needs_extra("train"):
        from typomine.data_pipeline.dataset import sources_of
        from typomine.data_pipeline.verdicts import import_verdicts, read_verdicts, write_verdicts

    new = [verdict._replace(labeller=verdict.labeller or labeller) for verdict in read_verdicts(table)]
    verdicts = write_verdicts([*(read_verdicts(into) if into.exists() else []), *new], into)
    show([f"{len(new):,} verdicts read; {into} holds {len(verdicts):,}"])
    if data:
        show([f"{import_verdicts(verdicts, sources_of(data, clones), data):,} of them apply to the harvest in {data}"])
