"""What a model may learn from: the benchmark's split of repositories, and the cut of one history by time."""

import hashlib
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from typomine.errors import TypomineError

NEWEST_HELD_OUT = "newest_held_out"  # the key under which a model's record gives its share for `newest_commits`


class Split(StrEnum):
    RESERVED = "reserved"  # never used in development, so that a release can be checked on it
    TEST = "test"
    VALIDATION = "validation"
    TRAIN = "train"


def split_of(repository: str) -> Split:
    """For a URL, `owner/name`, a harvest's `owner+name` or a bare name. A fork shares its origin's split."""
    name = repository.lower().rstrip("/").removesuffix(".git").rpartition("/")[2].split("+", 1)[-1]
    if name == "tensorflow":  # the project's first examples came from there
        return Split.RESERVED
    return list(Split)[min(hashlib.sha256(name.encode()).digest()[0] % 8, 3)]


def require_train(repositories: Iterable[str]) -> None:
    """Refuse what would spoil the benchmark for a model that learned from it."""
    if others := [f"{name} ({split})" for name in repositories if (split := split_of(name)) is not Split.TRAIN]:
        raise TypomineError(f"only repositories of the train split may be learned from, not {', '.join(others)}")


def newest_commits(pairs: Iterable[Mapping[str, Any]], share: float) -> set[str]:
    """The newest commits of one repository that together hold at least `share` of its pairs.

    `pairs` must be in the harvest's order: the commits that mention typos, newest first, then the silent ones likewise.
    The share is taken from each group, and no commit is divided.
    """
    groups: dict[bool, list[str]] = {False: [], True: []}
    for pair in pairs:
        groups[pair["silent"]].append(pair["commit"])
    return {commit for group in groups.values() for rank, commit in enumerate(group) if rank < share * len(group)}
