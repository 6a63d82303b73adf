"""The cells of a Jupyter notebook, located in its raw JSON so that findings point into the file."""

import re

from typomine.spans.kinds import Span

STRING = r'"(?:[^"\\]++|\\.)*+"?'
FIELD = re.compile(rf'"cell_type"\s*+:\s*+"(\w++)"|"source"\s*+:\s*+(\[(?:[\s,]++|{STRING})*+|{STRING})|{STRING}')


def notebook_regions(text: str) -> list[tuple[int, int, Span]]:
    """Each cell's source. Outputs and metadata are left out."""
    kinds: list[str] = []
    sources: list[tuple[int, int]] = []
    for field in FIELD.finditer(text):
        if field[1]:
            kinds.append(field[1])
        elif field[2]:
            sources.append(field.span(2))
    return [
        (start, end, Span.CODE if kind == "code" else Span.DOC)
        for kind, (start, end) in zip(kinds, sources, strict=False)
    ]
