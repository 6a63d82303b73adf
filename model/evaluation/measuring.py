"""Running the checkers over the repositories of a harvest that a model did not learn from."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from typomine.data_pipeline.dataset import Harvested, repositories_in
from typomine.model.detector import SHIPPED
from typomine.model.evaluation.peers import installed_peers
from typomine.model.evaluation.scoring import BANDS, THRESHOLDS, Tally, share
from typomine.model.evaluation.trial import Alarm, Trial
from typomine.model.findings import Finding
from typomine.model.record import is_among, learned_from
from typomine.spans.words import split_words

FORMAT_VERSION = 1
OURS, UNSURE_TOO = "typomine", "typomine at a low threshold"

Scan = Callable[[Sequence[str], float | None], list[Finding]]  # from files and a minimum confidence


def _chosen(repositories: list[Harvested], model: Path) -> tuple[str, list[Harvested]]:
    """How the repositories stand to the model, and those to measure."""
    if (learned := learned_from(model)) is None:
        return "unknown", repositories
    unseen = [each for each in repositories if not is_among(each.name, learned)]
    return ("held out", unseen) if unseen else ("seen in training", repositories)


def _ours(scan: Scan, least: float | None, trial: Trial) -> Iterator[Alarm]:
    for found in scan([str(trial.folder / name) for name in trial.texts], least):
        yield Alarm(Path(found.path).name, found.offset, found.word, found.suggestions[0], found.confidence)


def measure(data: Path, model: Path | None, scan: Scan, *, with_peers: bool = True) -> dict[str, Any]:
    """The content of evaluation.json."""
    harvested = repositories_in(data)
    relation, repositories = _chosen(harvested, model or SHIPPED)
    checkers: dict[str, Callable[[Trial], Iterator[Alarm]]] = {
        OURS: partial(_ours, scan, None),
        UNSURE_TOO: partial(_ours, scan, BANDS[0]),
        **(installed_peers() if with_peers else {}),
    }
    tallies: dict[str, Tally] = defaultdict(Tally)
    words = 0
    for repository in tqdm(repositories, "repositories", disable=None, leave=False):
        with tempfile.TemporaryDirectory(prefix="typomine-") as folder:
            trial = Trial(repository, Path(folder))
            if prose := [each.text for each in trial.passages if each.span.is_prose and not each.pairs]:
                words += len(split_words(prose).starts)
            for name, checker in checkers.items():
                tallies[name].add(trial.passages, trial.by_passage(checker(trial) if trial.texts else ()))
    swept = tallies.pop(UNSURE_TOO)
    return {
        "format": FORMAT_VERSION,
        "repositories_are": relation,
        "repositories": [each.name for each in repositories],
        "left_out": [each.name for each in harvested if each not in repositories],
        "words": words,
        "checkers": {
            name: {
                "kinds": tally.by_kind(),
                "alarms_per_10000_words": share(10_000 * len(tally.alarms), words),
                **({key: tally.curve([0])[0][key] for key in ("recall", "precision")} if words else {}),
            }
            for name, tally in tallies.items()
        },
        # Without text that was left as it is, or without fixes, these would say nothing.
        "calibration": swept.calibration() if words and swept.outcomes else [],
        "curve": swept.curve(THRESHOLDS.tolist()) if words and swept.outcomes else [],
    }
