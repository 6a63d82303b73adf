"""Looking up many keys at once, most of which are absent."""

import numpy as np

from typomine.spans.spellings import Array, find, ranges


def short(keys: Array) -> Array:
    """The upper half of each key, which is all that the shipped tables keep."""
    return (keys >> np.uint64(32)).astype(np.uint32)


def steps(counts: Array) -> Array:
    """Counts on a scale of two steps for each doubling, where 0 and 1 stay what they are."""
    return np.where(counts > 0, 1.01 + 2 * np.log2(np.maximum(counts, 1), dtype=np.float32), 0).astype(np.uint8)


class KeyIndex:
    """Sorted keys behind a bitmap, which spares most absent keys the binary search."""

    def __init__(self, sorted_keys: Array) -> None:
        self.keys = sorted_keys
        bits = min(len(sorted_keys).bit_length() + 3, 22)
        self._shift = sorted_keys.dtype.type(8 * sorted_keys.itemsize - bits)
        self._present = np.zeros(1 << bits, bool)
        self._present[sorted_keys >> self._shift] = True

    def _likely(self, keys: Array) -> Array:
        return np.flatnonzero(self._present.take((keys >> self._shift).astype(np.intp)))

    def find(self, keys: Array) -> Array:
        """Each key's first row, or -1."""
        rows, likely = np.full(len(keys), -1), self._likely(keys)
        rows[likely] = find(self.keys, keys[likely])
        return rows

    def matches(self, keys: Array) -> tuple[Array, Array]:
        """Every pair of a key's place in `keys` and a row that holds it."""
        likely = self._likely(keys)
        first = np.searchsorted(self.keys, keys[likely])
        owner, rows = ranges(first, np.searchsorted(self.keys, keys[likely], "right") - first)
        return likely[owner], rows
