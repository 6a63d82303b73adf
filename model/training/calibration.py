"""The last stage: from held-out data, turn a model's log-odds into chances, and set where it looks."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from typomine.model.candidates.in_context import Eligible
from typomine.model.candidates.proposals import Judged, Kind
from typomine.model.decisions.thresholds import GROUPS, NEVER_SURE, Thresholds, groups_of
from typomine.model.detector import Detector
from typomine.model.reader import THOROUGH_REACH, TransformerReader
from typomine.model.training.data.examples import Examples
from typomine.model.training.data.labelled import Labelled, Origin
from typomine.model.training.data.storage import load_arrays
from typomine.model.training.recipe import Recipe
from typomine.model.training.stages.screening import floor_for
from typomine.spans.arrays import Bytes, Floats, Indices, find
from typomine.spans.corpus import Corpus

LOWEST_ODDS = -3.0  # no site below these is ever reported, so none bears on the fit
FEWEST_SITES = 100  # labelled misspellings, and as many mistakes of context
FEWEST_VERDICTS = 30  # of one group, for them to set its line alone
USUAL_LINE, USUAL_SPREAD = (0.8, -0.5), (0.3, 1.5)  # the prior on a slope and an intercept
SURE_OF_A_WORD = 8.5  # the screen's log-odds past which the transformer all but never takes a finding below `sure`
ALARM_RATES = (5, 10, 20)  # in 10,000 words


class Sites(NamedTuple):
    group: Indices
    odds: Floats
    origin: Bytes
    position: Indices


def _sites(
    parts: list[Judged], of_misspellings: bool, keys: Indices | None = None, origin: Bytes | None = None
) -> Sites:
    """The sites that are likely enough. With `keys`, which are sorted, only those that have one, and their origin."""
    columns: list[list[Any]] = [[np.zeros(0, np.intp)] for _ in Sites._fields]
    for best, opens, odds in (part.ranked() for part in parts if len(part.logits)):
        row = np.zeros(len(odds), np.intp) if keys is None else find(keys, 3 * best.position + best.width)
        kept = opens & (odds > LOWEST_ODDS) & (row >= 0)
        origins = 0 * row[kept] if origin is None else origin[row[kept]]
        values = groups_of(best.kind[kept], of_misspellings), odds[kept], origins, best.position[kept]
        for column, value in zip(columns, values, strict=True):
            column.append(value)
    return Sites(*map(np.concatenate, columns))


def fitted_line(odds: Floats, origin: Bytes) -> list[float]:
    """The slope and intercept that make log-odds true, by maximum likelihood.

    Verdicts show the chance directly. Without them: the likelier a site is to be wrong, the more fixes there are for
    each such site that stands, and that ratio levels off where all are wrong.
    """
    judged = origin >= Origin.JUDGED_RIGHT
    by_verdicts = np.count_nonzero(judged) >= FEWEST_VERDICTS
    used = judged if by_verdicts else ~judged
    given = torch.tensor(odds[used], dtype=torch.float64)
    is_wrong = torch.tensor(np.isin(origin[used], [Origin.FIXED, Origin.JUDGED_WRONG]), dtype=torch.float64)
    usual, spread = (
        torch.tensor([*pair, last], dtype=torch.float64) for pair, last in ((USUAL_LINE, 0), (USUAL_SPREAD, 5))
    )
    line = usual.clone().requires_grad_()
    optimizer = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        true_odds = line[0] * given + line[1]
        logits = true_odds if by_verdicts else line[2] + functional.logsigmoid(true_odds)
        total = functional.binary_cross_entropy_with_logits(logits, is_wrong, reduction="sum")
        total = total + ((line - usual) / spread).square().sum() / 2
        total.backward()
        return total

    optimizer.step(loss)
    slope, intercept, _ = line.tolist()
    return [round(max(slope, 0.1), 3), round(intercept, 3)]


def _gate_floor(reader: TransformerReader, corpus: Corpus, share: float) -> float:
    logits = reader.gate_in_sentences(corpus)[Eligible.of(corpus).anything]
    logits = np.sort(logits[np.isfinite(logits)])[::-1]
    passing = round(share * np.count_nonzero(corpus.words))
    return round(float(logits[passing]), 3) if passing < len(logits) else -1e4


def calibrate(folder: Path, held_out: Path, stand_in: Corpus | None, recipe: Recipe, device: str) -> dict[str, Any]:
    """Rewrite a model's thresholds, and return what was measured. Without held-out data, `stand_in` sets the gate."""
    detector = Detector(folder, device)
    reader, least, thorough = (
        detector.reader,
        recipe.min_confidence.model_dump(),
        recipe.thorough_confidence.model_dump(),
    )
    assert isinstance(reader, TransformerReader)
    has_data = (held_out / "examples.npz").exists()
    standing = load_arrays(held_out / "standing.npz")[0] if has_data else stand_in
    thresholds = replace(
        detector.thresholds,
        gate_floor=_gate_floor(reader, standing, recipe.gate_share) if standing else detector.thresholds.gate_floor,
        calibration={group: list(USUAL_LINE) for group in GROUPS},
        min_confidence=least,
        thorough_confidence=thorough,
        sure_confidence=NEVER_SURE,
        word_ceiling=Thresholds.word_ceiling,
        screen_share=recipe.screen_share,
    )
    measured: dict[str, Any] = {"calibrated": False}
    if has_data and standing:
        examples, labelled = Examples.load(held_out / "examples.npz"), Labelled.load(held_out / "labelled.npz")
        if (floor := floor_for(detector.runtime, examples)) is not None:
            thresholds = replace(thresholds, word_floor=round(floor + recipe.word_margin, 2))
        detector.thresholds, opens = thresholds, examples.proposals.opens_site
        spelled = detector.judge_spellings(examples.corpus, examples.proposals)
        misspellings = _sites([spelled], True, 3 * examples.proposals.position[opens] + 1, examples.origin[opens])

        def judged(corpus: Corpus, positions: Indices) -> list[Judged]:
            return list(reader.judged(corpus, positions, THOROUGH_REACH, LOWEST_ODDS))

        keys = 3 * labelled.sites.position + labelled.sites.width
        known = _sites(judged(labelled.corpus, labelled.sites.position), False, keys, labelled.origin)
        alarms = _sites(judged(standing, np.flatnonzero(Eligible.of(standing).anything)), False)
        group, odds, origin, _ = map(np.concatenate, zip(misspellings, known, alarms, strict=True))
        lines = {name: fitted_line(odds[group == n], origin[group == n]) for n, name in enumerate(GROUPS)}
        counts = [int(np.count_nonzero(each.origin != Origin.UNLABELLED)) for each in (misspellings, known)]
        measured = {"calibrated": min(counts) >= FEWEST_SITES, "misspellings": counts[0], "in_context": counts[1]}
        if measured["calibrated"]:
            thresholds = replace(
                thresholds, calibration=lines, sure_confidence=recipe.sure_confidence, word_ceiling=SURE_OF_A_WORD
            )
            passes = reader.gate_in_sentences(labelled.corpus)[known.position] > thresholds.gate_floor
            measured |= _found(known, passes, labelled, alarms, int(np.count_nonzero(standing.words)))
    thresholds.save(folder)
    return measured


def _found(known: Sites, passes: Any, labelled: Labelled, alarms: Sites, words: int) -> dict[str, Any]:
    """The share of the fixes in context that are found at fixed rates of alarms, which compares models fairly."""
    fixes, is_fix = max(np.count_nonzero(labelled.origin == Origin.FIXED), 1), known.origin == Origin.FIXED
    ranked = np.append(np.sort(alarms.odds)[::-1], [LOWEST_ODDS])
    found = {rate: is_fix & (known.odds > ranked[min(rate * words // 10_000, len(ranked) - 1)]) for rate in ALARM_RATES}
    passes = passes | (known.group == Kind.REPEAT)
    return {
        "found_at_alarms_in_10000_words": {rate: round(float(each.sum() / fixes), 4) for rate, each in found.items()},
        "of_those_past_the_gate": {
            rate: round(float((each & passes).sum() / max(each.sum(), 1)), 4) for rate, each in found.items()
        },
    }
