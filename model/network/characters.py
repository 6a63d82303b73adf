"""A word as the network reads it: hashed runs of its characters, with no vocabulary."""

import numpy as np

from typomine.spans.arrays import Indices, Spellings, combine
from typomine.spans.spellings import LONGEST, PREFIX_MASKS, keys_of, lanes_of, lengths_of, letters_of

PREFIXES = (1, 3, 4, 6)
SUFFIXES = (1, 2, 3, 4)
WHOLE_WORD_HASHES = 4  # several, so that two words rarely share them all
TRIGRAMS = 8
PIECES = len(PREFIXES) + len(SUFFIXES) + WHOLE_WORD_HASHES + TRIGRAMS
GATE_PIECES = [1, 4, 5, 6, 8, 9]  # the first three letters, the last one to three, and the whole word twice
_SALTS = np.minimum(np.arange(PIECES, dtype=np.uint64), PIECES - TRIGRAMS) * np.uint64(0x2545F4914F6CDD1D)


def pieces_of(spellings: Spellings, buckets: int) -> Indices:
    """The embedding rows of each word, [words, PIECES]. Row 0 fills up short words."""
    lengths, letters = lengths_of(spellings), letters_of(spellings)
    backwards = lengths[:, None] - np.arange(1, 9)
    ending = (np.take_along_axis(letters, backwards % LONGEST, axis=1) * (backwards >= 0)).view(np.uint64)
    inner = letters[:, 1 : TRIGRAMS + 3].astype(np.uint64)
    trigrams = inner[:, :-2] | inner[:, 1:-1] << np.uint64(8) | inner[:, 2:] << np.uint64(16)
    runs = np.hstack(
        [
            lanes_of(spellings)[:, :1] & PREFIX_MASKS[PREFIXES, 0],
            ending & PREFIX_MASKS[SUFFIXES, 0],
            np.repeat(keys_of(spellings)[:, None], WHOLE_WORD_HASHES, axis=1),
            trigrams,
        ]
    )
    rows = (combine(runs + _SALTS, _SALTS) >> np.uint64(32)).astype(np.int64) % (buckets - 1) + 1
    rows[:, -TRIGRAMS:] *= inner[:, 2:] > 0
    return rows
