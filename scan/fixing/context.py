"""The project around a scan's findings, as far as it bears on fixing them."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.repositories.files import read_text
from typomine.repositories.roles import is_kept_as_written
from typomine.scan.attributes import marks
from typomine.scan.results import FileFindings, Report
from typomine.scan.settings.patterns import RegexQuota
from typomine.scan.settings.rules import Settings
from typomine.scan.walk import Listing, Target, Walker
from typomine.spans.prose.headings import Heading, anchors_linked, heading_at
from typomine.spans.syntax.languages import language_of

_FEW = 100  # searching for each of so many words is quicker than looking at every link


class FixContext:
    """`check` scans some of the listed files again, with other contents, which it gets by their absolute paths."""

    def __init__(
        self,
        listing: Listing,
        walker: Walker,
        project: Path,
        check: Callable[[Mapping[str, bytes]], list[FileFindings]],
    ) -> None:
        self.check = check
        self._listing = listing
        self._walker = walker
        self._project = project

    @cached_property
    def targets(self) -> dict[str, Target]:
        return {target.absolute: target for target in self._listing.targets}

    def paths(self, vendored: bool) -> list[str]:
        """The absolute path of each file that could refer to a scanned one, whether it is scanned or not."""
        paths = set(self.targets)
        for root in {target.repository for target in self._listing.targets if target.repository}:
            walker = Walker(Settings(vendored=vendored), RegexQuota(), isolated=True, top=Path(root))
            paths.update(walker.members(root))
        # Outside a repository, the project may be a whole home folder.
        folders = {Path(target.absolute).parent for target in self._listing.targets if not target.repository}
        for folder in {up for each in folders for up in (each, *each.parents) if up.is_relative_to(self._project)}:
            with suppress(OSError), os.scandir(folder) as entries:
                paths.update(Path(entry).as_posix() for entry in entries if entry.is_file(follow_symlinks=False))
        return sorted(paths)

    def protect(self, report: Report, texts: Mapping[str, str]) -> None:
        """Mark the findings as not prose that the project depends on: by their file's role, or through a link.

        `texts` stand in for some files. The others are read again, since a large tree's would not fit in memory.
        """
        headings: dict[str, dict[int, Heading]] = defaultdict(dict)
        for index, file in enumerate(report.files):
            if not (prose := [finding for finding in file.findings if finding.prose]):
                continue
            text = None
            if not self._is_kept(file.absolute):
                with suppress(TypomineError):
                    text = texts.get(file.absolute) or read_text(file.absolute)
            if text is None:
                report.files[index] = _without_prose(file, {finding.offset for finding in prose})
                continue
            language = language_of(file.absolute, text)
            for finding in prose:
                if heading := heading_at(text, finding.offset, language):
                    headings[file.absolute][finding.offset] = heading
        linked = self._linked({each for found in headings.values() for each in found.values()}) if headings else {}
        for index, file in enumerate(report.files):
            found = headings.get(file.absolute, {}).items()
            # The links in its own text, which may not be saved yet, have been looked at.
            if offsets := {at for at, heading in found if linked.get(heading.anchor, set()) - {file.absolute}}:
                report.files[index] = _without_prose(file, offsets)

    def from_root(self, path: str) -> str:
        root = self.targets[path].repository if path in self.targets else None
        return path.removeprefix(root or self._project.as_posix().rstrip("/") + "/")

    def _is_kept(self, path: str) -> bool:
        if is_kept_as_written(self.from_root(path)):
            return True
        # A walk passes over what `.gitattributes` marks, unless it is asked not to.
        if path not in self._listing.named and not self.targets[path].settings.vendored:
            return False
        with suppress(TypomineError):
            return any(marks(self._walker.folder(Path(path).parent).attributes, path, Path(path).name).values())
        return False

    def _linked(self, headings: set[Heading]) -> dict[str, set[str]]:
        """The files that link to each anchor."""
        anchors, words = {each.anchor for each in headings}, {each.longest_word for each in headings}
        sources = defaultdict(set)
        for path, text in readable(self.paths(vendored=False)):
            lowered = text.lower()
            if len(words) > _FEW or any(word in lowered for word in words):
                for anchor in anchors & anchors_linked(text):
                    sources[anchor].add(path)
        return sources


def readable(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each path that holds text, with that text."""
    for path in paths:
        try:
            text = read_text(path)
        except TypomineError:
            continue
        yield path, text


def _without_prose(file: FileFindings, offsets: set[int]) -> FileFindings:
    def marked(finding: Finding) -> Finding:
        return replace(finding, prose=False) if finding.offset in offsets else finding

    return replace(file, excerpts=[excerpt._replace(finding=marked(excerpt.finding)) for excerpt in file.excerpts])
