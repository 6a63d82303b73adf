"""Running git on a repository that may be incomplete or untrusted."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from typomine.errors import TypomineError

# No transport is allowed, so a partial clone reports a missing object where it would fetch it.
OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
# Git sets these for its hooks; they would point us at another repository.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


class GitError(TypomineError):
    """Git failed. `output` is what it had written by then."""

    def __init__(self, message: str, output: bytes = b"") -> None:
        super().__init__(message)
        self.output = output


def run_git(git_dir: Path | None, *arguments: str, stdin: str = "", env: dict[str, str] | None = None) -> bytes:
    """What git prints. It stays offline unless `env` allows a transport, and has no terminal to prompt on."""
    inherited = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    try:
        done = subprocess.run(
            ["git", *([f"--git-dir={git_dir}"] if git_dir else []), *arguments],
            input=stdin.encode(),
            capture_output=True,
            env=inherited | OFFLINE | (env or {}),
            check=False,
        )
    except FileNotFoundError as error:
        raise TypomineError("git is not installed, or not on the PATH") from error
    if done.returncode:
        lines = done.stderr.decode(errors="replace").splitlines()
        reason = next((line for line in lines if line.startswith("fatal:")), " ".join(lines))
        raise GitError(reason.removeprefix("fatal: ") or f"git exited with {done.returncode}", done.stdout)
    return done.stdout


def held_objects(git_dir: Path, objects: Iterable[str]) -> set[str]:
    """Those of the objects that the clone has."""
    options = ("--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
    return set(run_git(git_dir, "rev-list", *options, stdin="".join(f"{each}\n" for each in objects)).decode().split())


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
