"""Showing a corpus to the transformer: around its misspellings, where the gate points, or whole."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from typomine.model.candidates.in_context import IMPOSSIBLE, Eligible, Options, options_at
from typomine.model.candidates.proposals import NEGLIGIBLE, Judged, Proposals
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.findings import Depth
from typomine.model.network.characters import pieces_of
from typomine.model.network.inputs import distinct_styles, gate_inputs, proposed_words
from typomine.model.network.runtime import Runtime, in_calls
from typomine.model.tables.lexicon import PRIOR_SCALE, Lexicon, is_suspect
from typomine.spans.arrays import Floats, Indices, Mask, Spellings, opens_run, rolled
from typomine.spans.corpus import Corpus, excerpts, in_running_text, within_paragraph
from typomine.spans.spellings import keys_of

# Words read on each side: of a misspelling, of a position that the gate chose, and of a piece of a long paragraph.
MISSPELLING_REACH, GATED_REACH, THOROUGH_REACH = 4, 7, 10
LONGEST_PIECE = 44
PADDED_TO = 4  # rows whose lengths round up to the same multiple of this share a call
GATE_REACH = 8  # at least as many words as the gate sees on each side
POSITIONS_PER_STEP = 20_000  # bounds the memory that a huge text takes


class Reader(Protocol):
    """Each result depends on nothing but its own paragraph."""

    def misspellings(self, corpus: Corpus, proposals: Proposals) -> Floats:
        """The log-odds of each proposal."""

    def in_context(self, corpus: Corpus, depth: Depth, floor: float) -> Iterator[Judged]:
        """Mistakes of context, among them all whose log-odds pass the floor."""

    def selected(self, corpus: Corpus, depth: Depth) -> Indices:
        """The positions that `in_context` judges."""


class Rows(NamedTuple):
    """What the transformer reads for some positions."""

    corpus: Corpus  # one paragraph for each row
    positions: Indices  # in that corpus, in order

    @classmethod
    def around(cls, corpus: Corpus, positions: Indices, opens_row: Mask, reach: int) -> "Rows":
        closes_row = rolled(opens_row, -1)
        cut, moves = excerpts(corpus, *within_paragraph(corpus, positions[opens_row], positions[closes_row], reach))
        return cls(cut, positions + moves[np.cumsum(opens_row) - 1])

    def masked(self) -> Corpus:
        """The empty word hides each word that is asked about."""
        words = self.corpus.words.copy()
        words[self.positions] = 0
        return self.corpus._replace(words=words)


def around_misspellings(corpus: Corpus, proposals: Proposals, opens_site: Mask) -> tuple[Rows, Proposals]:
    """A row for each site, and the proposals at their positions in those."""
    sites = proposals.position[opens_site]
    rows = Rows.around(corpus, sites, np.ones(len(sites), bool), MISSPELLING_REACH)
    return rows, proposals._replace(position=rows.positions[np.cumsum(opens_site) - 1])


def _opens_row(corpus: Corpus, positions: Indices, reach: int) -> Mask:
    """Positions that are near each other in a paragraph share a row."""
    breaks = np.searchsorted(np.flatnonzero(corpus.words == 0), positions)
    opens_group = opens_run(breaks) | (np.diff(positions, prepend=positions[:1]) > 2 * reach)
    group_start = np.maximum.accumulate(positions * opens_group)
    return opens_group | opens_run((positions - group_start) // LONGEST_PIECE)


class TransformerReader:
    def __init__(self, runtime: Runtime, lexicon: Lexicon, thresholds: Thresholds) -> None:
        self.runtime, self.lexicon, self.thresholds = runtime, lexicon, thresholds

    def misspellings(self, corpus: Corpus, proposals: Proposals) -> Floats:
        if not len(proposals.position):
            return np.zeros(0, np.float32)
        opens = proposals.opens_site
        rows, proposals = around_misspellings(corpus, proposals, opens)
        spellings, phrases = proposed_words(rows.corpus, proposals)
        vectors = self._vectors(spellings)
        states, sites = self._states(rows, rows.masked().words, vectors), np.cumsum(opens) - 1
        logits = []
        for some in in_calls(len(sites), self.runtime.rows_per_call):
            used, words = np.unique(phrases[some], return_inverse=True)
            inputs = {"states": states[sites[some]], "vectors": vectors[used], "sites": np.arange(len(some))}
            logits.append(self.runtime.run("judge", **inputs, phrases=words, evidence=proposals.evidence[some])[1:])
        return np.concatenate(logits)

    def in_context(self, corpus: Corpus, depth: Depth, floor: float) -> Iterator[Judged]:
        if len(positions := self.selected(corpus, depth)):
            yield from self.judged(corpus, positions, THOROUGH_REACH if depth is Depth.THOROUGH else GATED_REACH, floor)

    def selected(self, corpus: Corpus, depth: Depth) -> Indices:
        eligible = Eligible.of(corpus)
        chosen = eligible.anything
        if depth is not Depth.THOROUGH and chosen.any():
            chosen &= eligible.doubled | (self.gate_in_sentences(corpus) > self.thresholds.gate_floor)
        return np.flatnonzero(chosen)

    def gate_in_sentences(self, corpus: Corpus) -> Floats:
        """The gate's log-odds. It passes over tables and lists of names, and words that are judged as misspellings."""
        logits, kept = np.full(len(corpus.words), -np.inf, np.float32), np.flatnonzero(in_running_text(corpus))
        logits[kept] = self.gate(Corpus(corpus.spellings, corpus.words.take(kept), corpus.style.take(kept, axis=0)))
        logits[is_suspect(self.lexicon.facts_of(keys_of(corpus.spellings))).take(corpus.words)] = -np.inf
        return logits

    def gate(self, corpus: Corpus) -> Floats:
        """The gate's log-odds for each position."""
        whole, size = gate_inputs(self.lexicon, corpus, self.thresholds.gate_buckets), 8 * self.runtime.rows_per_call
        if len(corpus.words) <= size:
            return self.runtime.run("gate", **whole).ravel()
        logits = []
        for first in range(0, len(corpus.words), size):
            start = max(first - GATE_REACH, 0)
            part = {
                name: whole[name][:, start : first + size + GATE_REACH] for name in ("rows", "row_styles", "counts")
            }
            pieces, part["rows"] = _used(whole["pieces"], part["rows"])
            styles, part["row_styles"] = _used(whole["styles"], part["row_styles"])
            logits.append(self.runtime.run("gate", pieces=pieces, styles=styles, **part)[0, first - start :][:size])
        return np.concatenate(logits)

    def judged(self, corpus: Corpus, positions: Indices, reach: int, floor: float) -> Iterator[Judged]:
        """The options at some positions, which are in order, at each site whose log-odds may pass the floor."""
        opens_row = _opens_row(corpus, positions, reach)
        firsts = np.flatnonzero(opens_row)
        edges = [*firsts[opens_run(firsts // POSITIONS_PER_STEP)].tolist(), len(positions)]
        for some in map(slice, edges[:-1], edges[1:]):
            rows = Rows.around(corpus, positions[some], opens_row[some], reach)
            options = options_at(self.lexicon, rows.corpus, rows.positions)
            yield _passing(options, self._odds(rows, options), positions[some], floor)

    def _odds(self, rows: Rows, options: Options) -> Floats:
        """The log-odds of each option against the words as written, before its prior."""
        vectors = self._vectors(options.spellings)
        states, odds = self._states(rows, rows.corpus.words, vectors), []
        for some in in_calls(len(states), self.runtime.rows_per_call):
            # Each call gets only the words that it needs, those written first.
            own, written = np.unique(np.append([0], options.written[some]), return_inverse=True)
            parts = options.confusions[own], options.joined[some], options.fillers
            used, proposed = np.unique(np.concatenate(parts, axis=None), return_inverse=True)
            confusions, joined, fillers = np.split(proposed + len(own), np.cumsum([part.size for part in parts[:2]]))
            inputs = {"written": written[1:], "confusions": confusions.reshape(len(own), -1), "joined": joined}
            words = vectors[np.append(own, used)]
            odds.append(self.runtime.run("edits", states=states[some], vectors=words, **inputs, fillers=fillers)[1:])
        return np.concatenate(odds)

    def _vectors(self, spellings: Spellings) -> Floats:
        pieces = pieces_of(spellings, self.thresholds.buckets)
        calls = in_calls(len(pieces), self.runtime.rows_per_call)
        return np.concatenate([self.runtime.run("words", pieces=pieces[some])[1:] for some in calls])

    def _states(self, rows: Rows, words: Indices, vectors: Floats) -> Floats:
        """Each row is padded by its own length alone, so that no rounding depends on the rows read with it."""
        breaks = np.flatnonzero(rows.corpus.words == 0)
        starts, lengths = breaks[:-1] + 1, np.diff(breaks) - 1
        row_of = np.searchsorted(starts, rows.positions, "right") - 1
        styles, style_of = distinct_styles(rows.corpus.style)
        padded, parts, order = -(-lengths // PADDED_TO) * PADDED_TO, [], []
        for length in np.unique(padded).tolist():
            alike, size = np.flatnonzero(padded == length), max(self.runtime.rows_per_call // length, 1)
            asked = np.flatnonzero(padded[row_of] == length)
            rank = np.searchsorted(alike, row_of[asked])
            flat, steps = rank % size * length + rows.positions[asked] - starts[row_of[asked]], np.arange(length)
            edges = np.searchsorted(rank, np.arange(0, len(alike) + size, size))
            for call, some in enumerate(np.split(alike, range(size, len(alike), size))):
                at = (starts[some, None] + steps) * (steps < lengths[some, None])  # position 0 is a break
                inputs = {"rows": words[at].astype(np.int64), "asked": flat[edges[call] : edges[call + 1]]}
                used_styles, inputs["row_styles"] = _used(styles, style_of[at])
                parts.append(self.runtime.run("encoder", vectors=vectors, styles=used_styles, **inputs))
            order.append(asked)
        states: Floats = np.concatenate(parts)[np.argsort(np.concatenate(order))]
        return states


def _used[Table: np.ndarray](table: Table, indices: Indices) -> tuple[Table, Indices]:
    """The rows of a table that some indices use, and the indices into those."""
    is_used = np.zeros(len(table), bool)
    is_used[indices] = True
    return table[is_used], (np.cumsum(is_used) - 1).take(indices)


def _passing(options: Options, odds: Floats, positions: Indices, floor: float) -> Judged:
    priors = options.priors
    logits = odds - priors / np.float32(PRIOR_SCALE)
    near_floor = logits > floor - NEGLIGIBLE
    at, column = np.nonzero(near_floor & (priors < IMPOSSIBLE))
    width, right, kind = options.edits(at, column)
    return Judged(positions[at], width, right, kind, logits[at, column])
