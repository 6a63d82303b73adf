"""The allowances in codespell's settings. Its other keys say how codespell itself runs, and are passed over."""

import re
from collections.abc import Iterator
from typing import Any

from typomine.errors import TypomineError
from typomine.scan.settings.folder import SettingsFolder, Table
from typomine.scan.settings.globs import CodespellGlobs
from typomine.scan.settings.rules import Allowance, Settings

FILES = ("pyproject.toml", "setup.cfg", ".codespellrc")  # a key in a later file replaces the same key in an earlier


def read(folder: SettingsFolder) -> Iterator[Settings]:
    found = [folder.table(FILES[0], "tool", "codespell"), *(_section(folder, name) for name in FILES[1:])]
    if not (tables := [table for table in found if table is not None]):
        return
    values = {key.lower(): _as_text(value) for table in tables for key, value in table.values.items()}
    table = Table(values, ", ".join(table.origin for table in tables), folder)
    word_files, line_files = _items(table, "ignore-words"), _items(table, "exclude-file")
    words = _items(table, "ignore-words-list") + [line.strip() for name in word_files for line in folder.lines(name)]
    by_line, by_text = table.string("ignore-regex"), table.string("ignore-multiline-regex")
    allowance = Allowance(
        words=table.words(word for word in words if len(word.split()) == 1),
        lines=frozenset(line.rstrip() for name in line_files for line in folder.lines(name)),
        line_patterns=(table.pattern("ignore-regex", by_line),) if by_line else (),
        text_patterns=(table.pattern("ignore-multiline-regex", "(?s)" + by_text),) if by_text else (),
    )
    skipped = _items(table, "skip")
    yield Settings(
        excludes=(CodespellGlobs(skipped, folder.base),) if skipped else (),
        allowances=(allowance,),
        word_lists=frozenset(folder.path(name) for name in [".codespellrc", *word_files, *line_files]),
        hidden=values.get("check-hidden") is not None,
    )


def _section(folder: SettingsFolder, name: str) -> Table | None:
    if "[codespell]" not in (text := folder.text(name)):
        return None
    import configparser

    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(text, name)
    except configparser.Error as error:
        raise TypomineError(f"{folder.label(name)} is not valid: {' '.join(error.message.split())}") from error
    return Table(dict(parser["codespell"]), folder.label(name), folder) if parser.has_section("codespell") else None


def _as_text(value: Any) -> Any:
    """TOML values as codespell takes them: a list is its items with commas between, and false is not set."""
    if isinstance(value, list):
        return ",".join(map(str, value))
    return None if value is False else value


def _items(table: Table, key: str) -> list[str]:
    listed = re.sub(r"""\A(["'])(.*)\1\Z""", r"\2", table.string(key), flags=re.DOTALL)  # quoted, as in a shell
    return [item for written in listed.replace("\n", ",").split(",") if (item := written.strip())]
