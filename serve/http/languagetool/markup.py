"""LanguageTool's annotated text: prose to check with markup in between, and positions in UTF-16 code units."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, Self

from pydantic import BaseModel, Field, model_validator

from typomine.model.findings import Finding


class Part(BaseModel):
    text: str | None = None
    markup: str | None = None
    interpret_as: str = Field(default="", alias="interpretAs")  # what the markup stands for, such as a paragraph break

    @model_validator(mode="after")
    def _is_text_or_markup(self) -> Self:
        if (self.text is None) == (self.markup is None):
            raise ValueError("a part needs either 'text' or 'markup'")
        return self


class Data(BaseModel):
    """The JSON in the `data` parameter."""

    text: str | None = None
    annotation: list[Part] | None = Field(default=None, fail_fast=True)

    @model_validator(mode="after")
    def _is_text_or_annotation(self) -> Self:
        if (self.text is None) == (self.annotation is None):
            raise ValueError("'data' needs either 'text' or 'annotation'")
        return self

    @property
    def parts(self) -> list[Part]:
        return [Part(text=self.text)] if self.annotation is None else self.annotation


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


class TextRun(NamedTuple):
    """Text with no markup in it."""

    start: int  # in the prose, in characters
    end: int
    source_start: int  # in what the client sent, in UTF-16 code units


class AnnotatedText:
    def __init__(self, parts: Sequence[Part]) -> None:
        pieces = []
        self._runs: list[TextRun] = []
        start = source_start = 0
        for is_text, group in groupby(parts, lambda part: part.markup is None):
            neighbours = list(group)
            source = "".join(part.text or part.markup or "" for part in neighbours)
            piece = source if is_text else "".join(part.interpret_as for part in neighbours)
            if is_text:
                self._runs.append(TextRun(start, start + len(piece), source_start))
            pieces.append(piece)
            start += len(piece)
            source_start += utf16_length(source)
        self.prose = "".join(pieces)

    def locate(self, findings: Iterable[Finding]) -> Iterator[tuple[Finding, int]]:
        """Each finding with its offset in the source, except those whose replacement would destroy markup."""
        remaining = sorted(findings, key=lambda finding: finding.offset, reverse=True)
        for position, end, source_position in self._runs:
            while remaining and remaining[-1].offset < end:
                finding = remaining.pop()
                if position <= finding.offset <= end - len(finding.word):
                    source_position += utf16_length(self.prose[position : finding.offset])
                    position = finding.offset
                    yield finding, source_position
