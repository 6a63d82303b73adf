"""Checking an editor's buffers as files of their projects, and noticing when a project has changed on disk."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.repositories.files import Stamp, stamp
from typomine.scan.incremental.engine import Engine, EngineOptions
from typomine.scan.options import ScanOptions
from typomine.scan.scanner import STDIN, Scanner
from typomine.scan.settings import loading
from typomine.scan.walk import absolute
from typomine.spans.prose.edits import nothing_harmless
from typomine.spans.syntax import commit_messages

# Git writes its index whenever it changes the work tree, and so the project's words.
_WATCHED_NAMES = (*loading.FILES, ".gitignore", ".ignore", ".gitattributes", ".git/index", ".git/info/exclude")


@dataclass(frozen=True)
class Buffer:
    path: Path | None  # None if it has never been saved
    folder: Path  # the editor's workspace that holds it, or else its own folder
    text: str
    version: int | None

    @cached_property
    def body(self) -> str:
        """What the offsets of findings are into: a scan never shows the checker a byte-order mark."""
        return self.text.removeprefix("\ufeff")


class CheckedBuffer(NamedTuple):
    buffer: Buffer
    findings: list[Finding]
    notices: list[str]
    project: Path  # the root of the file's repository, or else the buffer's `folder`


class BufferChecker:
    """Only one thread may use it at a time."""

    def __init__(self, engine: EngineOptions) -> None:
        # A process with threads must not fork. What a scan of the tree passes over is not underlined either.
        self._options = ScanOptions(replace(engine, workers=1), force_exclude=True)
        self._engine = Engine(self._options.engine)
        self._scanners: dict[Path, Scanner] = {}
        self._stamps: dict[str, Stamp | None] = {}

    def check(self, buffer: Buffer) -> CheckedBuffer:
        """None of its findings is `fixable`: telling that takes several times as long as finding them."""
        with nothing_harmless():
            return self._checked(buffer)

    def safe_fixes(self, buffer: Buffer) -> list[Finding]:
        return [finding for finding in self._checked(buffer).findings if finding.fixable]

    def _checked(self, buffer: Buffer) -> CheckedBuffer:
        path = _in_work_tree(absolute(str(buffer.path or STDIN)))
        project = next((up for up in path.parents if os.path.lexists(up / ".git")), buffer.folder.resolve())
        self._watch([path, *(folder / name for folder in path.parents for name in _WATCHED_NAMES)])
        if project not in self._scanners:
            self._scanners[project] = Scanner(project, self._options, self._engine)
        scanner = self._scanners[project]
        try:
            self._watch(scanner.walker.folder(path.parent).settings.word_lists)
            report = scanner.check_content(str(path) if buffer.path else STDIN, buffer.text.encode(errors="replace"))
        except (TypomineError, OSError) as error:
            return CheckedBuffer(buffer, [], [str(error)], project)
        notices = [*report.warnings, *(f"{name}: {problem}" for name, problem in report.problems)]
        return CheckedBuffer(buffer, [excerpt.finding for excerpt in report.excerpts], notices, project)

    def refreshed(self) -> bool:
        """Read the settings and the projects' words again, if anything that a checked rested on has changed."""
        if all(stamp(path) == before for path, before in self._stamps.items()):
            return False
        self._stamps.clear()
        self._scanners.clear()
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
