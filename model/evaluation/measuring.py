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
from typomine.model.evaluation.checkers import AGAINST, OURS, installed_peers
from typomine.model.evaluation.intervals import paired_difference, share
from typomine.model.evaluation.scoring import BANDS, THRESHOLDS, Tally
from typomine.model.evaluation.splits import NEWEST_HELD_OUT
from typomine.model.evaluation.trial import Alarm, Trial
from typomine.model.findings import Finding
from typomine.model.record import RECORD_FILE, is_among, read_record
from typomine.spans.words import split_words

FORMAT_VERSION = 1
UNSURE_TOO = "typomine at a low threshold"

Scan = Callable[[Sequence[str], float | None], list[Finding]]  # from files and a minimum confidence


def _chosen(
    repositories: list[Harvested], model: Path, newest: float | None
) -> tuple[str, list[Harvested], float | None]:
    """How the fixes stand to the model, the repositories to measure, and the share of their newest fixes."""
    if not (model / RECORD_FILE).exists():
        return "unknown", repositories, newest
    record = read_record(model / RECORD_FILE)
    if unseen := [each for each in repositories if not is_among(each.name, record["repositories"])]:
        return "held out", unseen, newest
    if (held_out := record.get(NEWEST_HELD_OUT)) and (newest or held_out) <= held_out:
        return "newest held out", repositories, newest or held_out
    return "seen in training", repositories, newest


def _ours(scan: Scan, least: float | None, trial: Trial) -> Iterator[Alarm]:
    for found in scan([str(trial.folder / name) for name in trial.texts], least):
        yield Alarm(Path(found.path).name, found.offset, found.word, found.suggestions[0], found.confidence)


def _comparison(ours: Tally, theirs: Tally) -> dict[str, Any]:
    groups: dict[str, list[tuple[bool, bool]]] = defaultdict(list)
    for one, other in zip(ours.outcomes, theirs.outcomes, strict=True):
        for group in (one.kind, "all"):
            groups[group].append((one.confidence >= 0, other.confidence >= 0))
    return {group: paired_difference(*zip(*found, strict=True)) for group, found in groups.items()}


def measure(
    data: Path,
    model: Path | None,
    scan: Scan,
    *,
    with_peers: bool = True,
    against: Scan | None = None,
    newest: float | None = None,
) -> dict[str, Any]:
    """The content of evaluation.json. `against` scans with a second model, and `newest` is a share of the fixes."""
    harvested = repositories_in(data)
    relation, repositories, newest = _chosen(harvested, model or SHIPPED, newest)
    peers = installed_peers() if with_peers else {}
    checkers: dict[str, Callable[[Trial], Iterator[Alarm]]] = {
        OURS: partial(_ours, scan, None),
        UNSURE_TOO: partial(_ours, scan, BANDS[0]),
        **({AGAINST: partial(_ours, against, None)} if against else {}),
        **{name: partial(Trial.alarms_of, peer=peer) for name, peer in peers.items()},
    }
    tallies: dict[str, Tally] = defaultdict(Tally)
    words = 0
    for repository in tqdm(repositories, "repositories", disable=None, leave=False):
        with tempfile.TemporaryDirectory(prefix="typomine-") as folder:
            trial = Trial(repository, Path(folder), newest)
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
        "newest": newest,
        "words": words,
        "checkers": {
            name: {
                "kinds": tally.by_kind(),
                "alarms_per_10000_words": share(10_000 * len(tally.alarms), words),
                **({key: tally.curve([0])[0][key] for key in ("recall", "precision")} if words else {}),
            }
            for name, tally in tallies.items()
        },
        **({"comparison": _comparison(tallies[OURS], tallies[AGAINST])} if against else {}),
        # Without text that was left as it is, or without fixes, these would say nothing.
        "calibration": swept.calibration() if words and swept.outcomes else [],
        "curve": swept.curve(THRESHOLDS.tolist()) if words and swept.outcomes else [],
    }
