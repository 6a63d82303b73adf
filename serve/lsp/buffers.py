"""Checking an editor's buffers as files of their projects, and noticing when a project has changed on disk."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.repositories.files import Stamp, stamp
from typomine.scan.incremental.engine import EngineOptions
from typomine.scan.options import ScanOptions
from typomine.scan.scanner import STDIN, Scanner
from typomine.scan.settings import loading
from typomine.scan.walk import absolute
from typomine.spans.syntax import commit_messages

# Git writes its index whenever it changes the work tree, and so the project's words.
_WATCHED_NAMES = (*loading.FILES, ".gitignore", ".ignore", ".gitattributes", ".git/index", ".git/info/exclude")


@dataclass(frozen=True)
class Buffer:
    path: Path | None  # None if it has never been saved
    text: str
    version: int | None


@dataclass(frozen=True)
class Verdict:
    """The offsets of its findings are into `body`."""

    buffer: Buffer
    findings: list[Finding]
    notices: list[str]
    project: Path | None = None  # the root of the file's repository

    @cached_property
    def body(self) -> str:
        """A scan never shows the checker a byte-order mark."""
        return self.buffer.text.removeprefix("\ufeff")

    @cached_property
    def safe_fixes(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.fixable]


class BufferChecker:
    """Only one thread may use it at a time."""

    def __init__(self, engine: EngineOptions) -> None:
        # A process with threads must not fork. What a scan of the tree passes over is not underlined either.
        options = ScanOptions(replace(engine, workers=1), force_exclude=True)
        self._scanner = Scanner(Path(Path.cwd().anchor), options)
        self._stamps: dict[str, Stamp | None] = {}

    def check(self, buffer: Buffer) -> Verdict:
        content = buffer.text.encode(errors="replace")
        try:
            if buffer.path is None:
                return Verdict(buffer, self._scanner.check_text(STDIN, buffer.text), [])
            path = _in_work_tree(absolute(str(buffer.path)))
            self._watch([path, *(folder / name for folder in path.parents for name in _WATCHED_NAMES)])
            folder = self._scanner.walker.folder(path.parent)
            self._watch(folder.settings.word_lists)
            report = self._scanner.check_content(str(path), content)
        except (TypomineError, OSError) as error:
            return Verdict(buffer, [], [str(error)])
        notices = [*report.warnings, *(f"{name}: {problem}" for name, problem in report.problems)]
        findings = [excerpt.finding for excerpt in report.excerpts]
        return Verdict(buffer, findings, notices, Path(folder.project) if folder.project else None)

    def refreshed(self) -> bool:
        """Read the settings and the projects' words again, if anything that a verdict rested on has changed."""
        if all(stamp(path) == before for path, before in self._stamps.items()):
            return False
        self._stamps.clear()
        self._scanner.refresh()
        return True

    def _watch(self, paths: Iterable[Path | str]) -> None:
        for path in map(str, paths):
            if path not in self._stamps:
                self._stamps[path] = stamp(path)


def _in_work_tree(path: Path) -> Path:
    """Git keeps the message that is being written in `.git`, which no scan enters."""
    if path.name in commit_messages.NAMES and ".git" in path.parts:
        return Path(*path.parts[: path.parts.index(".git")], path.name)
    return path
