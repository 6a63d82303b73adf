"""Telling cheaply whether a source has changed since it was read."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from typomine.repositories.clones import current_commit, head_of
from typomine.repositories.files import stamp
from typomine.repositories.git import find_git_dir, run_git
from typomine.repositories.sources import Source

_READ_BY_A_SCAN = ("index", "info/exclude", "info/attributes")  # of the files in `.git`


class SourceVersion(NamedTuple):
    revision: str  # a commit or a patch's digest; empty for a folder that is no repository
    state: str | None = None  # a digest of what can change while the revision stays
    is_folder: bool = False  # its files may differ from its commit's

    def holds_for(self, now: "SourceVersion") -> bool:
        """For the version of a result, which has no state if its revision is all that counts. Pins may be short."""
        same_state = self.state == now.state or (self.state is None and not now.is_folder)
        return same_state and self.revision.startswith(now.revision)


def history_version(source: Source) -> SourceVersion:
    """The state of a local clone changes when it is deepened, repaired, or gets objects that it lacked."""
    commit = current_commit(source)
    if source.path is None:
        return SourceVersion(commit)
    common = run_git(find_git_dir(source.path), "rev-parse", "--path-format=absolute", "--git-common-dir")
    git_dir = Path(os.fsdecode(common.rstrip(b"\n")))
    stamps = [stamp(str(path)) for path in [git_dir / "shallow", *sorted(git_dir.glob("objects/*/*"))]]
    return SourceVersion(commit, hashlib.sha256(repr(stamps).encode()).hexdigest())


def folder_version(source: Source, out: Path) -> SourceVersion:
    """The state of a folder changes with any file in it but those of `out`."""
    commit = head_of(source) or ""
    digest = hashlib.sha256(commit.encode())
    for folder, folders, names in os.walk(source.location):
        if ".git" in folders:
            names += (f".git/{name}" for name in _READ_BY_A_SCAN)
        folders[:] = sorted(name for name in folders if name != ".git" and Path(folder, name) != out)
        # A folder's own times move with temporary files, but its mode decides whether it can be read.
        readable = [(name, os.access(f"{folder}/{name}", os.R_OK | os.X_OK)) for name in folders]
        digest.update(ascii([folder, readable, [(name, stamp(f"{folder}/{name}")) for name in sorted(names)]]).encode())
    return SourceVersion(commit, digest.hexdigest(), is_folder=True)
