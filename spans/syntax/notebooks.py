"""The cells of a Jupyter notebook, located in its raw JSON so that findings point into the file."""

import json
import re

from typomine.spans.kinds import Span

STRING = r'"(?:[^"\\]++|\\.)*+"?'
FIELD = re.compile(rf'"cell_type"\s*+:\s*+"(\w++)"|"source"\s*+:\s*+(\[(?:[\s,]++|{STRING})*+\]?|{STRING})|{STRING}')
SPANS = {"code": Span.CODE, "raw": Span.STRING}
LONGEST_CELL = 20_000  # a cell is parsed once for each finding in it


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


def cell_around(text: str, cell_start: int, start: int, end: int, cell_end: int) -> tuple[str, str, str] | None:
    """A cell's own text before, in and after a stretch of its JSON. None if that cuts an escape or is no source."""
    if cell_end - cell_start > LONGEST_CELL:
        return None
    opener, closer = ('["', '"]') if text[cell_start] == "[" else ('"', '"')
    try:
        before, inside, after = (
            "".join(json.loads(piece))
            for piece in (text[cell_start:start] + closer, f'"{text[start:end]}"', opener + text[end:cell_end])
        )
    except ValueError:
        return None
    return before, inside, after
