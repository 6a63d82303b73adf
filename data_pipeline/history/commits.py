"""A repository's commits as changes.

Git chooses the commits and writes all their diffs as one stream, since a process for each would cost more than
all the rest. PyDriller opens the commits, and reads the files in which a fix was found.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from typomine.data_pipeline.history.changes import Change, FileChange, tidy
from typomine.data_pipeline.history.messages import KEYWORDS, mentions_typos, promise, reverted_commits
from typomine.data_pipeline.history.objects import SMALL_CACHE, Objects, open_objects
from typomine.repositories.diffs import parse_diff
from typomine.repositories.git import OBJECT_NAME, GitError, held_objects, run_git, stream_git

_LARGEST_SILENT_DIFF = 60_000  # bytes; larger ones take most of the time and hold few fixes
_COMMIT_LINE = re.compile(rf"\n({OBJECT_NAME})(?=\n)".encode())
_COMMIT_LINE_BYTES = 66  # at most
_OLD_BLOB = re.compile(r"^index ([0-9a-f]+)\.\.[0-9a-f]+(?: 100\d+)?$", re.MULTILINE)
# Git treats a file above the threshold as binary. No program named in the repository's config is run.
_DIFF = (
    *("-c", SMALL_CACHE, "-c", "core.bigFileThreshold=1m", "-c", "diff.suppressBlankEmpty=false"),
    *("diff-tree", "--stdin", "--always", "-r"),
    *("--diff-filter=M", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules"),
)
_PATCH = ("--patch", "--unified=1", "--full-index")


def choose_commits(git_dir: Path, head: str, silent: int) -> list[str]:
    """Those whose message mentions typos, and reverts; then the `silent` most promising others, newest first."""
    matching = _log(git_dir, head, "%B", "-i", "--fixed-strings", *(f"--grep={word}" for word in KEYWORDS))
    stated = [commit for commit, message in matching.items() if mentions_typos(message) or reverted_commits(message)]
    if not silent:
        return stated
    subjects = _log(git_dir, head, "%s")
    for commit in stated:
        del subjects[commit]
    chosen = set(sorted(subjects, key=lambda commit: -promise(subjects[commit]))[:silent])
    return stated + [commit for commit in subjects if commit in chosen]


def _log(git_dir: Path, head: str, field: str, *filters: str) -> dict[str, str]:
    output = run_git(git_dir, "rev-list", "--no-merges", f"--format=%x00{field}%x00", *filters, head, "--")
    parts = output.decode(errors="replace").split("\0")
    return {header.split()[-1]: text for header, text in zip(parts[::2], parts[1::2], strict=False)}


def is_shallow(git_dir: Path) -> bool:
    return run_git(git_dir, "rev-parse", "--is-shallow-repository").strip() == b"true"


def read_changes(git_dir: Path, commits: list[str], dropped: Counter[str]) -> Iterator[Change]:
    with closing(open_objects(git_dir)) as objects:
        for commit, diff in _diffs(git_dir, commits, dropped):
            message, files = objects.message(commit), []
            if len(diff) > _LARGEST_SILENT_DIFF and not mentions_typos(message):
                dropped["silent commit too large"] += 1
                yield Change(commit, message, [])
                continue
            for file in parse_diff(tidy(diff.decode(errors="replace")) + "\n"):
                if blob := _OLD_BLOB.search(file.header.rpartition("diff --git ")[2]):
                    files.append(FileChange.of(file, partial(_read, objects, blob[1])))
            yield Change(commit, message, files)


def _read(objects: Objects, blob: str) -> str:
    return tidy(objects.content(blob).decode(errors="replace"))


def _diffs(git_dir: Path, commits: list[str], dropped: Counter[str]) -> Iterator[tuple[str, bytes]]:
    """Each commit's diff. Git writes the next ones while the caller reads this one."""
    done = 0
    while done < len(commits):
        try:
            for commit, diff in _split(stream_git(git_dir, *_DIFF, *_PATCH, stdin="\n".join(commits[done:]) + "\n")):
                done = commits.index(commit, done) + 1
                yield commit, diff
            return
        except GitError:
            # Git stopped in the commit that it was writing, or in the next, which then leads the next try.
            yield from _readable_part(git_dir, commits[done], dropped)
            done += 1


def _split(output: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    """Each commit that the output names with its diff, as soon as that is known to be whole."""
    commit, unread = "", bytearray(b"\n")
    for chunk in output:
        searched = max(0, len(unread) - _COMMIT_LINE_BYTES)
        unread += chunk
        while named := _COMMIT_LINE.search(unread, searched):
            if commit:
                yield commit, bytes(unread[: named.start()])
            commit, searched = named[1].decode(), 0
            del unread[: named.end()]
    if commit:
        yield commit, bytes(unread)


def _readable_part(git_dir: Path, commit: str, dropped: Counter[str]) -> list[tuple[str, bytes]]:
    """A commit's diff without the files whose content the clone lacks."""
    try:
        fields = run_git(git_dir, *_DIFF, "--raw", "-z", "--no-commit-id", stdin=commit + "\n").split(b"\0")
        blobs = {path: row.decode().split()[2:4] for row, path in zip(fields[::2], fields[1::2], strict=False)}
        held = held_objects(git_dir, (blob for both in blobs.values() for blob in both))
        lacking = [f":(exclude,literal){os.fsdecode(path)}" for path, both in blobs.items() if not held >= set(both)]
        dropped["missing blob"] += len(lacking)
        return list(_split(stream_git(git_dir, *_DIFF, *_PATCH, "--", *lacking, stdin=commit + "\n")))
    except (GitError, OSError):
        dropped["unreadable commit"] += 1
        return []
