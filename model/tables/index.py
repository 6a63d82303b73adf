"""Looking up many keys at once, most of which are absent."""

import numpy as np

from typomine.spans.arrays import Bytes, Counts, Floats, Indices, Keys, ShortKeys, find, opens_run, ranges

_SLOT_BITS = 3  # a bucket has eight slots of the bitmap
_FEW = 200  # keys, for which a binary search takes less time than starting the steps of `matches`


def short(keys: Keys) -> ShortKeys:
    """The upper half of each key, which is all that the shipped tables keep."""
    return (keys >> np.uint64(32)).astype(np.uint32)


def steps(counts: Counts | Floats) -> Bytes:
    """Counts on a scale of two steps for each doubling, where 0 and 1 stay what they are."""
    scaled: Floats = np.where(counts > 0, 1.01 + 2 * np.log2(np.maximum(counts, 1), dtype=np.float32), 0)
    return scaled.astype(np.uint8)


class KeyIndex:
    """Sorted keys in buckets by their high bits, behind a bitmap that turns most absent keys away."""

    def __init__(self, sorted_keys: Keys | ShortKeys) -> None:
        self.keys = sorted_keys
        bits = min(len(sorted_keys).bit_length() + _SLOT_BITS, 24)
        self._shift = sorted_keys.dtype.type(8 * sorted_keys.itemsize - bits)
        slots = self._slots(sorted_keys)
        self._present = np.zeros(1 << bits, bool)
        self._present[slots] = True
        self._firsts = np.cumsum(
            np.bincount((slots >> _SLOT_BITS) + 1, minlength=(1 << bits - _SLOT_BITS) + 1), dtype="i4"
        )

    def _slots(self, keys: Keys | ShortKeys) -> Indices:
        slots: Indices = (keys >> self._shift).astype(np.intp)
        return slots

    def find(self, keys: Keys | ShortKeys) -> Indices:
        """Each key's first row, or -1."""
        if len(keys) < _FEW:
            return find(self.keys, keys)
        found, (owners, rows) = np.full(len(keys), -1), self.matches(keys)
        first = np.flatnonzero(opens_run(owners))
        found[owners.take(first)] = rows.take(first)
        return found

    def matches(self, keys: Keys | ShortKeys) -> tuple[Indices, Indices]:
        """Every pair of a key's place in `keys` and a row that holds it."""
        slots = self._slots(keys)
        likely = np.flatnonzero(self._present.take(slots))
        buckets = slots.take(likely) >> _SLOT_BITS
        first = self._firsts.take(buckets)
        owners, rows = ranges(first, self._firsts.take(buckets + 1) - first)
        owners = likely.take(owners)
        equal = np.flatnonzero(self.keys.take(rows) == keys[owners])
        return owners.take(equal), rows.take(equal)
