"""Texts as words with exact positions. camelCase and snake_case are split, and a contraction is one word."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from typomine.spans.arrays import Bytes, Indices, Keys, Mask, Spellings, combine, find
from typomine.spans.spellings import LONGEST, PREFIX_MASKS, SPELLING, as_spellings, keys_of, lanes_of, spell

FOREIGN = 128  # stands for any letter outside ASCII
SEPARATOR = b"\n\n\n"
APOSTROPHE, BACKSLASH, SPACE, NEWLINE = b"'\\ \n"
_FEW = 1000  # values
_CONTRACTION_ENDS = np.sort(keys_of(spell(["s", "t", "d", "m", "ll", "re", "ve", "ed", "ing", "nt"])))
_PUNCTUATION = {"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-", "—": "-", "\xa0": " ", "…": "."}


@dataclass(frozen=True)
class Words:
    """The words of several texts, which lie end to end in `characters`, one byte for each character."""

    characters: Bytes
    text_starts: Indices
    starts: Indices
    ends: Indices
    lowered: Bytes  # the characters in lower case

    @cached_property
    def spellings(self) -> Spellings:
        return _spellings(self.lowered, self.starts, self.ends)

    @cached_property
    def keys(self) -> Keys:
        """`keys_of(spellings)`. Most words fit in one lane, and are hashed without being spelled out."""
        lengths = self.ends - self.starts
        first_lanes = np.ndarray(len(self.lowered) - LONGEST, np.uint64, self.lowered.data, strides=(1,))[self.starts]
        keys = combine(first_lanes & PREFIX_MASKS[:, 0].take(lengths, mode="clip"), np.zeros(1, np.uint64))
        if len(long := np.flatnonzero(lengths > first_lanes.itemsize)):
            keys[long] = keys_of(self.take(long).spellings)
        return keys

    @property
    def texts(self) -> Indices:
        """Which text each word is in."""
        edges = np.concatenate([self.starts.searchsorted(self.text_starts), [len(self.starts)]])
        return np.arange(len(self.text_starts), dtype=np.int32).repeat(edges[1:] - edges[:-1])

    def locate(self, chosen: Indices) -> tuple[Indices, Indices, Indices]:
        """The text of each chosen word, and its start and end in that text."""
        texts = self.text_of(chosen)
        return texts, self.starts[chosen] - self.text_starts[texts], self.ends[chosen] - self.text_starts[texts]

    def take(self, chosen: Indices) -> "Words":
        return Words(self.characters, self.text_starts, self.starts.take(chosen), self.ends.take(chosen), self.lowered)

    def text_of(self, word: Indices) -> Indices:
        """Which text each of these words is in."""
        return np.searchsorted(self.text_starts, self.starts[word], "right") - 1


@cache
def _one_byte_each() -> Bytes:
    table = np.full(0x10000, FOREIGN, np.uint8)
    table[:128] = np.arange(128)
    for code in range(0x80, 0x100):
        if unicodedata.category(chr(code))[0] != "L" and code != 0xAD:
            table[code] = ord("?")
    table[0x2000:0x2C00] = table[0x3000:0xD800] = table[0xFE00:] = ord("?")  # symbols, and scripts without spaces
    for character, plain in _PUNCTUATION.items():
        table[ord(character)] = ord(plain)
    return table


def _as_bytes(text: str) -> bytes:
    if text.isascii():
        return text.encode()
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
    return _one_byte_each().take(codes, mode="clip").tobytes()


def is_upper(characters: Bytes) -> Mask:
    return characters - np.uint8(ord("A")) < 26


def is_lower(characters: Bytes) -> Mask:
    lower: Mask = (characters - np.uint8(ord("a")) < 26) | (characters == FOREIGN)
    return lower


@cache
def _table_of(wanted: bytes | tuple[int, ...]) -> Mask:
    return np.isin(np.arange(256), list(wanted))


def among(values: Bytes, wanted: bytes | tuple[int, ...]) -> Mask:
    """`np.isin` for a handful of bytes. On long arrays, comparing with each is much faster than a table."""
    if values.size < _FEW:
        return _table_of(wanted).take(values)
    found = np.zeros(values.shape, bool)
    for value in wanted:
        found |= values == int(value)
    return found


def _spellings(lowered: Bytes, starts: Indices, ends: Indices) -> Spellings:
    windows = np.ndarray(len(lowered) - LONGEST, SPELLING, lowered.data, strides=(1,))
    return as_spellings(lanes_of(windows[starts]) & PREFIX_MASKS.take(ends - starts, axis=0, mode="clip"))


def _blank_escapes(characters: Bytes) -> None:
    """Part the letter of an escape such as \\n, or roff's \\fB, from the word after it."""
    if not len(after := np.flatnonzero(characters == BACKSLASH) + 1):
        return
    fonts = after[(characters[after] == ord("f")) & among(characters[after + 1], b"BIRPC")]
    characters[fonts] = characters[fonts + 1] = ord("*")
    characters[after[among(characters[after], b"nrt")]] = BACKSLASH


def _edges(characters: Bytes) -> tuple[Indices, Indices, Bytes]:
    """Where words start and end, and the characters in lower case."""
    upper, lower = is_upper(characters), is_lower(characters)
    lowered = characters | (upper.view(np.uint8) * np.uint8(32))
    letter = upper | lower
    cut = np.zeros_like(letter)
    cut[1:] = lower[:-1] & upper[1:]
    # "HTTPServer" is cut before "Server", but the short ending of "URLs" or "NULLed" stays on.
    cut[1:-3] |= upper[:-4] & upper[1:-3] & lower[2:-2] & (lower[3:-1] | (characters[2:-2] != ord("s")))
    suffixed = np.flatnonzero(cut[1:-4] & upper[:-5]) + 1
    for ending in (b"ed", b"es", b"ing") if len(suffixed) else ():
        fits = ~lower[suffixed + 1 + len(ending)]
        for distance, expected in enumerate(ending, 1):
            fits &= characters[suffixed + distance] == expected
        cut[suffixed[fits]] = False

    marks = np.flatnonzero(characters == APOSTROPHE)
    if len(marks := marks[letter[marks - 1] & letter[marks + 1]]):
        ending_lengths = np.argmin(letter[marks[:, None] + np.arange(1, 6)], axis=1)
        endings = keys_of(_spellings(lowered, marks + 1, marks + 1 + ending_lengths))
        letter[marks[find(_CONTRACTION_ENDS, endings) >= 0]] = True

    starts = np.flatnonzero(letter[1:] & (~letter[:-1] | cut[1:])) + 1
    ends = np.flatnonzero(letter[:-1] & (~letter[1:] | cut[1:])) + 1
    return starts, ends, lowered


def split_words(texts: Sequence[str]) -> Words:
    joined = bytearray(SEPARATOR).join([b"", *map(_as_bytes, texts), b"\n" * LONGEST])
    characters = np.frombuffer(joined, np.uint8)
    sizes = np.fromiter(map(len, texts), np.int64, len(texts))
    _blank_escapes(characters)
    return Words(characters, np.cumsum(sizes + len(SEPARATOR)) - sizes, *_edges(characters))
