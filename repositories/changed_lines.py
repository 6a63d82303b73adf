"""The lines that git sees as changed."""

import os
import sys
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from pathlib import Path

from typomine.errors import TypomineError
from typomine.repositories.diffs import parse_diff
from typomine.repositories.work_tree import git_in

# Spelled out so that no setting of the user's changes the output.
_DIFF = (
    *("-c", "core.quotePath=true", "diff", "--unified=0", "--inter-hunk-context=0", "--text", "--find-renames"),
    *("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative", "--ignore-submodules"),
    *("--src-prefix=a/", "--dst-prefix=b/"),
)
_FETCHING = {"GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh", "GIT_NO_LAZY_FETCH": "0"}


@dataclass
class ChangedLines:
    root: Path
    edges: dict[str, list[int]] = field(default_factory=dict)  # by absolute path: a first line, one past a last, …
    unstaged: set[str] = field(default_factory=set)  # files whose staged content is not what is on disk

    def in_text(self, absolute: str, text: str) -> Callable[[int, int], bool]:
        """Tells whether a stretch of a file's text starts or ends on a changed line. For git, only LF ends one."""
        starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        return lambda *ends: any(bisect_right(self.edges[absolute], bisect_right(starts, end)) % 2 for end in ends)

    def staged_content(self, absolute: str) -> bytes:
        return _git(self.root)("cat-file", "blob", f":0:{Path(absolute).relative_to(self.root).as_posix()}")


def changed_lines(folder: Path, since: str | None) -> ChangedLines:
    """What is staged or, given a revision, all that the work tree has gained since it parted from that revision."""
    try:
        changes = ChangedLines(Path(os.fsdecode(_git(folder)("rev-parse", "--show-toplevel").rstrip(b"\n"))))
        git = _git(changes.root)
        if since is None:
            _add_hunks(changes, git(*_DIFF, "--diff-filter=d", "--cached"))
            changes.unstaged = _paths(changes.root, git(*_DIFF, "--no-renames", "--name-only", "-z"))
        else:
            _add_hunks(changes, git(*_DIFF, "--diff-filter=d", _fork_point(git, since), "--"))
            untracked = _paths(changes.root, git("ls-files", "--others", "--exclude-standard", "-z"))
            changes.edges |= {path: [1, sys.maxsize] for path in untracked}
    except TypomineError as error:
        raise TypomineError(f"cannot tell which lines changed: {error}") from error
    return changes


def _git(folder: Path) -> Callable[..., bytes]:
    """A partial clone lacks the older side of a diff, so git may fetch it, as it does for the user's own `git diff`."""
    fetching = {name: os.environ.get(name, default) for name, default in _FETCHING.items()}
    return partial(git_in, folder, env=fetching)


def _fork_point(git: Callable[..., bytes], revision: str) -> str:
    try:
        return git("merge-base", "--end-of-options", revision, "HEAD").decode().strip()
    except TypomineError as error:
        raise TypomineError(
            f"'{revision}' is not a revision that shares history with HEAD (a shallow clone may lack it)"
        ) from error


def _add_hunks(changes: ChangedLines, diff: bytes) -> None:
    for file in parse_diff(diff.decode(errors="surrogateescape")):
        edges = changes.edges.setdefault((changes.root / file.new_path).as_posix(), [])
        for hunk in file.hunks:
            edges += hunk.new_line, hunk.new_line + hunk.new.count("\n")


def _paths(root: Path, listing: bytes) -> set[str]:
    return {(root / os.fsdecode(name)).as_posix() for name in listing.split(b"\0") if name}
