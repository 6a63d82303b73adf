"""The file types of typos, which its settings name in `[type.NAME]`. A file has one type at most."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from typomine.scan.settings.globs import without_braces

BUILT_IN = Path(__file__).with_name("typos_types.txt")  # as `typos --type-list` prints them


class FileTypes:
    def __init__(self, added: Mapping[str, Iterable[str]]) -> None:
        rows = (line.split(": ") for line in BUILT_IN.read_text(encoding="utf-8").splitlines())
        globs = [(_specificity(glob), False, name, glob) for name, listed in rows for glob in listed.split(", ")]
        globs += [(_specificity(glob), True, name, glob) for name, listed in added.items() for glob in listed]
        globs.sort(reverse=True)
        expanded = zip(globs, without_braces([glob for *_, glob in globs]), strict=True)
        self._ranked = [(name, plain.removeprefix("**/")) for (*_, name, _), each in expanded for plain in each]
        # Most globs end in a literal extension. Only those of the extensions that turn up are compiled.
        self._ranks: defaultdict[str | None, list[int]] = defaultdict(list)
        for rank, (_, glob) in enumerate(self._ranked):
            extension = glob.rpartition(".")[2]
            self._ranks[None if re.search(r"[*?\[\]]", extension) else extension].append(rank)
        self._compiled: dict[str | None, re.Pattern[str]] = {}

    def of(self, filename: str) -> str | None:
        while True:
            stem, _, extension = filename.rpartition(".")
            if ranks := [rank for key in (extension, None) if (rank := self._first(key, filename)) is not None]:
                return self._ranked[min(ranks)][0]
            if extension != "in" or not stem:  # a template has the type of what it makes
                return None
            filename = stem

    def _first(self, key: str | None, filename: str) -> int | None:
        if not (ranks := self._ranks.get(key)):
            return None
        if key not in self._compiled:
            self._compiled[key] = re.compile("|".join(f"({fnmatch.translate(self._ranked[r][1])})" for r in ranks))
        match = self._compiled[key].match(filename)
        return ranks[match.lastindex - 1] if match and match.lastindex else None


def _specificity(glob: str) -> list[tuple[int, str]]:
    """Globs are compared from the extension backward, and a literal part beats one with a star."""
    return [(0 if part == "*" else 1 if "*" in part else 2, part) for part in reversed(glob.split("."))]
