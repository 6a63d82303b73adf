"""A repository's commits as changes.

Git chooses the commits and writes their diffs in batches, since a process for each would cost more than all the
rest. PyDriller reads the messages, and the files in which a fix was found.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import git
import pydriller

from typomine.data_pipeline.changes import Change, FileChange, hunks_of, old_path, tidy
from typomine.data_pipeline.gitcli import OFFLINE, GitError, run_git
from typomine.data_pipeline.messages import REVERT_WORDS, TYPO_WORDS, mentions_typos, promise

_BATCH = 200
_LARGEST_SILENT_DIFF = 60_000  # bytes; larger ones take most of the time and hold few fixes
_COMMIT_LINE = re.compile(rb"\n([0-9a-f]{40})(?=\n)")
_OLD_BLOB = re.compile(r"^index ([0-9a-f]+)\.\.[0-9a-f]+(?: 100\d+)?$", re.MULTILINE)
# Git treats a file above the threshold as binary. No program named in the repository's config is run.
_DIFF = (
    *(
        "-c",
        "core.bigFileThreshold=1m",
        "-c",
        "diff.suppressBlankEmpty=false",
        "diff-tree",
        "--stdin",
        "--always",
        "-r",
    ),
    *("--diff-filter=M", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)
_PATCH = ("--patch", "--unified=1", "--full-index")


class _ReadOnlyGit(pydriller.Git):  # type: ignore[misc]
    """PyDriller's own way of opening a repository writes to its config."""

    def _open_repository(self) -> None:
        self._repo = git.Repo(self.path, expand_vars=False)
        self._repo.git.update_environment(GIT_DIR=str(self.path), **OFFLINE)
        self._repo.git._working_dir = str(self.path)


def choose_commits(git_dir: Path, head: str, silent: int) -> list[str]:
    """Those whose message mentions typos, and reverts; then the `silent` most promising others, newest first."""
    greps = f"--grep={TYPO_WORDS}", f"--grep={REVERT_WORDS}"
    stated = run_git(git_dir, "rev-list", "--no-merges", "-i", "-E", *greps, head, "--").decode().split()
    if not silent:
        return stated
    rows = run_git(git_dir, "rev-list", "--no-merges", "--pretty=oneline", head, "--").decode(errors="replace")
    subjects = {row[:40]: row[41:] for row in rows.split("\n") if row}
    for commit in stated:
        del subjects[commit]
    chosen = set(sorted(subjects, key=lambda commit: -promise(subjects[commit]))[:silent])
    return stated + [commit for commit in subjects if commit in chosen]


def is_shallow(git_dir: Path) -> bool:
    return run_git(git_dir, "rev-parse", "--is-shallow-repository").strip() == b"true"


def read_changes(git_dir: Path, commits: list[str], dropped: Counter[str]) -> Iterator[Change]:
    reader = _ReadOnlyGit(str(git_dir))
    with closing(reader.repo):
        for commit, diff in _diffs(git_dir, commits, dropped):
            message, files = reader.get_commit(commit).msg, []
            if len(diff) > _LARGEST_SILENT_DIFF and not mentions_typos(message):
                dropped["silent commit too large"] += 1
                yield Change(commit, message, [])
                continue
            for section in tidy(diff.decode(errors="replace")).split("\ndiff --git ")[1:]:
                header = section.partition("\n@@ ")[0]
                if (path := old_path(header)) and (blob := _OLD_BLOB.search(header)):
                    files.append(FileChange(path, list(hunks_of(section + "\n")), partial(_read, reader.repo, blob[1])))
            yield Change(commit, message, files)


def _read(repo: git.Repo, blob: str) -> str:
    # Without paths, GitPython does not search the submodules for each file.
    diff = git.Diff(repo, None, None, blob, None, None, None, False, False, False, None, None, None, "M", None)
    return tidy((pydriller.ModifiedFile(diff).content_before or b"").decode(errors="replace"))


def _diffs(git_dir: Path, commits: list[str], dropped: Counter[str]) -> Iterator[tuple[str, bytes]]:
    done = 0
    while batch := commits[done : done + _BATCH]:
        try:
            diffs = _split(run_git(git_dir, *_DIFF, *_PATCH, stdin="\n".join(batch) + "\n"))
            done += len(batch)
        except GitError as error:
            # Git stopped in the last commit that it named, or in the next, which then leads the next batch.
            diffs = _split(error.output)
            stopped = diffs.pop()[0] if diffs else batch[0]
            diffs += _readable_part(git_dir, stopped, dropped)
            done += batch.index(stopped) + 1
        yield from diffs


def _split(output: bytes) -> list[tuple[str, bytes]]:
    parts = _COMMIT_LINE.split(b"\n" + output)
    return [(commit.decode(), diff) for commit, diff in zip(parts[1::2], parts[2::2], strict=True)]


def _readable_part(git_dir: Path, commit: str, dropped: Counter[str]) -> list[tuple[str, bytes]]:
    """A commit's diff without the files whose content the clone lacks."""
    try:
        fields = run_git(git_dir, *_DIFF, "--raw", "-z", "--no-commit-id", stdin=commit + "\n").split(b"\0")
        blobs = {path: row.decode().split()[2:4] for row, path in zip(fields[::2], fields[1::2], strict=False)}
        wanted = "".join(f"{blob}\n" for both in blobs.values() for blob in both)
        present = run_git(
            git_dir, "rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin", stdin=wanted
        )
        held = set(present.decode().split())
        lacking = [f":(exclude,literal){os.fsdecode(path)}" for path, both in blobs.items() if not held >= set(both)]
        dropped["missing blob"] += len(lacking)
        return _split(run_git(git_dir, *_DIFF, *_PATCH, "--", *lacking, stdin=commit + "\n"))
    except (GitError, OSError):
        dropped["unreadable commit"] += 1
        return []
