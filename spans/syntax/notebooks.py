"""The cells of a Jupyter notebook, located in its raw JSON so that findings point into the file."""

import json
import re
from bisect import bisect_right

from typomine.spans.kinds import Span

STRING = r'"(?:[^"\\]++|\\.)*+"?'
FIELD = re.compile(rf'"cell_type"\s*+:\s*+"(\w++)"|"source"\s*+:\s*+(\[(?:[\s,]++|{STRING})*+\]?|{STRING})|{STRING}')
SPANS = {"code": Span.CODE, "raw": Span.STRING}
PIECE = re.compile(r'(?P<plain>[^"\\]++)|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]')


def notebook_regions(text: str) -> list[tuple[int, int, Span]]:
    """Each cell's source. Outputs and metadata are left out."""
    kinds: list[str] = []
    sources: list[tuple[int, int]] = []
    for field in FIELD.finditer(text):
        if field[1]:
            kinds.append(field[1])
        elif field[2]:
            sources.append(field.span(2))
    return [(start, end, SPANS.get(kind, Span.DOC)) for kind, (start, end) in zip(kinds, sources, strict=False)]


class Cell:
    """A cell's own text, from the JSON between `start` and `end`."""

    def __init__(self, notebook: str, start: int, end: int) -> None:
        pieces, size = [], 0
        self._runs = [(-1, -1, 0)]  # the start and end of each stretch without escapes, and its shift in `text`
        for string in re.compile(STRING).finditer(notebook, start, end):
            for piece in PIECE.finditer(notebook, string.start() + 1, string.end()):
                if piece["plain"]:
                    self._runs.append((*piece.span(), size - piece.start()))
                pieces.append(piece["plain"] or json.loads(f'"{piece[0]}"'))
                size += len(pieces[-1])
        self.text = "".join(pieces)

    def place(self, start: int, end: int) -> tuple[int, int] | None:
        """Where a stretch of the JSON is in `text`. None if it holds or cuts an escape."""
        _, run_end, shift = self._runs[bisect_right(self._runs, start, key=lambda run: run[0]) - 1]
        return (start + shift, end + shift) if end <= run_end else None
