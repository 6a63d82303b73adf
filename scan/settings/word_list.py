"""`typomine-words.txt`: one allowed word or phrase a line, which reviews and editors add to."""

import os
from collections.abc import Callable
from pathlib import Path

from typomine.errors import TypomineError
from typomine.repositories.files import read_text
from typomine.repositories.writing import write_atomically

WORDS_FILE = "typomine-words.txt"


def entries_of(text: str) -> list[str]:
    return [entry for line in text.splitlines() if (entry := line.partition("#")[0].strip())]


def add_entry(folder: Path, entry: str) -> None:
    if entries_of(entry) != [entry]:
        raise TypomineError(f"'{entry}' cannot be a line of {WORDS_FILE}")
    _rewrite(folder / WORDS_FILE, lambda lines: [*lines, entry])


def remove_entry(folder: Path, entry: str) -> None:
    """Take back `add_entry`."""
    _rewrite(
        folder / WORDS_FILE, lambda lines: lines[:-1] if lines[-1:] == [entry] else [x for x in lines if x != entry]
    )


def _rewrite(path: Path, change: Callable[[list[str]], list[str]]) -> None:
    try:
        listed = read_text(str(path)) if os.path.lexists(path) else ""
        if lines := change(listed.splitlines()):
            newline = "\r\n" if "\r\n" in listed else "\n"
            write_atomically(path, newline.join([*lines, ""]).encode(errors="surrogateescape"))
        else:
            path.unlink(missing_ok=True)
    except (TypomineError, OSError) as error:
        raise TypomineError(f"cannot change {path}: {error}") from error
