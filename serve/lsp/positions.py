"""Offsets as the protocol's positions. pygls's own also end a line at a form feed or U+2028, which no client does."""

import re
from bisect import bisect_right

from lsprotocol import types
from pygls.workspace import PositionCodec

_LINE_END = re.compile(r"\r\n?|\n")


class Ranges:
    """Asked in rising order, it reads a long line only once."""

    def __init__(self, text: str, codec: PositionCodec) -> None:
        self._text = text
        self._codec = codec
        self._starts = [0, *(match.end() for match in _LINE_END.finditer(text))]
        self._offset = self._units = 0  # the last place asked for, and its column

    def of(self, start: int, end: int) -> types.Range:
        return types.Range(self._position(start), self._position(end))

    def _position(self, offset: int) -> types.Position:
        line = bisect_right(self._starts, offset) - 1
        if not self._starts[line] <= self._offset <= offset:
            self._offset, self._units = self._starts[line], 0
        self._units += self._codec.client_num_units(self._text[self._offset : offset])
        self._offset = offset
        return types.Position(line, self._units)
