"""What the settings of typos allow, leave out and correct. Its other keys are passed over."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from typomine.scan.settings.corrections import Corrections, instead
from typomine.scan.settings.folder import SettingsFolder, Table
from typomine.scan.settings.patterns import RustPattern
from typomine.scan.settings.rules import Allowance, Settings

_OWN_FILES = ("typos.toml", "_typos.toml", ".typos.toml")
FILES = (*_OWN_FILES, "Cargo.toml", "pyproject.toml")
_PLACES = (  # typos reads the first of these that exists
    *((name,) for name in _OWN_FILES),
    ("Cargo.toml", "workspace", "metadata", "typos"),
    ("Cargo.toml", "package", "metadata", "typos"),
    ("pyproject.toml", "tool", "typos"),
)
_IGNORE_FILES = {"ignore-dot": (".ignore",), "ignore-vcs": (".gitignore", ".git/info/exclude")}
_PATTERN_KEYS = ("extend-ignore-words-re", "extend-ignore-identifiers-re", "extend-ignore-re")


@dataclass(frozen=True)
class _Policy:
    """How one type of file is checked: `[default]` with the keys of its `[type.NAME]` on top."""

    checked: bool
    words: Mapping[str, tuple[str, str]]  # as written, by the key in lower case
    identifiers: Mapping[str, str]
    patterns: Mapping[str, tuple[RustPattern, ...]]

    def updated(self, table: Table) -> "_Policy":
        checked = table.flag("check-file")
        words = {wrong.lower(): (wrong, right) for wrong, right in _pairs(table.child("extend-words")).items()}
        return _Policy(
            self.checked if checked is None else checked,
            {**self.words, **words},
            {**self.identifiers, **_pairs(table.child("extend-identifiers"))},
            {key: self.patterns.get(key, ()) + _patterns(table, key) for key in _PATTERN_KEYS},
        )


@dataclass(frozen=True)
class _Unchecked:
    policy_of: Callable[[str], _Policy]

    def excludes(self, path: str, name: str, is_folder: bool) -> bool:
        return not is_folder and not self.policy_of(name).checked


def read(folder: SettingsFolder) -> Iterator[Settings]:
    table = next(filter(None, (folder.table(*place) for place in _PLACES)), None)
    if table is None:
        return
    files, types = table.child("files"), table.child("type")
    default = _Policy(True, {}, {}, {}).updated(table.child("default"))
    by_type = {name: default.updated(types.child(name)) for name in types.values}
    policy_of = _chooser(default, by_type, types)
    policies = [default, *by_type.values()]
    excludes = files.globs("extend-exclude", braces=True)
    yield Settings(
        excludes=excludes if all(policy.checked for policy in policies) else (*excludes, _Unchecked(policy_of)),
        allowances=tuple(_allowance(table, policy, policy_of) for policy in policies if policy.checked),
        word_lists=frozenset(map(folder.path, _OWN_FILES)),
        hidden=files.flag("ignore-hidden") is False,
        unheeded=frozenset(name for key, names in _IGNORE_FILES.items() if not _heeds(files, key) for name in names),
    )


def _heeds(files: Table, key: str) -> bool:
    return files.flag(key if key in files.values else "ignore-files") is not False


def _chooser(default: _Policy, by_type: Mapping[str, _Policy], types: Table) -> Callable[[str], _Policy]:
    if not by_type:
        return lambda _: default
    from typomine.scan.settings.file_types import FileTypes

    file_types = FileTypes({name: types.child(name).strings("extend-glob") for name in by_type})
    return lambda filename: by_type.get(file_types.of(filename) or "", default)


def _allowance(table: Table, policy: _Policy, policy_of: Callable[[str], _Policy]) -> Allowance:
    words, identifiers = policy.words.items(), policy.identifiers.items()
    word_patterns, identifier_patterns, end_patterns = (policy.patterns[key] for key in _PATTERN_KEYS)
    return Allowance(
        applies_to=lambda filename: policy_of(filename) is policy,
        words=table.words(key for key, (wrong, right) in words if wrong == right and len(key.split()) == 1),
        identifiers=frozenset(wrong for wrong, right in identifiers if wrong == right),
        word_patterns=word_patterns,
        identifier_patterns=identifier_patterns,
        end_patterns=end_patterns,
        corrections=Corrections(
            words={key: instead([right]) for key, (wrong, right) in words if wrong != right},
            identifiers={wrong: instead([right]) for wrong, right in identifiers if wrong != right},
        ),
    )


def _pairs(table: Table) -> dict[str, str]:
    return {key: table.string(key) for key in table.values}


def _patterns(table: Table, key: str) -> tuple[RustPattern, ...]:
    folder = table.folder
    return tuple(
        RustPattern(written, table.pattern_origin(key, written), folder.quota, folder.warn)
        for written in table.strings(key)
    )
