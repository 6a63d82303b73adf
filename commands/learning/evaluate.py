"""`typomine evaluate`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from typomine.commands import options
from typomine.errors import TypomineError, needs_extra
from typomine.model.findings import Depth, Finding

benchmark_option = options.section("On the benchmark")
harvest_option = options.section("On a harvest")
_ONLY_WITH = {"split": ("clones", "snapshots", "only", "losses", "sample", "seed"), "data": ("newest",)}


@click.command(cls=options.SectionedCommand)
@benchmark_option("--split", metavar="NAME", help="validation, test, or a file of your own labels.")
@benchmark_option("--clones", type=options.PATH, metavar="DIR", help="Read existing clones in place of fetching.")
@benchmark_option("--snapshots", type=options.PATH, metavar="DIR", help="Keep the snapshots here, not in the cache.")
@benchmark_option("--only", multiple=True, metavar="OWNER/NAME", help="Take only this repository; repeatable.")
@benchmark_option("--losses/--no-losses", default=True, help="Scan again to show where each missed label was lost.")
@benchmark_option("--sample", type=options.POSITIVE, metavar="N", help="Draw findings to judge for precision.")
@benchmark_option("--seed", default=0, metavar="N", help="For --sample.")
@harvest_option("--data", type=options.PATH, metavar="DIR", help="A harvest.")
@harvest_option(
    "--newest", type=click.FloatRange(0, 1, min_open=True), metavar="SHARE", help="Count only the newest fixes."
)
@click.option(
    "--out", type=options.PATH, default="evaluation", show_default=True, metavar="DIR", help="For the figures."
)
@click.option("--peers/--no-peers", default=True, help="Also run codespell and typos, where they are installed.")
@options.quick
@options.thorough
@options.model
@options.model_option("--against", metavar="DIR", help="Compare with this model folder, or with `shipped`.")
@options.device
def evaluate(
    data: Path | None,
    newest: float | None,
    out: Path,
    peers: bool,
    quick: bool,
    thorough: bool,
    model: Path | None,
    against: str | None,
    device: str,
    **benchmark_options: Any,
) -> None:
    """Measure a model on the benchmark, or on the repositories of a harvest that it did not learn from."""
    from typomine.commands.tables import show
    from typomine.model.checker import Checker
    from typomine.model.detector import SHIPPED
    from typomine.model.evaluation.tables import benchmark_tables, harvest_tables

    _refuse_mixed_options(click.get_current_context())
    depth = Depth.of(quick, thorough)
    other = SHIPPED if against == "shipped" else Path(against) if against else None
    for folder in (model, other) if other else (model,):
        Checker(folder, device=device)  # to fail now if it does not load
    if data is None:
        show(benchmark_tables(_benchmark(model, other, depth, device, peers, out, **benchmark_options)))
    else:
        with needs_extra("train"):
            from typomine.model.evaluation.measuring import measure
            from typomine.model.evaluation.report import save
        scan = partial(scan_files, device=device, quick=quick, thorough=thorough)
        theirs = partial(scan, model=other) if other else None
        evaluation = measure(data, model, partial(scan, model=model), with_peers=peers, against=theirs, newest=newest)
        show(harvest_tables(evaluation))
        save(evaluation, out)
    show(["", f"The figures are in {out}"])


def _refuse_mixed_options(context: click.Context) -> None:
    if sum(context.params[mode] is not None for mode in _ONLY_WITH) != 1:
        raise TypomineError("give either --split, for the benchmark, or --data, for a harvest")
    for mode, names in _ONLY_WITH.items():
        for name in names:
            if context.params[mode] is None and context.get_parameter_source(name) is not ParameterSource.DEFAULT:
                raise TypomineError(f"--{name} needs --{mode}")


def _benchmark(
    model: Path | None,
    against: Path | None,
    depth: Depth,
    device: str,
    peers: bool,
    out: Path,
    *,
    split: str,
    clones: Path | None,
    snapshots: Path | None,
    only: tuple[str, ...],
    losses: bool,
    sample: int | None,
    seed: int,
) -> dict[str, Any]:
    from typomine.commands.progress import progress
    from typomine.model.evaluation.benchmark import benchmark
    from typomine.model.evaluation.sampling import write_sample
    from typomine.model.evaluation.snapshots import default_folder, write_snapshots
    from typomine.scan.incremental.engine import EngineOptions
    from typomine.scan.tracing import lost_at

    snapshots = snapshots or default_folder(split)
    with progress("Writing snapshots") as update:
        write_snapshots(split, clones, snapshots, only=only, progress=update)
    engine = EngineOptions(model, device, quick=depth is Depth.QUICK, thorough=depth is Depth.THOROUGH)
    with progress("Scanning snapshots") as update:
        figures = benchmark(
            model,
            split,
            snapshots,
            depth=depth,
            device=device,
            peers=peers,
            against=against,
            only=only,
            trace=partial(lost_at, engine=engine) if losses else None,
            out=out,
            progress=update,
        )
    if sample:
        write_sample(out, snapshots, sample, seed)
    return figures


def scan_files(paths: Sequence[str], min_confidence: float | None, **details: Any) -> list[Finding]:
    """A scan that no settings file and no cache can affect."""
    from typomine.scan.incremental.engine import EngineOptions, check_files

    results = check_files(paths, EngineOptions(min_confidence=min_confidence, cache=False, **details))
    return [finding for result in results for finding in result.findings]
