"""Tables, boxes and underlined titles, which a word of another length would put out of line."""

import re
from collections.abc import Sequence

WIDEST = 400  # no title or table is wider
NEIGHBOURS = 2  # lines on each side, as a cell may take two

# Where a column starts: at a border, or after a gap that is more than the two spaces which may end a sentence.
_EDGE = re.compile(r"[|\u2500-\u257f]|(?<=[-=])\+|(?<=  )(?<![.?!:]  )\S|(?<=== )=|(?<=-- )-")
_LAST_MARK = re.compile(r"(?:[*#|+=/\\!%;]|\*/|-->)\Z")  # as the right side of a box
_UNDERLINE = re.compile(r"""\s*+([=\-~^"'#*+`.:_])\1{2,}""")


def moves_a_column(lines: Sequence[str], number: int, fixed: str) -> bool:
    """Whether a part of a line stands right above or below its like, and no longer would once it is `fixed`."""
    if len(lines[number]) > WIDEST:
        return False
    line, fixed = _shown(lines[number]), _shown(fixed)
    if len(line) == len(fixed):
        return False
    changed = next(
        (column for column, (old, new) in enumerate(zip(line, fixed, strict=False)) if old != new), len(line)
    )
    around = range(max(number - NEIGHBOURS, 0), min(number + NEIGHBOURS + 1, len(lines)))
    others = [_shown(lines[other]) for other in around if other != number and len(lines[other]) <= WIDEST]
    if _LAST_MARK.search(line) and any(len(other) == len(line) and _LAST_MARK.search(other) for other in others):
        return True
    own, *theirs = ({edge.start() for edge in _EDGE.finditer(each, changed)} for each in (line, *others))
    # A cell that is full has only one space after it.
    shared = {column for column in set().union(*theirs) if sum(column in edges for edges in theirs) > 1}
    return any(own & edges for edges in theirs) or any(
        re.match(r" \S", line[column - 1 : column + 1]) for column in shared
    )


def outgrows_underline(lines: Sequence[str], number: int, fixed: str) -> bool:
    """reStructuredText fails on a title that is longer than its underline."""
    below = lines[number + 1].rstrip() if number + 1 < len(lines) else ""
    return len(lines[number].rstrip()) <= len(below) < len(fixed.rstrip()) and is_underline(below)


def is_underline(line: str) -> bool:
    return _UNDERLINE.fullmatch(line.rstrip()) is not None


def _shown(line: str) -> str:
    return line.expandtabs().rstrip()
