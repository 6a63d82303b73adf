"""Which repositories of a harvest a run learns from."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from typomine.data_pipeline.dataset import SPAN_BY_LABEL, Harvested, repositories_in
from typomine.model.evaluation.splits import newest_commits
from typomine.spans.kinds import Span
from typomine.spans.usage import Usage, merge, usage_by_text
from typomine.spans.words import split_words


class _Patch(Harvested):
    """A source that has no text of its own. Its fixed paragraphs stand in."""

    @cached_property
    def _fixed(self) -> dict[str, Span]:
        pairs = self.pairs()
        # `after` has one fix alone, so a paragraph that was fixed twice is still wrong in it.
        fixes = Counter(pair["before"] for pair in pairs)
        return {pair["after"]: SPAN_BY_LABEL[pair["span"]] for pair in pairs if fixes[pair["before"]] == 1}

    def paragraphs(self) -> tuple[list[str], list[Span]]:
        return list(self._fixed), list(self._fixed.values())

    def usage(self) -> Usage:
        return merge([usage_by_text(split_words(list(self._fixed)))] if self._fixed else [])


@dataclass(frozen=True)
class _Older(Harvested):
    """A repository without its newest fixes."""

    newest: float

    def pairs(self) -> list[dict[str, Any]]:
        pairs = super().pairs()
        held_out = newest_commits(pairs, self.newest)
        return [pair for pair in pairs if pair["commit"] not in held_out]


def without_newest(repository: Harvested, share: float) -> Harvested:
    return _Older(repository.folder, repository.name, share) if share else repository


class Selection(NamedTuple):
    learned: list[Harvested]
    held_out: list[Harvested]
    for_lack_of_time: list[Harvested]


def files_of(repository: Harvested) -> list[Path]:
    files = map(repository.file, ("pairs", "text", "words", "verdicts"))
    return [file for file in files if file.exists()]


def readable_repositories(harvest: Path) -> list[Harvested]:
    return [each if each.file("text").exists() else _Patch(harvest, each.name) for each in repositories_in(harvest)]


def select(repositories: Sequence[Harvested], held_out_share: float, most_bytes: float) -> Selection:
    """Choose by a hash of the name, so that a harvest that grows holds out mostly the same ones."""
    shuffled = sorted(repositories, key=lambda each: hashlib.sha256(each.name.encode()).digest())
    kept_back = int(len(shuffled) * held_out_share)
    sizes = {each: sum(file.stat().st_size for file in files_of(each)) for each in shuffled[kept_back:]}
    chosen = set()
    for each, size in sizes.items():
        if size <= most_bytes:
            chosen.add(each)
            most_bytes -= size
    if not any(sizes[each] for each in chosen):
        chosen.add(min(sizes, key=lambda each: sizes[each] or float("inf")))
    learned = [each for each in repositories if each in chosen]
    return Selection(learned, shuffled[:kept_back], [each for each in sizes if each not in chosen])
