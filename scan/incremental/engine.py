"""Checking many files as one tree: count its words, screen the rare ones, then judge each file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from typomine.model.findings import Depth, Finding
from typomine.repositories.workers import cores, keep_freed_memory


@dataclass(frozen=True)
class EngineOptions:
    model: Path | None = None
    device: str = "cpu"
    quick: bool = False
    min_confidence: float | None = None
    workers: int | None = None  # one for each core
    cache: bool = True
    thorough: bool = False

    @property
    def depth(self) -> Depth:
        return Depth.of(self.quick, self.thorough)


class FileResult(NamedTuple):
    path: str
    findings: list[Finding]
    problem: str | None


def check_files(
    paths: Sequence[str],
    options: EngineOptions,
    progress: Callable[[int, int], None] | None = None,
    name: str | None = None,
) -> list[FileResult]:
    """The files that have findings or could not be read, in the order given. Only a tree with a `name` is cached."""
    from typomine.model.checker import Checker
    from typomine.scan.incremental.tree import Tree, Updater

    def show(share: float) -> None:
        if progress:
            progress(round(share * len(paths)), len(paths))

    keep_freed_memory()
    checker = Checker(options.model, device=options.device)
    workers = (options.workers or cores()) if options.device == "cpu" else 1
    updater = Updater(checker, options.min_confidence, options.depth, workers, show)
    if options.cache and name is not None:
        from typomine.scan.incremental.cache import Entry

        entry = Entry([name, options.device, options.depth, options.min_confidence], options.model)
        old = entry.load()
        tree = updater.updated(old, paths)
        if tree is not old and not updater.disturbed:
            entry.save(tree)
    else:
        tree = updater.updated(Tree(), paths)
    files = tree.files | {file.path: file for file in updater.disturbed}
    return [
        FileResult(path, tree.findings.get(path, []), files[path].problem)
        for path in paths
        if path in tree.findings or files[path].problem
    ]
