"""What the checker takes and gives."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from typomine.errors import TypomineError


class Depth(StrEnum):
    """How much of a text the transformer reads."""

    QUICK = "quick"  # only around misspellings
    DEFAULT = "default"  # also where the screen suspects a mistake of context
    THOROUGH = "thorough"  # every sentence

    @classmethod
    def of(cls, quick: bool, thorough: bool) -> "Depth":
        if quick and thorough:
            raise TypomineError("a check cannot be both quick and thorough")
        return cls.QUICK if quick else cls.THOROUGH if thorough else cls.DEFAULT


class Document(NamedTuple):
    """A text, read as the type of file that `filename` names, or as prose without one."""

    text: str
    filename: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    """One mistake. Lines and columns count from 1, `offset` from 0, all in Unicode characters."""

    path: str
    line: int
    column: int
    offset: int
    word: str  # exactly the text to replace
    suggestions: tuple[str, ...]  # best first
    confidence: float
    kind: str  # nonword, realword, missing, extra, spacing or repeat
    span: str  # comment, doc, string or code
    sure: bool  # the first suggestion is certain enough to apply unread
    prose: bool  # a plain word of a comment or doc, on which no program, link or table depends

    @property
    def end(self) -> int:
        return self.offset + len(self.word)

    @property
    def fixable(self) -> bool:
        return self.sure and self.prose


class WordScore(NamedTuple):
    """The chance that one word of a text is a mistake."""

    word: str
    line: int
    column: int
    offset: int
    score: float


def apply(text: str, findings: Iterable[Finding]) -> str:
    """The text with each finding's first suggestion in place. Of two that overlap, the earlier wins."""
    pieces: list[str] = []
    done = 0
    for finding in sorted(findings, key=lambda finding: finding.offset):
        if finding.offset >= done:
            pieces += text[done : finding.offset], finding.suggestions[0]
            done = finding.offset + len(finding.word)
    return "".join(pieces) + text[done:]
