"""Commits and patches as one record, and the unified diffs that fill it."""

import codecs
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

# These start with a literal, to which `re` skips quickly; it would try `^` at every character.
HUNK_HEADER = re.compile(r"@@(?<![^\n]@@) -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@.*\n")
_OLD_LINE = re.compile(r"\n[ -](.*)")
_NEW_LINE = re.compile(r"\n[ +](.*)")
_OLD_PATH = re.compile(r'^--- (?:"(.+)"|([^\t\n]+)).*\n\+\+\+ ', re.MULTILINE)


class Hunk(NamedTuple):
    line: int  # where `old` starts in its file, from 1
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    hunks: list[Hunk]
    read_before: Callable[[], str] | None = None  # the whole file as it was; a patch does not have it


@dataclass(frozen=True, slots=True)
class Change:
    commit: str
    message: str
    files: list[FileChange]


def tidy(text: str) -> str:
    """Text with LF line ends and no byte-order mark, and as many lines as git counts."""
    return (text.replace("\r\n", "\n") if "\r" in text else text).replace("\ufeff", "")


def hunks_of(diff: str) -> Iterator[Hunk]:
    """The hunks of one file's diff, whose lines all keep their first column."""
    parts = HUNK_HEADER.split(diff)
    for line, body in zip(parts[1::4], parts[4::4], strict=True):
        lines = "\n" + body
        yield Hunk(int(line), "\n".join([*_OLD_LINE.findall(lines), ""]), "\n".join([*_NEW_LINE.findall(lines), ""]))


def old_path(header: str) -> str | None:
    """The path in the last `---` line of a header, without git's quoting and prefix."""
    found = _OLD_PATH.findall(header)
    if not found:
        return None
    quoted, plain = found[-1]
    path: str = codecs.escape_decode(quoted.encode())[0].decode(errors="replace") if quoted else plain.strip()
    return path.removeprefix("a/")
