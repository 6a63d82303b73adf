"""The mistakes of context that a model of format 1 is shown: those that counts of phrases speak for."""

from typing import NamedTuple

import numpy as np

from typomine.model.candidates.evidence import Surroundings, pair_evidence
from typomine.model.candidates.in_context import Eligible
from typomine.model.candidates.proposals import COLUMNS, Kind, Proposals
from typomine.model.format_1.pair_odds import gains
from typomine.model.tables.index import short
from typomine.model.tables.lexicon import is_suspect
from typomine.model.tables.phrases import levels_of, pair_keys, triple_keys
from typomine.spans.arrays import Indices, Mask, ranges
from typomine.spans.reading import Style
from typomine.spans.spellings import SPELLING, keys_of, letters_of
from typomine.spans.words import SPACE

FAMILIAR_TRIPLE = 4  # a level of the phrase table: some 20 sightings, too many for a slip
LEAST_GAIN = -7.5  # log-odds by word pairs alone, below which a proposal is dropped unseen


class _Candidates(NamedTuple):
    position: Indices  # for each site
    width: Indices
    site: Indices  # for each candidate
    confusion: Indices  # its row of the confusion table


def _unfamiliar(surroundings: Surroundings, plain: Mask) -> tuple[Indices, Indices]:
    """The plain words whose triple is not a common one, and the gaps between two plain words beside such a one."""
    keys, spaced = surroundings.keys, surroundings.spaced
    spaced_before, spaced_after = spaced[Style.GAP_BEFORE], spaced[Style.GAP_AFTER]
    at, odd = np.flatnonzero(plain), np.zeros_like(plain)
    before, after = spaced_before.take(at), spaced_after.take(at)
    triples = triple_keys(keys.take(at - 1) * before, keys.take(at), keys.take(at + 1, mode="wrap") * after)
    odd[at] = levels_of(surroundings.lexicon.phrases, triples) < FAMILIAR_TRIPLE + np.uint8(3) * ~(before & after)
    gaps = plain & spaced_before & np.roll(plain, 1) & (odd | np.roll(odd, 1))
    return np.flatnonzero(odd), np.flatnonzero(gaps)


def _candidates(surroundings: Surroundings, singles: Indices, gaps: Indices) -> _Candidates:
    """Everything that is worth weighing."""
    lexicon, keys = surroundings.lexicon, surroundings.keys
    table, words = short(surroundings.distinct_keys), surroundings.corpus.words.take(singles)
    first = np.searchsorted(lexicon.confusion_keys, table)
    counts = (np.searchsorted(lexicon.confusion_keys, table, "right") - first) * ~is_suspect(surroundings.facts)
    replaced, confusions = ranges(first.take(words), counts.take(words))
    before, after = keys.take(gaps - 1), keys.take(gaps)
    joined, joins = lexicon.confusions.matches(short(pair_keys(before, after)))

    # A word is only missing where people have written it between these two.
    fillers = np.flatnonzero(lexicon.confusion_keys[:100] == 0)
    triples = triple_keys(before, keys_of(lexicon.confusion_rights[fillers])[:, None], after)
    filler, filled = np.nonzero(levels_of(lexicon.phrases, triples) > 0)
    position = np.concatenate([singles, gaps[joined] - 1, gaps[filled]])
    width = np.repeat(np.array([1, 2, 0], np.int8), [len(singles), len(joined), len(filled)])
    site = np.append(replaced, np.arange(len(singles), len(position)))
    return _Candidates(position, width, site, np.concatenate([confusions, joins, fillers[filler]]))


def propose_in_context(surroundings: Surroundings) -> Proposals:
    lexicon, (spellings, words, _) = surroundings.lexicon, surroundings.corpus
    plain, _, doubled = Eligible.of(surroundings.corpus)
    position, width, site, confusions = _candidates(surroundings, *_unfamiliar(surroundings, plain))
    kept = np.flatnonzero(gains(surroundings, position, width, site, confusions) > LEAST_GAIN)
    kept = kept[~(doubled | np.roll(doubled, -1))[position[site[kept]]]]
    repeats = np.flatnonzero(doubled)
    position, width = (
        np.append(position[site[kept]], repeats),
        np.append(width[site[kept]], np.ones(len(repeats), np.int8)),
    )
    order = np.argsort(3 * position + width, kind="stable")
    position, width, confusions = (
        position[order],
        width[order],
        np.append(confusions[kept], np.full(len(repeats), -1))[order],
    )

    is_confusion = confusions >= 0
    right, written = np.zeros(len(position), SPELLING), spellings[words[position] * (width > 0)]
    right[is_confusion] = lexicon.confusion_rights[confusions[is_confusion]]
    two = width == 2
    if two.any():
        written[two] = np.strings.add(np.strings.add(written[two], b" "), spellings[words[position[two] + 1]])
    evidence = pair_evidence(lexicon, written, right)
    evidence[is_confusion, COLUMNS["fixes"].start] = lexicon.confusion_fixes[confusions[is_confusion]]
    evidence[is_confusion, COLUMNS["prior"].start] = lexicon.confusion_priors[confusions[is_confusion]] // 4
    kinds = evidence[:, COLUMNS["kind"].start]
    kinds[:] = Kind.REALWORD.value
    kinds[two | (letters_of(right) == SPACE).any(1)] = Kind.SPACING.value
    kinds[right == b""] = Kind.EXTRA.value
    kinds[width == 0] = Kind.MISSING.value
    kinds[~is_confusion] = Kind.REPEAT.value
    return Proposals(position, width, right, evidence)
