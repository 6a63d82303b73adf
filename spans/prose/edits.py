"""Which corrections nothing else in their file depends on."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import accumulate, groupby
from typing import NamedTuple

from typomine.spans.prose.alignment import WIDEST, moves_a_column, outgrows_underline
from typomine.spans.prose.headings import anchors_linked, heading_at
from typomine.spans.prose.plain_prose import plain_prose
from typomine.spans.syntax.languages import MARKDOWN
from typomine.spans.syntax.layout import Layout

_SIGNED_STARTS = "-----BEGIN PGP SIGNED MESSAGE-----"
_SIGNED_ENDS = ("-----END PGP SIGNATURE-----", "SIG # End signature block")  # the second is PowerShell's


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


_judging = ContextVar("judging", default=True)


@contextmanager
def nothing_harmless() -> Iterator[None]:
    """Spares the parsers' time where no finding will be applied. Such findings must be cached apart."""
    token = _judging.set(False)
    try:
        yield
    finally:
        _judging.reset(token)


def harmless(layout: Layout, edits: Sequence[Replacement]) -> list[bool]:
    """Whether each edit, alone or with any of the others, changes only prose. They come in order, each in one line."""
    text = layout.text
    if not _judging.get() or text.lstrip().startswith(_SIGNED_STARTS) or text.rstrip().endswith(_SIGNED_ENDS):
        return [False] * len(edits)
    verdicts = dict(zip(edits, plain_prose(layout, [edit[:2] for edit in edits]), strict=True))
    if not any(verdicts.values()):
        return [False] * len(edits)
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    linked = None
    for number, group in groupby(filter(verdicts.get, edits), lambda edit: bisect_right(starts, edit.start) - 1):
        in_line = list(group)
        if heading := heading_at(text, in_line[0].start, layout.language):
            linked = anchors_linked(text) if linked is None else linked
            if heading.anchor in linked:
                verdicts |= dict.fromkeys(in_line, False)
        if len(lines[number]) <= WIDEST:
            verdicts |= dict.fromkeys(_misaligning(layout, lines, number, starts[number], in_line), False)
    return [verdicts[edit] for edit in edits]


def _misaligning(
    layout: Layout, lines: list[str], number: int, line_start: int, edits: list[Replacement]
) -> list[Replacement]:
    line, refused = lines[number], []
    grown = line  # with the edits so far that make it longer
    for edit in edits:
        if growth := len(edit.text) - (edit.end - edit.start):
            fixed = line[: edit.start - line_start] + edit.text + line[edit.end - line_start :]
            longest = grown.rstrip() + "x" * growth
            too_long = layout.language is not MARKDOWN and outgrows_underline(lines, number, longest)
            if too_long or moves_a_column(lines, number, fixed):
                refused.append(edit)
            else:
                grown = longest
    return refused
