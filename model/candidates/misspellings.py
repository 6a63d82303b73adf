"""Proposals for words that no ordinary dictionary lists. They are made once for each word, wherever it stands."""

import numpy as np

from typomine.model.candidates.evidence import first_and_last, pair_evidence
from typomine.model.candidates.proposals import COLUMNS, Kind, Proposals, best_rows
from typomine.model.tables.edits import LONG, distances, from_letter, up_to_letter
from typomine.model.tables.index import short
from typomine.model.tables.lexicon import Fact, Lexicon, Listed, is_suspect
from typomine.model.tables.vocabulary import Vocabulary
from typomine.spans.arrays import Bytes, Indices, Spellings, combine, distinct, ranges
from typomine.spans.spellings import LONGEST, SPELLING, keys_of, lengths_of, letters_of
from typomine.spans.usage import Count
from typomine.spans.words import FOREIGN, SPACE

MOST_PROPOSALS = 6
OFTEN = 12  # in `steps`: a word used about 45 times is the project's own, unless others have corrected it
VERY_OFTEN = 16  # about 180 times
RARELY_FIXED = 8  # in `steps`: corrected by one in 16 of the repositories that use it, as `int` and `os` are
TINY = 4  # letters; most words this short are abbreviations, and each is near dozens of words
SPLIT_PART_USES = 22  # in `steps`: each half of a run-together pair has at least some 1,500 uses in prose


def suspects(lexicon: Lexicon, vocabulary: Vocabulary) -> Indices:
    """The rows of a vocabulary that could be misspellings."""
    facts, counts, lengths = lexicon.facts_of(vocabulary.keys), vocabulary.counts[:-1], lengths_of(vocabulary.spellings)
    unremarkable = (
        (counts[:, Count.TIMES] >= OFTEN) | (lengths < 3) | ((lengths <= TINY) & (counts[:, Count.PLAIN] == 0))
    )
    readable = (lengths < LONGEST) & (letters_of(vocabulary.spellings) != FOREIGN).all(1)
    margin = np.where(counts[:, Count.TIMES] >= VERY_OFTEN, RARELY_FIXED // 2, RARELY_FIXED)
    notorious = (facts[:, Fact.FIXED] > 0) & (facts[:, Fact.REPOSITORIES] < facts[:, Fact.FIXED] + margin)
    return np.flatnonzero(is_suspect(facts) & readable & (~unremarkable | notorious))


def _cuts(lexicon: Lexicon, spellings: Spellings) -> tuple[Bytes, Indices, Spellings]:
    """Cut each word at every letter: how well it falls into known parts, and which cuts give two common words."""
    lengths = lengths_of(spellings)
    owner, cut = ranges(np.ones_like(lengths), lengths - 1)
    heads, tails = up_to_letter(spellings[owner], cut), from_letter(spellings[owner], cut)
    head, tail = lexicon.facts_of(keys_of(heads)), lexicon.facts_of(keys_of(tails))
    rest = lengths[owner] - cut
    known = [np.maximum(facts[:, Fact.REPOSITORIES], facts[:, Fact.LISTED]) for facts in (head, tail)]
    both = np.minimum(*known)
    kinds = [(cut >= 3) & (rest >= 3), (cut >= 4) & (rest >= 4)]
    kinds += [(cut == size) & (rest >= 3) for size in (1, 2)] + [(rest == size) & (cut >= 3) for size in (1, 2, 3, 4)]
    starts = np.cumsum(lengths - 1) - (lengths - 1)
    parts = np.stack([np.maximum.reduceat(both * kind, starts) for kind in kinds], 1)

    common = np.minimum(head[:, Fact.IN_PROSE], tail[:, Fact.IN_PROSE]) >= SPLIT_PART_USES
    splits = np.flatnonzero(common & (np.minimum(head[:, Fact.LISTED], tail[:, Fact.LISTED]) >= Listed.EVERYDAY))
    return parts, owner[splits], np.strings.add(np.strings.add(heads[splits], b" "), tails[splits]).astype(SPELLING)


def _near_words(lexicon: Lexicon, vocabulary: Vocabulary, rows: Indices) -> tuple[Indices, Spellings]:
    written, scopes = vocabulary.spellings[rows], vocabulary.scopes[rows]
    owner, general = lexicon.neighbours.of(written)
    right, (own_owner, own) = lexicon.targets[general], vocabulary.own_words.of(written, scopes)
    if len(own):
        own_rights, uses = vocabulary.own_words.spellings[own], vocabulary.counts[:, Count.TIMES]
        commoner = uses[vocabulary.rows_of(keys_of(own_rights), scopes[own_owner])] > uses[rows[own_owner]]
        commoner &= (letters_of(own_rights) != FOREIGN).all(1)
        owner, right = np.concatenate([owner, own_owner[commoner]]), np.concatenate([right, own_rights[commoner]])
    slips, lengths = distances(written[owner], right), lengths_of(written)[owner]
    near = (slips > 0) & (slips <= 1 + (lengths >= LONG - 1) + (lengths >= 2 * LONG - 2))
    return owner[near], right[near]


def propose_spellings(lexicon: Lexicon, vocabulary: Vocabulary, rows: Indices) -> Proposals:
    """Proposals for some rows of a vocabulary, each of which is their `position`."""
    written = vocabulary.spellings[rows]
    known_owner, confusions = lexicon.confusions.matches(short(vocabulary.keys[rows]))
    near_owner, near = _near_words(lexicon, vocabulary, rows)
    parts, split_owner, splits = _cuts(lexicon, written)
    owner = np.concatenate([known_owner, near_owner, split_owner])
    right = np.concatenate([lexicon.confusion_rights[confusions], near, splits])
    fixes = np.append(
        lexicon.confusion_fixes[confusions], np.zeros(len(near) + len(splits), lexicon.confusion_fixes.dtype)
    )

    right_keys = keys_of(right)
    once, _ = distinct(combine(right_keys, vocabulary.keys[rows[owner]]) + vocabulary.scopes[rows[owner]].astype("u8"))
    owner, right, fixes, right_keys = owner[once], right[once], fixes[once], right_keys[once]
    scopes = vocabulary.scopes[rows[owner]]
    usage = vocabulary.counts[vocabulary.rows_of(right_keys, scopes)]
    is_split = (letters_of(right) == SPACE).any(1)
    commonness = lexicon.facts_of(keys_of(first_and_last(right)[0]))[:, Fact.IN_PROSE]
    promise = 50.0 * fixes - 14.0 * distances(written[owner], right) + commonness + usage[:, Count.TIMES]
    best = best_rows(owner, promise, MOST_PROPOSALS)
    owner, right = owner[best], right[best]

    evidence = pair_evidence(lexicon, written[owner], right)
    evidence[:, COLUMNS["written_usage"]] = vocabulary.counts[rows[owner]]
    evidence[:, COLUMNS["right_usage"]] = usage[best]
    evidence[:, COLUMNS["parts"]] = parts[owner]
    evidence[:, COLUMNS["tree_size"].start] = vocabulary.sizes[scopes[best]]
    evidence[:, COLUMNS["fixes"].start] = fixes[best]
    evidence[:, COLUMNS["kind"].start] = np.where(is_split[best], Kind.SPACING, Kind.NONWORD)
    return Proposals(rows[owner], np.ones(len(owner), np.int8), right, evidence)


def at_positions(proposals: Proposals, words: Indices, positions: Indices) -> Proposals:
    """Copy the proposals for each of `words` to the position where it stands. `proposals.position` must be sorted."""
    first = np.searchsorted(proposals.position, words)
    owner, rows = ranges(first, np.searchsorted(proposals.position, words, "right") - first)
    return proposals.take(rows)._replace(position=positions[owner])
