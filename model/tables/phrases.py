"""How often two or three words were seen in a row, in a hash table of two bytes an entry."""

import numpy as np

from typomine.spans.arrays import Bytes, Counts, Indices, Keys, ShortKeys, combine, rank_in_run

LEVELS_PER_E = 1.25  # an entry is 12 bits of its key and 4 bits of the logarithm of its count
_TWO, _THREE = np.uint64(2), np.uint64(3)


def pair_keys(first: Keys, second: Keys) -> Keys:
    return combine(first + _TWO, second)


def triple_keys(first: Keys, second: Keys, third: Keys) -> Keys:
    return combine(pair_keys(first, second) + _THREE, third)


def _address(keys: Keys, buckets: int) -> tuple[Indices, Counts]:
    bucket = ((keys >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32)).view(np.int64)
    return bucket, (keys >> np.uint64(16)).astype(np.uint16) & np.uint16(0xFFF0)


def phrase_table(keys: Keys, counts: Counts, buckets: int) -> ShortKeys:
    """Each bucket keeps the first two of its keys, so give the most useful first."""
    bucket, mark = _address(keys, buckets)
    order = np.argsort(bucket, kind="stable")
    slot = rank_in_run(bucket[order])
    kept, slot = order[slot < 2], slot[slot < 2]
    table = np.zeros((buckets, 2), np.uint16)
    table[bucket[kept], slot] = mark[kept] | np.rint(np.log(counts[kept]) * LEVELS_PER_E).clip(1, 15).astype(np.uint16)
    return table.view(np.uint32).ravel()


def levels_of(table: ShortKeys, keys: Keys) -> Bytes:
    """From 1 to 15 for each phrase, or 0 for one that was not kept."""
    bucket, mark = _address(keys, len(table))
    differences = (table.take(bucket) ^ mark * np.uint32(0x10001)).view(np.uint16)
    both = (differences * (differences < 16)).view(np.uint32)
    levels: Bytes = np.maximum(both.astype(np.uint8), (both >> 16).astype(np.uint8))
    return levels
