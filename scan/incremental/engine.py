"""The model and the workers that check trees. Nothing heavy is imported until there is a file to check."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from typomine.model.findings import Depth, Finding
from typomine.repositories.workers import cores, in_parallel, keep_freed_memory
from typomine.scan.results import Skip

if TYPE_CHECKING:
    from concurrent.futures import Future

    from typomine.model.checker import Checker

type Progress = Callable[[float], None]  # is given the share done


def unseen(share: float) -> None:
    """Progress that nobody watches."""


@dataclass(frozen=True)
class EngineOptions:
    model: Path | None = None
    device: str = "cpu"
    quick: bool = False
    min_confidence: float | None = None
    workers: int | None = None  # one for each core
    cache: bool = True
    thorough: bool = False
    tells_prose: bool = True  # off, no finding is `prose` or `fixable`, which spares a quarter of a scan's time

    @property
    def depth(self) -> Depth:
        return Depth.of(self.quick, self.thorough)


class Strictness(NamedTuple):
    min_confidence: float | None
    depth: Depth


class FileResult(NamedTuple):
    path: str
    findings: list[Finding]
    problem: str | None
    skip: Skip | None = None


class Engine:
    def __init__(self, options: EngineOptions) -> None:
        self.options = options
        self.workers = (options.workers or cores()) if options.device == "cpu" else 1
        self._loading: Future[Checker] | None = None

    def __reduce__(self) -> tuple[type["Engine"], tuple[EngineOptions]]:
        """A worker that is not forked loads the model for itself."""
        return Engine, (self.options,)

    def start_loading(self) -> None:
        """Load the model while the caller walks a tree. Most of that needs no interpreter lock, unlike the imports."""
        from concurrent.futures import ThreadPoolExecutor

        from typomine.model.checker import Checker

        if self._loading is None:
            keep_freed_memory()
            self._aside = ThreadPoolExecutor(1)
            self._loading = self._aside.submit(Checker, self.options.model, device=self.options.device)
            self._aside.shutdown(wait=False)

    @cached_property
    def checker(self) -> "Checker":
        self.start_loading()
        assert self._loading is not None
        self._aside.shutdown()  # no worker is forked while its thread lives
        return self._loading.result()

    @cached_property
    def version(self) -> str:
        """What a cache entry must have been written with."""
        from typomine.scan.incremental.cache import version_of

        return version_of(self.options.model)

    @property
    def runtime(self) -> list[object]:
        """What runs the network. Findings depend on it, and counts of words do not."""
        _ = self.checker
        library = sys.modules.get("onnxruntime" if self.options.device == "cpu" else "torch")
        return [self.options.device, getattr(library, "__version__", None)]

    def check_prose(self, text: str, strictness: Strictness) -> list[Finding]:
        """A text that is no file, on its own words."""
        quick, thorough = strictness.depth is Depth.QUICK, strictness.depth is Depth.THOROUGH
        return self.checker.check(text, min_confidence=strictness.min_confidence, quick=quick, thorough=thorough)

    def map[Result](self, work: Callable[[int], Result], count: int, seconds: float) -> Iterator[Result]:
        """`work` for each number below `count`. All of it should take about so many `seconds` on one core."""
        _ = self.checker  # so that forked workers inherit it
        return in_parallel(work, range(count), self.workers, seconds)


def check_files(paths: Sequence[str], options: EngineOptions, name: str | None = None) -> list[FileResult]:
    """Check files as a tree of their own, and give those that have findings or could not be read.

    No settings apply. Only a tree with a `name` is cached.
    """
    from typomine.scan.incremental.reader import FileReader
    from typomine.scan.incremental.tree import Tree

    tree = Tree(Engine(options), FileReader(), paths, name)
    results = tree.check(paths, Strictness(options.min_confidence, options.depth), name)
    return [result for result in results if result.findings or result.problem]
