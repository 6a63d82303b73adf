"""Reading the files of settings in one folder, without ever leaving the project."""

import os
import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from typomine.errors import TypomineError
from typomine.repositories.files import read_text
from typomine.scan.allowances import AllowedWords
from typomine.scan.settings.globs import GitignoreGlobs, without_braces
from typomine.scan.settings.patterns import Pattern, RegexQuota
from typomine.spans.positions import with_plain_line_ends


@dataclass
class SettingsFolder:
    base: str  # absolute, ending with a slash
    names: Container[str]  # the files in it
    project: str
    quota: RegexQuota
    warn: Callable[[str], None]
    _texts: dict[str, str] = field(default_factory=dict)

    def path(self, name: str) -> str:
        return Path(os.path.normpath(Path(self.base, name))).as_posix()

    def label(self, name: str) -> str:
        path = Path(self.path(name))
        return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)

    def confined(self, name: str) -> Path | None:
        """The file that a setting names, unless it lies outside the project."""
        if "\0" not in name and Path(os.path.realpath(self.path(name))).is_relative_to(os.path.realpath(self.project)):
            return Path(self.path(name))
        self.warn(f"{self.label(name)} is not read, because it leads outside the project")
        return None

    def text(self, name: str) -> str:
        """The file of that name, or nothing if there is none."""
        if name in self.names and name not in self._texts:
            try:
                self._texts[name] = _read(path) if (path := self.confined(name)) else ""
            except TypomineError as error:
                raise TypomineError(f"{self.label(name)}: {error}") from error
        return self._texts.get(name, "")

    def lines(self, name: str) -> list[str]:
        """The lines of a list that a setting names. Without it there are only more findings, so the scan goes on."""
        try:
            return _read(path).split("\n") if (path := self.confined(name)) else []
        except TypomineError as error:
            self.warn(f"{self.label(name)}, named in the settings, is not read: {error}")
            return []

    def table(self, name: str, *keys: str) -> "Table | None":
        """A TOML file, or the table at `keys` in it. Other tools' files are not parsed, and so may be broken."""
        text = self.text(name)
        if not text or (keys and not _may_hold(text, *keys[-2:])):
            return None
        import tomllib

        try:
            table = Table(tomllib.loads(text), self.label(name), self)
        except (ValueError, RecursionError) as error:
            raise TypomineError(f"{self.label(name)} is not valid TOML: {error}") from error
        for key in keys:
            if key not in table.values:
                return None
            table = table.child(key)
        return table


def _read(path: Path) -> str:
    return with_plain_line_ends(read_text(str(path)))


def _may_hold(text: str, parent: str, key: str) -> bool:
    """Whether the table is written there, as `[parent.key]` or as a key under its parent."""
    return key in text and re.search(rf"""{parent}["' ]*(?:\.["' ]*{key}|\]\s*$|=\s*\{{)""", text, re.M) is not None


@dataclass(frozen=True)
class Table:
    """Settings whose values are checked as they are taken, with errors that name the file and the key."""

    values: dict[str, Any]
    origin: str
    folder: SettingsFolder

    def refuse(self, key: str, wanted: str) -> TypomineError:
        return TypomineError(f"{self.origin}: '{key}' must be {wanted}")

    def child(self, key: str) -> "Table":
        if not isinstance(values := self.values.get(key, {}), dict):
            raise self.refuse(key, "a table")
        return Table(values, self.origin, self.folder)

    def flag(self, key: str) -> bool | None:
        if not isinstance(value := self.values.get(key), bool | None):
            raise self.refuse(key, "true or false")
        return value

    def string(self, key: str) -> str:
        if not isinstance(value := self.values.get(key, ""), str):
            raise self.refuse(key, "a string")
        return value

    def strings(self, key: str) -> list[str]:
        value = self.values.get(key, [])
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise self.refuse(key, 'a list of strings, such as ["one", "two"]')
        return value

    def words(self, entries: Iterable[str]) -> AllowedWords:
        try:
            return AllowedWords(entries)
        except TypomineError as error:
            raise TypomineError(f"{self.origin}: {error}") from error

    def pattern_origin(self, key: str, written: str) -> str:
        return f"{self.origin}: the {key} pattern '{written[:80]}'"

    def pattern(self, key: str, written: str, flags: str = "") -> Pattern:
        return Pattern(flags + written, self.pattern_origin(key, written), self.folder.quota)

    def globs(self, key: str, *, braces: bool = False) -> tuple[GitignoreGlobs, ...]:
        lines = self.strings(key)
        lines = [line for each in without_braces(lines) for line in each] if braces else lines
        return (GitignoreGlobs(lines, self.folder.base, self.origin, self.folder.quota),) if lines else ()
