"""Unified diffs, from git or from a patch file, as each file's hunks."""

import codecs
import re
from collections.abc import Iterator
from typing import NamedTuple

# It starts with a literal, to which `re` skips quickly; it would try `^` at every character.
HUNK_HEADER = re.compile(r"@@(?<![^\n]@@) -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@.*\n")
_NAME = r'(?:"(.+)"|([^\t\n]+)).*'
_PATHS = re.compile(rf"^--- {_NAME}\n\+\+\+ {_NAME}", re.MULTILINE)


class Hunk(NamedTuple):
    line: int  # where `old` starts in its file, from 1
    old: str
    new: str
    new_line: int = 0


class FileDiff(NamedTuple):
    """The paths are without git's quoting and prefixes, and empty where the diff names none."""

    header: str
    old_path: str
    new_path: str
    hunks: list[Hunk]


def parse_diff(text: str) -> Iterator[FileDiff]:
    """The files that have hunks, in a text with LF line ends."""
    parts = HUNK_HEADER.split(text)
    header, file = parts[0], None
    for at in range(1, len(parts), 5):
        if (paths := _PATHS.findall(header)) or file is None:
            if file:
                yield file
            names = paths[-1] if paths else [""] * 4
            file = FileDiff(header, _path(*names[:2]).removeprefix("a/"), _path(*names[2:]).removeprefix("b/"), [])
        line, old_count, new_line, new_count, body = parts[at : at + 5]
        old, new, header = _sides(int(old_count or 1), int(new_count or 1), body)
        file.hunks.append(Hunk(int(line), old, new, int(new_line)))
    if file:
        yield file


def _path(quoted: str, plain: str) -> str:
    if not quoted:
        return plain.strip()
    name: bytes = codecs.escape_decode(quoted.encode(errors="surrogateescape"))[0]
    return name.decode(errors="surrogateescape")


def _sides(old_count: int, new_count: int, body: str) -> tuple[str, str, str]:
    """A hunk's old and new text, and what follows it. Only its counts tell a removed line from the next header."""
    old: list[str] = []
    new: list[str] = []
    lines = body.split("\n")
    used = 0
    for line in lines:
        mark = line[:1] or " "  # editors and mailers strip the space from an empty line
        if (len(old) >= old_count and len(new) >= new_count) or mark not in " -+\\":
            break
        if mark in " -":
            old.append(line[1:])
        if mark in " +":
            new.append(line[1:])
        used += 1
    return "\n".join([*old, ""]), "\n".join([*new, ""]), "\n".join(lines[used:])
