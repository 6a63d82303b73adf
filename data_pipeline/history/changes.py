"""A commit or a patch, as the record that the miner reads."""

from collections.abc import Callable
from dataclasses import dataclass

from typomine.repositories.diffs import FileDiff, Hunk
from typomine.spans.positions import with_plain_line_ends


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    hunks: list[Hunk]
    read_before: Callable[[], str] | None = None  # the whole file as it was; a patch does not have it

    @classmethod
    def of(cls, diff: FileDiff, read_before: Callable[[], str] | None = None) -> "FileChange":
        storable = diff.old_path.encode(errors="surrogateescape").decode(errors="replace")  # Parquet needs UTF-8
        return cls(storable, diff.hunks, read_before)


@dataclass(frozen=True, slots=True)
class Change:
    commit: str
    message: str
    files: list[FileChange]


def tidy(text: str) -> str:
    """Text with LF line ends and no byte-order mark, and as many lines as git counts."""
    return with_plain_line_ends(text).replace("\ufeff", "")
