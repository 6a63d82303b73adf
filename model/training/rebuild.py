"""What `typomine rebuild` gathers before it trains: the harvest, its verdicts and the benchmark's snapshots."""

from collections.abc import Generator
from pathlib import Path

from typomine.data_pipeline.dataset import Harvested
from typomine.data_pipeline.harvest import harvest_all
from typomine.data_pipeline.verdicts import import_verdicts, read_verdicts
from typomine.errors import TypomineError
from typomine.model.evaluation.labels import read_labels
from typomine.model.evaluation.snapshots import write_snapshots
from typomine.model.evaluation.splits import Split, require_train
from typomine.model.training.preparing import HeldOut
from typomine.model.training.recipe import RECIPES
from typomine.repositories.sources import parse_sources

REPOSITORIES, VERDICTS = RECIPES / "repositories.txt", RECIPES / "verdicts.tsv.gz"
SILENT_COMMITS = 1500  # of each repository, read although they do not mention typos


def gather(
    work: Path, clones: Path | None, repositories: Path, verdicts: Path, validation: str, test: str
) -> Generator[str, None, HeldOut]:
    """Fill `work` with harvest/, validation/ and test/, doing only what is missing. Yields news for the user.

    The validation repositories are harvested as the benchmark has them, for calibration alone.
    """
    learned = parse_sources([str(repositories)], clones)
    require_train(source.name for source in learned)
    pins = [f"https://github.com/{labels[0].repo}@{labels[0].commit}" for labels in read_labels(validation).values()]
    held_out = parse_sources(pins, clones)
    sources, harvest = [*learned, *held_out], work / "harvest"
    for source, report in harvest_all(sources, harvest, silent=SILENT_COMMITS):
        if isinstance(report, Exception):
            # A clone that lacked some files is tried again in every run, but what it gave is still of the right commit.
            if not source.commit or Harvested(harvest, source.name).report().get("revision") != source.commit:
                raise TypomineError(f"cannot harvest {source.label}: {report}; the same command goes on from here")
            yield f"{source.label}: {report}"
    pairs = sum(sum(Harvested(harvest, source.name).report()["kinds"].values()) for source in sources)
    yield f"Harvest: {pairs:,} pairs from {len(sources)} repositories"
    yield f"Verdicts: {import_verdicts(read_verdicts(verdicts), sources, harvest):,}"
    for split, labels in ((Split.VALIDATION, validation), (Split.TEST, test)):
        write_snapshots(labels, clones, work / split)
    trees = [work / Split.VALIDATION, work / Split.TEST]
    return HeldOut(trees, names=[source.name for source in held_out], only=[source.name for source in sources])
