"""Asking git about the work tree that the user is in."""

import os
from bisect import bisect_left
from pathlib import Path

from typomine.repositories.git import run_git


def git_in(folder: Path, *arguments: str, env: dict[str, str] | None = None) -> bytes:
    # In a hook of `git commit -a`, what is about to be committed is in another index.
    index = {name: str(Path(value).absolute()) for name, value in os.environ.items() if name == "GIT_INDEX_FILE"}
    return run_git(None, "-C", str(folder), "-c", "core.fsmonitor=false", *arguments, env=index | (env or {}))


class TrackedPaths:
    """What git's index holds."""

    def __init__(self, root: Path) -> None:
        self._sorted = git_in(root, "ls-files", "-z").split(b"\0")[:-1]

    def __contains__(self, path: str) -> bool:
        """Whether a file, by its path from the root, is tracked, or a folder holds one that is."""
        wanted = os.fsencode(path)
        return self._first_from(wanted) == wanted or self._first_from(wanted + b"/").startswith(wanted + b"/")

    def _first_from(self, path: bytes) -> bytes:
        at = bisect_left(self._sorted, path)
        return self._sorted[at] if at < len(self._sorted) else b""
