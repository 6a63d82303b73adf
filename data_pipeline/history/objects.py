"""Reading a repository's commit messages and old files, one at a time and without writing to it."""

from pathlib import Path
from typing import Protocol

import git
import pydriller

from typomine.repositories.git import OFFLINE, run_git

# Chosen commits lie far apart, so git's usual 96 MB of cached objects cost more to fill than they save.
SMALL_CACHE = "core.deltaBaseCacheLimit=16m"


class Objects(Protocol):
    def message(self, commit: str) -> str: ...
    def content(self, blob: str) -> bytes: ...
    def close(self) -> None: ...


def open_objects(git_dir: Path) -> Objects:
    """GitPython, on which PyDriller is built, takes every object name to be a SHA-1."""
    is_sha1 = run_git(git_dir, "rev-parse", "--show-object-format").strip() == b"sha1"
    return _PyDrillerObjects(str(git_dir)) if is_sha1 else _GitObjects(git_dir)


class _PyDrillerObjects(pydriller.Git):  # type: ignore[misc]
    """PyDriller's own way of opening a repository writes to its config."""

    def _open_repository(self) -> None:
        self._repo = git.Repo(self.path, expand_vars=False)
        self._repo.git.update_environment(GIT_DIR=str(self.path), **OFFLINE)
        self._repo.git._working_dir = str(self.path)
        self._repo.git.set_persistent_git_options(c=SMALL_CACHE)

    def get_commit(self, commit_id: str) -> pydriller.Commit:
        """By its full hash. PyDriller's own look-up first asks a second git process what the name stands for."""
        return self.get_commit_from_gitpython(git.Commit(self.repo, bytes.fromhex(commit_id)))

    def message(self, commit: str) -> str:
        return str(self.get_commit(commit).msg)

    def content(self, blob: str) -> bytes:
        """Through the process that reads the commits. `Commit.modified_files` would start one for each commit."""
        return bytes(git.Blob(self.repo, bytes.fromhex(blob)).data_stream.read())

    def close(self) -> None:
        self.repo.close()


class _GitObjects:
    def __init__(self, git_dir: Path) -> None:
        self._git_dir = git_dir

    def message(self, commit: str) -> str:
        return (
            run_git(self._git_dir, "cat-file", "commit", commit).partition(b"\n\n")[2].decode(errors="replace").strip()
        )

    def content(self, blob: str) -> bytes:
        return run_git(self._git_dir, "cat-file", "blob", blob)

    def close(self) -> None:
        """Each read has its own process, so nothing stays open."""
