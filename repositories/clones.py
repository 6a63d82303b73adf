"""Opening a source's history or files, wherever it is. Nothing is written to a source, and nothing in it is run."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.repositories.git import OBJECT_NAME, GitError, files_of, find_git_dir, resolve_commit, run_git
from typomine.repositories.sources import TRANSPORTS, Source, is_git_dir

# The ssh command is left to the user's settings. Workers have no terminal, so ssh cannot prompt there.
_ONLINE = {
    "GIT_ALLOW_PROTOCOL": ":".join(TRANSPORTS),
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_HTTP_LOW_SPEED_LIMIT": "1",
    "GIT_HTTP_LOW_SPEED_TIME": "120",
}


class Checkout(NamedTuple):
    folder: Path
    commit: str | None  # None for a folder that is no repository
    lacking: list[str]  # files whose content the clone lacks; they are there, but empty


def current_commit(source: Source) -> str:
    """The commit that a source stands at, found without cloning. A URL's pin is returned as it was given."""
    if source.path:
        return resolve_commit(find_git_dir(source.path), source.commit)
    if source.commit:
        return source.commit
    refs = _online(source, None, "ls-remote", "--", source.location, "HEAD").decode(errors="replace")
    if head := re.search(rf"^({OBJECT_NAME})\tHEAD$", refs, re.MULTILINE):
        return head[1]
    raise TypomineError("it has no readable commits")


@contextmanager
def open_history(source: Source, *, shallow: bool = False) -> Iterator[tuple[Path, str]]:
    """The source's git directory and commit. A URL is cloned into a folder that is removed afterwards.

    With `shallow`, the commit's ancestors are not fetched.
    """
    with TemporaryDirectory(prefix="typomine-") as scratch:
        git_dir = find_git_dir(source.path) if source.path else _clone(source, Path(scratch), shallow)
        yield git_dir, resolve_commit(git_dir, source.commit)


def is_read_in_place(source: Source) -> bool:
    """Whether the source stands for a folder's files as they are, and not for a commit."""
    return not (source.is_url or source.commit or is_git_dir(source.location))


@contextmanager
def open_tree(source: Source) -> Iterator[Checkout]:
    """A folder with the source's files: itself, or a temporary checkout of a URL, a bare clone or a pinned commit."""
    if is_read_in_place(source):
        yield Checkout(Path(source.location), head_of(source), [])
        return
    with open_history(source, shallow=True) as (git_dir, commit), TemporaryDirectory(prefix="typomine-") as scratch:
        tree = Path(scratch, f"{source.name}-files")
        tree.mkdir()
        yield Checkout(tree, commit, _check_out(git_dir, commit, tree, Path(scratch, "clone.git")))


def head_of(source: Source) -> str | None:
    """The commit of a folder that may not be a repository."""
    with suppress(TypomineError):
        return current_commit(source)
    return None


def _check_out(git_dir: Path, commit: str, tree: Path, borrower: Path) -> list[str]:
    # The borrower has the source's objects but none of its config, so no filter or hook of its choosing can run.
    _init(borrower, commit)
    objects = run_git(git_dir, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    (borrower / "objects/info/alternates").write_bytes(objects)
    git = ["-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", f"--work-tree={tree}"]
    run_git(borrower, *git, "read-tree", commit)
    if lacking := [os.fsdecode(path) for path, blob in files_of(borrower, commit).items() if blob is None]:
        empty = run_git(borrower, "hash-object", "-w", "--stdin").decode().strip()
        entries = "".join(f"100644 {empty}\t{path}\0" for path in lacking)
        run_git(borrower, *git, "update-index", "-z", "--index-info", stdin=entries)
    run_git(borrower, *git, "checkout-index", "--all", "--force", env={"GIT_LFS_SKIP_SMUDGE": "1"})
    return lacking


def _init(git_dir: Path, commit: str) -> None:
    algorithm = "sha256" if len(commit) == 64 else "sha1"
    run_git(None, "init", "--bare", "--quiet", "--template=", f"--object-format={algorithm}", str(git_dir))


def _clone(source: Source, folder: Path, shallow: bool) -> Path:
    if shallow and source.commit and re.fullmatch(OBJECT_NAME, source.commit):
        _init(folder / "commit", source.commit)
        with suppress(GitError):  # not every server gives out a commit by its name
            _online(source, folder / "commit", "fetch", "--quiet", "--depth=1", "--", source.location, source.commit)
            return folder / "commit"
    depth = ["--depth=1"] if shallow and not source.commit else []
    target = folder / "clone"
    _online(source, None, "clone", "--bare", "--quiet", "--template=", *depth, "--", source.location, str(target))
    return target


def _online(source: Source, git_dir: Path | None, *arguments: str) -> bytes:
    try:
        return run_git(git_dir, *arguments, env=_ONLINE)
    except GitError as error:
        raise GitError(f"cannot clone it: {str(error).replace(source.location, source.label)}") from None
