"""What a scan gives: findings with their surroundings, and what went wrong."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from typomine.model.findings import Finding
from typomine.repositories.files import Stamp

if TYPE_CHECKING:
    from typomine.scan.fixing.context import FixContext

_CONTEXT = 160  # characters kept on each side of a word
_WORD = re.compile(r"[\w'’]+")
_SENTENCE_END = re.compile(r"\w[.!?](?!\S)")


class Problem(NamedTuple):
    """A file that should have been checked or changed, and was not."""

    path: str
    message: str


class Skip(StrEnum):
    """Why a file, or a folder with all that is in it, is passed over."""

    EXCLUDED = "excluded"
    IGNORED = "ignored"
    HIDDEN = "hidden"
    VENDORED = "vendored"
    LINK = "linked"
    SPECIAL = "special"
    BINARY = "binary"
    DATA = "data"
    GENERATED = "generated"
    MINIFIED = "minified"
    GARBLED = "unreadable"

    @property
    def explanation(self) -> str:
        return _EXPLANATIONS[self]


_EXPLANATIONS = {
    Skip.EXCLUDED: "it is excluded by the settings",
    Skip.IGNORED: "it matches an ignore file",
    Skip.HIDDEN: "it is hidden (--hidden includes it)",
    Skip.VENDORED: "it is other people's code (--vendored includes it)",
    Skip.LINK: "it is a symbolic link",
    Skip.SPECIAL: "it is not a regular file",
    Skip.BINARY: "it is not text",
    Skip.DATA: "files of its type hold only data",
    Skip.GENERATED: "it is marked as generated",
    Skip.MINIFIED: "it is minified (--vendored includes it)",
    Skip.GARBLED: "it holds NUL bytes (is it UTF-16 without a byte-order mark?)",
}


class Skipped(NamedTuple):
    path: str  # a folder's ends with a slash
    reason: Skip

    def __str__(self) -> str:
        return f"{self.path} is not checked, because {self.reason.explanation}"


class Excerpt(NamedTuple):
    """A finding and the rest of its line, so that no report needs the whole file."""

    finding: Finding
    before: str
    after: str
    neighbours: tuple[str, str] = ("", "")  # the lines above and below, where a mistake of context depends on them

    @classmethod
    def of(cls, text: str, finding: Finding) -> "Excerpt":
        start, end = finding.offset, finding.offset + len(finding.word)
        *earlier, before = text[max(0, start - _CONTEXT) : start].split("\n")
        after, *later = text[end : end + _CONTEXT].split("\n")
        above = earlier[-1] if earlier and _needs_next_line(finding, before) else ""
        below = later[0] if later and _needs_next_line(finding, after) else ""
        return cls(finding, before, after.rstrip(), (above.strip(), below.strip()))

    @property
    def fingerprint(self) -> str:
        """The same after the line has moved, been indented or had its line end changed."""
        import hashlib  # slow to import, and most scans need no fingerprint

        before, word, after = ("".join(part.split()) for part in (self.before, self.finding.word, self.after))
        return hashlib.sha256(f"{before[-40:]}\n{word}\n{after[:40]}".encode(errors="surrogatepass")).hexdigest()[:16]


def _needs_next_line(finding: Finding, rest_of_line: str) -> bool:
    """Whether, on one side of the word, the line holds too little of the sentence to judge by."""
    return finding.kind != "nonword" and len(_WORD.findall(rest_of_line)) < 3 and not _SENTENCE_END.search(rest_of_line)


@dataclass(frozen=True)
class FileFindings:
    path: str
    absolute: str
    excerpts: list[Excerpt]
    stamp: Stamp | None = None  # from before it was checked; taken only if it may be changed
    content: bytes | None = None  # what was checked, if that was standard input or git's index and not the file

    @property
    def findings(self) -> list[Finding]:
        return [excerpt.finding for excerpt in self.excerpts]


@dataclass
class Report:
    project: Path = field(default_factory=Path)  # the root of the repository, or else the folder that was scanned
    files: list[FileFindings] = field(default_factory=list)  # only those with findings
    checked: list[str] = field(default_factory=list)  # absolute paths
    skipped: list[Skipped] = field(default_factory=list)
    in_baseline: int = 0
    unused: list[str] = field(default_factory=list)  # allowances and baseline entries, if asked for
    problems: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    context: "FixContext | None" = field(default=None, compare=False, repr=False)  # if there were findings

    @property
    def excerpts(self) -> list[Excerpt]:
        return [excerpt for file in self.files for excerpt in file.excerpts]

    def from_root(self, file: FileFindings) -> str:
        """Where a code host looks for the file, whichever folder the scan ran in. Absolute if outside the project."""
        return file.absolute.removeprefix(self.project.as_posix().rstrip("/") + "/")
