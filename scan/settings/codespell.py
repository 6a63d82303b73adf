"""What codespell's settings allow, leave out and correct. Its other keys say how it runs, and are passed over."""

import re
from collections.abc import Iterator
from typing import Any

from typomine.errors import TypomineError
from typomine.scan.settings.corrections import Corrections, Wanted, instead
from typomine.scan.settings.folder import SettingsFolder, Table
from typomine.scan.settings.globs import CodespellGlobs
from typomine.scan.settings.rules import Allowance, Settings

FILES = ("pyproject.toml", "setup.cfg", ".codespellrc")  # a key in a later file replaces the same key in an earlier
_KEYS = (
    *("skip", "check-hidden", "dictionary", "exclude-file", "ignore-words", "ignore-words-list"),
    *("ignore-regex", "ignore-multiline-regex", "ignore-sic"),
)
_BEFORE_SIC = r"""(?i)(?<![\w'’-])[\w'’-]++(?=["'’”)\s]{0,40}+\[sic\])"""


def read(folder: SettingsFolder) -> Iterator[Settings]:
    found = [folder.table(FILES[0], "tool", "codespell"), *(_section(folder, name) for name in FILES[1:])]
    if not (tables := [table for table in found if table is not None]):
        return
    values = {_full(key): _as_text(v) for table in tables for key, v in table.values.items() if v is not False}
    table = Table(values, ", ".join(table.origin for table in tables), folder)
    word_files, line_files = _items(table, "ignore-words"), _items(table, "exclude-file")
    words = _items(table, "ignore-words-list") + [line.strip() for name in word_files for line in folder.lines(name)]
    dictionaries = [name for name in _items(table, "dictionary") if name != "-"]  # that one is codespell's own
    by_line, by_text = table.string("ignore-regex"), table.string("ignore-multiline-regex")
    by_lines = [by_line, _BEFORE_SIC if "ignore-sic" in values else ""]
    allowance = Allowance(
        words=table.words(word for word in words if len(word.split()) == 1),
        lines=frozenset(line.rstrip() for name in line_files for line in folder.lines(name)),
        line_patterns=tuple(table.pattern("ignore-regex", written) for written in by_lines if written),
        text_patterns=(table.pattern("ignore-multiline-regex", by_text, "(?s)"),) if by_text else (),
        corrections=Corrections(compounds=dict(entry for name in dictionaries for entry in _dictionary(folder, name))),
    )
    skipped = _items(table, "skip")
    yield Settings(
        excludes=(CodespellGlobs(skipped, folder.base),) if skipped else (),
        allowances=(allowance,),
        word_lists=frozenset(folder.path(name) for name in [".codespellrc", *word_files, *line_files, *dictionaries]),
        hidden="check-hidden" in values,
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


def _dictionary(folder: SettingsFolder, name: str) -> Iterator[tuple[str, Wanted]]:
    """Lines are `wrong->right`, or `wrong->one, other, reason` where the user must choose. The reason may be empty."""
    for number, line in enumerate(folder.lines(name), 1):
        wrong, arrow, rest = line.lower().partition("->")
        if arrow:
            choices = [choice.strip() for choice in rest.split(",")]
            yield wrong.strip().replace("’", "'"), instead(choices[:-1] or choices, sure=len(choices) == 1)
        elif line.strip():
            raise TypomineError(f"{folder.label(name)}, line {number}: write wrong->right")


def _full(key: str) -> str:
    """codespell passes each key to its command line, which takes any unambiguous beginning of an option."""
    begun = [known for known in _KEYS if known.startswith(key.lower())]
    return begun[0] if len(begun) == 1 else key.lower()


def _as_text(value: Any) -> Any:
    """In TOML, a list stands for its items with commas between."""
    return ",".join(map(str, value)) if isinstance(value, list) else value


def _items(table: Table, key: str) -> list[str]:
    listed = re.sub(r"""\A(["'])(.*)\1\Z""", r"\2", table.string(key), flags=re.DOTALL)  # quoted, as in a shell
    return [item for written in listed.replace("\n", ",").split(",") if (item := written.strip())]
