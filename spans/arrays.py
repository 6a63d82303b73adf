"""What the arrays hold, and the routines that search and group them.

An array has one row for each of the things that its name or its function speaks of, and is one-dimensional unless its
alias or a comment gives a shape.
"""

from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

type Spellings = NDArray[np.bytes_]  # lower-case words of a fixed width
type Keys = NDArray[np.uint64]  # hashes of words, phrases or paragraphs
type ShortKeys = NDArray[np.uint32]  # the upper halves of those
type Integers = NDArray[np.integer[Any]]  # keys or indices
type Indices = NDArray[np.integer[Any]]  # rows of another array, or offsets into a text; -1 is none
type Counts = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]
type Bytes = NDArray[np.uint8]  # characters, or small amounts and categories
type Floats = NDArray[np.floating[Any]]

_ODD = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)
_HALF = np.uint64(32)
_WORTH_PACKING, _WORTH_A_TABLE = 256, 4096  # keys


def combine(first: Keys, second: Keys) -> Keys:
    """One key for two in order."""
    mixed: Keys = first * _ODD[0]
    mixed ^= mixed >> _HALF
    mixed = mixed + second
    mixed *= _ODD[1]
    return mixed


def find(sorted_keys: Integers, keys: Integers) -> Indices:
    """Each key's index, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    index = np.minimum(sorted_keys.searchsorted(keys), len(sorted_keys) - 1)
    return np.where(sorted_keys[index] == keys, index, -1)


def ranges(starts: Indices, counts: Counts) -> tuple[Indices, Indices]:
    """For ranges laid end to end: which range each item is from, and the item."""
    owner = np.arange(len(counts)).repeat(counts)
    return owner, np.arange(len(owner)) + (starts - counts.cumsum() + counts)[owner]


def rolled[Array: np.ndarray](values: Array, steps: int) -> Array:
    """`np.roll` by a few steps, without its overhead, which dominates on a lone sentence."""
    return cast("Array", np.concatenate([values[-steps:], values[:-steps]]))


def opens_run(values: Integers) -> Mask:
    """Whether each value differs from the one before it."""
    opens = np.empty(len(values), bool)
    opens[:1], opens[1:] = True, values[1:] != values[:-1]
    return opens


def rank_in_run(values: Integers) -> Indices:
    """Each item's place among the equal values next to it."""
    index = np.arange(len(values))
    ranks: Indices = index - np.maximum.accumulate(index * opens_run(values))
    return ranks


def _distinct_by_sorting(keys: Keys) -> tuple[Indices, Indices]:
    """Sorting keys that carry their index in their low bits is several times faster than `np.unique`."""
    if len(keys) < _WORTH_PACKING:
        order = keys.argsort(kind="stable")
    else:
        bits = np.uint64(len(keys).bit_length())
        packed = np.sort(keys >> bits << bits | np.arange(len(keys), dtype=np.uint64))
        order = (packed & ((np.uint64(1) << bits) - np.uint64(1))).view(np.int64)
    in_order = keys[order]
    if (in_order[1:] < in_order[:-1]).any():  # two keys differ only in the bits that were cut
        order = order[np.argsort(in_order, kind="stable")]
        in_order = keys[order]
    opens = opens_run(in_order)
    inverse = np.empty(len(keys), np.int64)
    inverse[order] = opens.cumsum() - 1
    return order[opens], inverse


def distinct(keys: Keys) -> tuple[Indices, Indices]:
    """The first item with each key, in key order, and each item's place among those."""
    if len(keys) < _WORTH_A_TABLE:
        return _distinct_by_sorting(keys)
    # Most keys repeat. The first to reach a slot of a hash table stands for its equals, so that few are sorted.
    bits = min(len(keys).bit_length() - 1, 20)
    slots, items = (keys * _ODD[2] >> np.uint64(64 - bits)).view(np.int64), np.arange(len(keys))
    table = np.full(1 << bits, len(keys))
    np.minimum.at(table, slots, items)
    proxies = table.take(slots)
    strangers = np.flatnonzero(keys.take(proxies) != keys)
    proxies[strangers] = strangers
    representatives = np.flatnonzero(proxies == items)
    first, inverse = _distinct_by_sorting(keys.take(representatives))
    items[representatives] = inverse
    return representatives.take(first), items.take(proxies)
