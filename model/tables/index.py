"""Looking up many keys at once, most of which are absent."""

from functools import cached_property

import numpy as np

from typomine.spans.arrays import Bytes, Counts, Floats, Indices, Keys, Mask, ShortKeys, find, opens_run, ranges

_SLOT_BITS = 3  # a bucket has eight slots of the bitmap
_FEW = 200  # keys, for which a binary search takes less time than starting the steps of `matches`
_SEARCH_COST = 10  # of one binary search, against putting one key into the buckets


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
        self._bits = min(len(sorted_keys).bit_length() + _SLOT_BITS, 24)
        self._shift = sorted_keys.dtype.type(8 * sorted_keys.itemsize - self._bits)
        self._asked = 0

    @cached_property
    def _buckets(self) -> tuple[Mask, Indices]:
        """The bitmap, and the first row of each bucket."""
        slots, present = self._slots(self.keys), np.zeros(1 << self._bits, bool)
        present[slots] = True
        sizes = np.bincount((slots >> _SLOT_BITS) + 1, minlength=(1 << self._bits - _SLOT_BITS) + 1)
        return present, np.cumsum(sizes, dtype="i4")

    def _is_worth_buckets(self, keys: int) -> bool:
        """A small scan is over before they would pay for their building."""
        self._asked += keys
        return keys >= _FEW and self._asked * _SEARCH_COST > len(self.keys)

    def _slots(self, keys: Keys | ShortKeys) -> Indices:
        slots: Indices = (keys >> self._shift).astype(np.intp)
        return slots

    def find(self, keys: Keys | ShortKeys) -> Indices:
        """Each key's first row, or -1."""
        if not self._is_worth_buckets(len(keys)):
            return find(self.keys, keys)
        found, (owners, rows) = np.full(len(keys), -1), self.matches(keys)
        first = np.flatnonzero(opens_run(owners))
        found[owners.take(first)] = rows.take(first)
        return found

    def matches(self, keys: Keys | ShortKeys) -> tuple[Indices, Indices]:
        """Every pair of a key's index in `keys` and a row that holds it."""
        if not self._is_worth_buckets(len(keys)):
            lowest = self.keys.searchsorted(keys)
            return ranges(lowest, self.keys.searchsorted(keys, "right") - lowest)
        slots, (present, firsts) = self._slots(keys), self._buckets
        likely = np.flatnonzero(present.take(slots))
        buckets = slots.take(likely) >> _SLOT_BITS
        first = firsts.take(buckets)
        owners, rows = ranges(first, firsts.take(buckets + 1) - first)
        owners = likely.take(owners)
        equal = np.flatnonzero(self.keys.take(rows) == keys[owners])
        return owners.take(equal), rows.take(equal)
