"""Corrections that are up for judgement, each with the evidence about it."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from typomine.model.tables.lexicon import Fact
from typomine.spans.arrays import Bytes, Floats, Indices, Mask, Spellings, opens_run, rank_in_run
from typomine.spans.reading import Style
from typomine.spans.spellings import SPELLING
from typomine.spans.usage import Count

SHORTLIST = 4
NEGLIGIBLE = 7  # log-odds; a proposal this far behind its site adds nothing to it


class Kind(IntEnum):
    NONWORD = 0
    REALWORD = 1
    MISSING = 2
    EXTRA = 3
    SPACING = 4
    REPEAT = 5

    @property
    def label(self) -> str:
        return self.name.lower()


# Groups of evidence columns and their widths. Each column is one byte: first amounts, then categories.
_AMOUNTS = {
    "written_facts": len(Fact),
    "right_facts": len(Fact),
    "written_usage": len(Count),
    "right_usage": len(Count),
    "tree_size": 1,
    "fixes": 1,
    "prior": 1,
    "edit": 12,
    "parts": 8,
    "written_phrases": 7,
    "right_phrases": 7,
    "side_phrases": 4,
    "company": 6,
}
_CATEGORIES = {"style": len(Style), "next_letter": 1, "edit_letters": 4, "kind": 1}
_WIDTHS = _AMOUNTS | _CATEGORIES
COLUMNS = {
    name: slice(end - width, end)
    for (name, width), end in zip(_WIDTHS.items(), accumulate(_WIDTHS.values()), strict=True)
}
AMOUNTS, CATEGORIES = sum(_AMOUNTS.values()), sum(_CATEGORIES.values())
CONTEXT_COLUMNS = slice(COLUMNS["written_phrases"].start, COLUMNS["next_letter"].stop)


class Proposals(NamedTuple):
    """Rows that each would replace `width` words at `position` with `right`. Rows of one site lie together."""

    position: Indices  # in a corpus, or among the words asked about while no position is known
    width: Indices
    right: Spellings  # none, one or two words
    evidence: Bytes

    @property
    def kind(self) -> Bytes:
        return self.evidence[:, COLUMNS["kind"].start]

    @property
    def is_of_misspelling(self) -> Mask:
        """Whether the written word is in doubt by itself, rather than only in its context."""
        return self.evidence[:, COLUMNS["written_usage"].start] > 0

    @property
    def opens_site(self) -> Mask:
        return opens_run(self.position) | opens_run(self.width)

    def take(self, rows: Indices) -> "Proposals":
        return Proposals(self.position[rows], self.width[rows], self.right[rows], self.evidence.take(rows, axis=0))


def concatenate(parts: Sequence[Proposals]) -> Proposals:
    none = np.zeros(0, int), np.zeros(0, np.int8), np.zeros(0, SPELLING), np.zeros((0, AMOUNTS + CATEGORIES), np.uint8)
    return Proposals(*map(np.concatenate, zip(none, *parts, strict=True)))


def site_odds(opens_site: Mask, logits: Floats) -> Floats:
    """For each row, the log-odds that its site holds a mistake: that any proposal beats what was written."""
    if not len(logits):
        return logits
    odds: Floats = np.log(np.add.reduceat(np.exp(logits, dtype=np.float64), np.flatnonzero(opens_site)))
    by_row: Floats = odds[np.cumsum(opens_site) - 1]
    return by_row


def best_rows(sites: Indices, scores: Floats, most: int) -> Indices:
    """The best rows of each site, best first."""
    order = np.lexsort((-scores, sites))
    return order[rank_in_run(sites[order]) < most]


def shortlist(proposals: Proposals, logits: Floats, floor: Floats | float) -> Indices:
    """The rows worth a closer look: the best few of each site whose odds pass the floor."""
    opens = proposals.opens_site
    odds = site_odds(opens, logits)
    rows = np.flatnonzero((odds > floor) & (logits > odds - NEGLIGIBLE))
    return rows[best_rows(np.cumsum(opens)[rows], logits[rows], SHORTLIST)]


class Judged(NamedTuple):
    """Proposals with their log-odds against the written words, in any order."""

    position: Indices
    width: Indices
    right: Spellings
    kind: Bytes
    logits: Floats

    @classmethod
    def of(cls, proposals: Proposals, logits: Floats) -> "Judged":
        return cls(proposals.position, proposals.width, proposals.right, proposals.kind, logits)

    def ranked(self) -> tuple["Judged", Mask, Floats]:
        """The best few of each site, best first; which of those open a site; and the log-odds of each one's site."""
        sites = 3 * self.position + self.width
        rows = best_rows(sites, self.logits, SHORTLIST)
        best = Judged(self.position[rows], self.width[rows], self.right[rows], self.kind[rows], self.logits[rows])
        opens = opens_run(sites[rows])
        return best, opens, site_odds(opens, best.logits)
