"""The kinds of text that a file is made of."""

from enum import IntEnum


class Span(IntEnum):
    CODE = 0
    STRING = 1
    COMMENT = 2
    DOC = 3  # docstrings and the prose of documents
    DATA = 4  # never checked

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def is_prose(self) -> bool:
        return self in (Span.COMMENT, Span.DOC)
