"""The cache: files in the user's cache folder. A scan never fails because of it."""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs
import rapidfuzz
from xxhash import xxh3_128, xxh3_128_hexdigest

from typomine.model.detector import SHIPPED
from typomine.repositories.writing import UNFINISHED_SUFFIX, replacing_file
from typomine.scan.incremental.cache_format import Record, read_record, write_record

MOST_BYTES = 2**30
MOST_ENTRIES = 1000
ABANDONED_SECONDS = 3600
_PACKAGE = Path(__file__).parents[2]
_CODE = ("spans", "model", "scan/incremental", "repositories")


def cache_folder() -> Path:
    return platformdirs.user_cache_path("typomine", appauthor=False) / "trees"


class Entry:
    """Entries are replaced in one step, so a reader sees a whole one, and of two writers the later wins."""

    def __init__(self, key: list[object], model: Path | None, version: str) -> None:
        name = xxh3_128_hexdigest(json.dumps([*key, os.path.realpath(model or SHIPPED)]).encode())
        self._path = cache_folder() / f"{name}.entry"
        self._version = version

    def load[Content](self, unpack: Callable[[Record], Content]) -> Content | None:
        """None if it is missing, damaged or of another version."""
        try:
            record = read_record(self._path.read_bytes(), self._version)
        except OSError:
            return None
        with suppress(OSError):
            os.utime(self._path)  # the entries that go unused longest are the first to be removed
        return record and unpack(record)

    def save(self, record: Record) -> None:
        folder = self._path.parent
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds words of private code
            if not (folder / ".gitignore").exists():
                (folder / ".gitignore").write_text("*\n")  # some CI systems keep caches inside the checkout
            with replacing_file(self._path) as file:
                write_record(file, self._version, record)
                if file.tell() > MOST_BYTES:
                    file.truncate(0)  # keeping it would push out every other entry; an empty one reads as none
            _prune(folder)


def version_of(model: Path | None, packages: tuple[str, ...] = _CODE) -> str:
    """Changes with the model, this code, Python and the libraries that words are counted and compared with."""
    digest = xxh3_128(repr([sys.version, np.__version__, rapidfuzz.__version__]).encode())
    code = (Path(top, name) for part in packages for top, _, names in os.walk(_PACKAGE / part) for name in names)
    for path in sorted([*(model or SHIPPED).glob("*"), *(path for path in code if path.suffix == ".py")], key=str):
        with suppress(OSError), path.open("rb", buffering=0) as file:  # what cannot be read is no part of the model
            while block := file.read(2**18):
                digest.update(block)
    return digest.hexdigest()


def _prune(folder: Path) -> None:
    entries = []
    for path in folder.iterdir():
        with suppress(OSError):  # another scan may be pruning too
            status = path.stat()
            if path.suffix in (".entry", ".zip"):  # version 0.1 wrote the latter
                entries.append((status.st_mtime_ns, status.st_size, path))
            elif path.suffix == UNFINISHED_SUFFIX and status.st_mtime < time.time() - ABANDONED_SECONDS:
                path.unlink()
    total = 0
    for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
        total += size
        if total > MOST_BYTES or count > MOST_ENTRIES:
            path.unlink(missing_ok=True)
