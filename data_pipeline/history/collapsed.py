"""Patches that lost their line breaks, as when they are copied from a web page.

A word that starts with `-` or `+` may then be the start of a changed line or just text, and nothing marks where the
added lines end. So the removed and added text are taken to be the stretches that resemble each other most.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from typomine.data_pipeline.history.changes import FileChange
from typomine.repositories.diffs import Hunk

_FILE = re.compile(r"(?<!\S)--- (?:a/)?((?:(?!--- ).){1,300}?) \+\+\+ \S+")
_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+\d+(?:,\d+)? @@")
_LONGEST_CHANGE = 120  # words
_MOST_LINES = 12
_SLACK = 3  # words by which the added text may be longer or shorter


class _Replacement(NamedTuple):
    likeness: int
    start: int  # of the removed words
    stop: int  # of the added words


def read_collapsed(text: str) -> Iterator[FileChange]:
    files = _FILE.split(text)
    for path, diff in zip(files[1::2], files[2::2], strict=True):
        parts = _HUNK.split(diff.partition("diff --git ")[0])
        hunks = (_hunk(int(line), body.split()) for line, body in zip(parts[1::2], parts[2::2], strict=True))
        if recovered := [hunk for hunk in hunks if hunk.old != hunk.new]:
            yield FileChange(path, recovered)


def _hunk(line: int, words: list[str]) -> Hunk:
    old: list[str] = []
    new: list[str] = []
    done = 0
    for plus, word in enumerate(words):
        if plus > done and word.startswith("+") and (best := _best_replacement(words, done, plus)):
            context = [" ".join(words[done : best.start])] if best.start > done else []
            old += *context, _lines(words[best.start : plus], "-")
            new += *context, _lines(words[plus : best.stop], "+")
            done = best.stop
    rest = " ".join(words[done:])
    return Hunk(line, "\n".join([*old, rest]), "\n".join([*new, rest]))


def _best_replacement(words: list[str], done: int, plus: int) -> _Replacement | None:
    starts = [at for at in range(max(done, plus - _LONGEST_CHANGE), plus) if words[at].startswith("-")]
    options = []
    for start in starts[-_MOST_LINES:]:
        removed = _lines(words[start:plus], "-")
        even = 2 * plus - start
        for stop in range(max(plus + 1, even - _SLACK), min(len(words), even + _SLACK) + 1):
            distance = Levenshtein.distance(removed[:2000], _lines(words[plus:stop], "+")[:2000])
            options.append(_Replacement(len(removed) - 2 * distance, start, stop))
    best = max(options, default=None)
    return best if best and best.likeness > 0 else None


def _lines(words: list[str], mark: str) -> str:
    return f" {' '.join(words)}".replace(f" {mark} ", "\n").replace(f" {mark}", "\n").removeprefix("\n")
