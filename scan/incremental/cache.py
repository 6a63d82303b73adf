"""The cache: one file for each scanned tree, in the user's cache folder. A scan never fails because of it."""

import hashlib
import json
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import platformdirs

from typomine.model.detector import SHIPPED
from typomine.repositories.writing import UNFINISHED_SUFFIX, replacing_file
from typomine.scan.incremental.cache_format import read_tree, write_tree
from typomine.scan.incremental.tree import Tree

MOST_BYTES = 2**30
MOST_ENTRIES = 200
ABANDONED_SECONDS = 3600
_PACKAGE = Path(__file__).parents[2]
_CODE = ("spans/**/*.py", "model/**/*.py", "scan/incremental/**/*.py", "repositories/files.py")
_LIBRARIES = ("numpy", "onnxruntime", "rapidfuzz")


def cache_folder() -> Path:
    return platformdirs.user_cache_path("typomine", appauthor=False) / "trees"


class Entry:
    """Entries are replaced in one step, so a reader sees a whole one, and of two writers the later wins."""

    def __init__(self, key: list[object], model: Path | None) -> None:
        folder = Path(model or SHIPPED).resolve()
        self._path = cache_folder() / f"{hashlib.sha256(json.dumps([*key, str(folder)]).encode()).hexdigest()[:32]}.zip"
        self._version = _version(folder)

    def load(self) -> Tree:
        try:
            with self._path.open("rb") as file:
                tree = read_tree(file, self._version)
        except Exception:  # missing or damaged; what zipfile raises then has no narrower base class
            return Tree()
        with suppress(OSError):
            os.utime(self._path)  # the entries that go unused longest are the first to be removed
        return tree

    def save(self, tree: Tree) -> None:
        folder = self._path.parent
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)  # it holds words of private code
            (folder / ".gitignore").write_text("*\n")  # some CI systems keep caches inside the checkout
            with replacing_file(self._path) as file:
                write_tree(file, self._version, tree)
                if file.tell() > MOST_BYTES:
                    file.truncate(0)  # keeping it would push out every other entry; an empty one reads as none
            _prune(folder)


def _version(model: Path) -> str:
    """Changes with anything but the files that a finding depends on: the model, this code and its libraries."""
    libraries = [getattr(sys.modules.get(name), "__version__", None) for name in _LIBRARIES]
    digest = hashlib.sha256(repr([sys.version, libraries]).encode())
    for path in sorted([*model.iterdir(), *(path for pattern in _CODE for path in _PACKAGE.glob(pattern))]):
        if path.is_file():
            with suppress(OSError), path.open("rb") as file:  # what cannot be read is no part of the model
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _prune(folder: Path) -> None:
    entries = []
    for path in folder.iterdir():
        with suppress(OSError):  # another scan may be pruning too
            status = path.stat()
            if path.suffix == ".zip":
                entries.append((status.st_mtime_ns, status.st_size, path))
            elif path.suffix == UNFINISHED_SUFFIX and status.st_mtime < time.time() - ABANDONED_SECONDS:
                path.unlink()
    total = 0
    for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
        total += size
        if total > MOST_BYTES or count > MOST_ENTRIES:
            path.unlink(missing_ok=True)
