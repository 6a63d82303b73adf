"""Running git on a repository that may be incomplete or untrusted."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from typomine.errors import TypomineError

# No transport is allowed, so a partial clone reports a missing object where it would fetch it.
OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# Git sets these for its hooks; they would point us at another repository.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
OBJECT_NAME = "[0-9a-f]{40}(?:[0-9a-f]{24})?"  # a SHA-1 or a SHA-256
FILES_PER_BATCH = 200


class GitError(TypomineError):
    """Git failed."""


def run_git(git_dir: Path | None, *arguments: str, stdin: str = "", env: dict[str, str] | None = None) -> bytes:
    """What git prints. It stays offline unless `env` allows a transport, and has no terminal to prompt on."""
    with _running(git_dir, arguments, env or {}, subprocess.PIPE, subprocess.PIPE) as process:
        output, errors = process.communicate(os.fsencode(stdin))
    _check(process, errors)
    return output


def stream_git(git_dir: Path, *arguments: str, stdin: str) -> Iterator[bytes]:
    """What git prints, in pieces as it comes. A failure is raised after the last piece."""
    # With files for the other two streams, git can wait on nothing but the reader.
    with TemporaryFile() as requests, TemporaryFile() as errors:
        requests.write(stdin.encode())
        requests.seek(0)
        with _running(git_dir, arguments, {}, requests, errors) as process:
            assert process.stdout is not None
            yield from iter(partial(os.read, process.stdout.fileno(), 2**16), b"")
        errors.seek(0)
        _check(process, errors.read())


@contextmanager
def _running(
    git_dir: Path | None, arguments: Iterable[str], env: dict[str, str], stdin: IO[bytes] | int, stderr: IO[bytes] | int
) -> Iterator[subprocess.Popen[bytes]]:
    inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    command = ["git", *([f"--git-dir={git_dir}"] if git_dir else []), *arguments]
    try:
        process = subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.PIPE, stderr=stderr, env=inherited | OFFLINE | env
        )
    except FileNotFoundError as error:
        raise TypomineError("git is not installed, or not on the PATH") from error
    with process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise


def _check(process: subprocess.Popen[bytes], errors: bytes) -> None:
    if process.returncode:
        lines = errors.decode(errors="replace").splitlines()
        reason = next((line for line in lines if line.startswith("fatal:")), " ".join(lines))
        raise GitError(reason.removeprefix("fatal: ") or f"git exited with {process.returncode}")


def held_objects(git_dir: Path, objects: Iterable[str]) -> set[str]:
    """Those of the objects that the clone has."""
    options = ("--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
    return set(run_git(git_dir, "rev-list", *options, stdin="".join(f"{each}\n" for each in objects)).decode().split())


def files_of(git_dir: Path, commit: str) -> dict[bytes, str | None]:
    """The blob of each regular file of a commit, by path. None where the clone lacks it."""
    entries = (entry.split(b"\t", 1) for entry in run_git(git_dir, "ls-tree", "-rz", commit).split(b"\0")[:-1])
    blobs = {path: head.split()[2].decode() for head, path in entries if head.startswith(b"100")}
    held = held_objects(git_dir, blobs.values())
    return {path: blob if blob in held else None for path, blob in blobs.items()}


def read_blobs(git_dir: Path, files: list[tuple[str, str]]) -> Iterator[list[tuple[str, bytes]]]:
    """From paths with their blobs, the paths with their content, in batches that bound the memory."""
    for first in range(0, len(files), FILES_PER_BATCH):
        batch = files[first : first + FILES_PER_BATCH]
        stream = BytesIO(run_git(git_dir, "cat-file", "--batch", stdin="".join(f"{blob}\n" for _, blob in batch)))
        yield [(path, stream.read(int(stream.readline().split()[-1]) + 1)[:-1]) for path, _ in batch]


def find_git_dir(folder: Path) -> Path:
    """The git directory of a work tree's root or of a bare clone. A repository further up does not count."""
    folder = folder.resolve()
    try:
        found = run_git(
            None,
            "-C",
            str(folder),
            "rev-parse",
            "--absolute-git-dir",
            env={"GIT_CEILING_DIRECTORIES": str(folder.parent)},
        )
    except GitError as error:
        raise TypomineError(f"{folder} is not the root of a git repository: {error}") from error
    return Path(os.fsdecode(found.rstrip(b"\n")))


def resolve_commit(git_dir: Path, commit: str | None) -> str:
    """The full hash of a commit, or of HEAD."""
    try:
        return run_git(git_dir, "rev-parse", "--verify", f"{commit or 'HEAD'}^{{commit}}").decode().strip()
    except GitError as error:
        raise TypomineError(f"it has no commit {commit}" if commit else "it has no readable commits") from error
