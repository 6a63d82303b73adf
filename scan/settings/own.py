"""Our own settings: `typomine.toml`, `[tool.typomine]` and the word list that `--interactive` adds to."""

import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from typomine.errors import TypomineError
from typomine.model.findings import Depth
from typomine.scan.settings.corrections import COMPOUND, Corrections, Wanted, instead
from typomine.scan.settings.folder import SettingsFolder, Table
from typomine.scan.settings.rules import Allowance, Settings
from typomine.scan.settings.word_list import WORDS_FILE, entries_of
from typomine.spans.kinds import Span

FILES = ("pyproject.toml", "typomine.toml", WORDS_FILE)
SPANS = tuple(span.label for span in Span if span is not Span.DATA)
_KEYS = (
    *("words", "corrections", "exclude", "ignore-regex", "hidden", "vendored", "spans"),
    *("min-confidence", "quick", "thorough", "baseline"),
)


def read(folder: SettingsFolder) -> Iterator[Settings]:
    for name, *keys in (("pyproject.toml", "tool", "typomine"), ("typomine.toml",)):
        if (table := folder.table(name, *keys)) is not None:
            yield _settings(table, Path(folder.path(name)))
    if listed := folder.text(WORDS_FILE):
        words = Table({}, folder.label(WORDS_FILE), folder).words(entries_of(listed))
        path = folder.path(WORDS_FILE)
        yield Settings(allowances=(Allowance(Path(path), words=words),), word_lists=frozenset({path}))


def checked_spans(names: Iterable[str], origin: str) -> frozenset[str]:
    spans = frozenset(name.strip().lower() for name in names)
    _refuse_unknown(sorted(spans), SPANS, f"{origin}: unknown span")
    if not spans:
        raise TypomineError(f"{origin}: name at least one span of {', '.join(SPANS)}")
    return spans


def _settings(table: Table, source: Path) -> Settings:
    if "tool" in table.values or "typomine" in table.values:
        raise TypomineError(f"{table.origin}: write the keys at the top level; [tool.typomine] is for pyproject.toml")
    _refuse_unknown(table.values, _KEYS, f"{table.origin}: unknown key")
    confidence = table.values.get("min-confidence")
    if confidence is not None and not (type(confidence) in (int, float) and 0 <= confidence <= 1):
        raise table.refuse("min-confidence", "a number from 0 to 1")
    quick, thorough = table.flag("quick"), table.flag("thorough")
    if quick and thorough:
        raise table.refuse("thorough", "false where quick is true")
    baseline = table.string("baseline")
    patterns = tuple(table.pattern("ignore-regex", written, "(?m)") for written in table.strings("ignore-regex"))
    words, corrections = table.words(table.strings("words")), _corrections(table.child("corrections"))
    return Settings(
        excludes=table.globs("exclude"),
        allowances=(Allowance(source, words=words, text_patterns=patterns, corrections=corrections),),
        word_lists=frozenset(table.folder.path(name) for name in ("typomine.toml", baseline) if name),
        hidden=table.flag("hidden"),
        vendored=table.flag("vendored"),
        spans=checked_spans(table.strings("spans"), table.origin) if "spans" in table.values else None,
        min_confidence=confidence,
        depth=None if quick is None and thorough is None else Depth.of(bool(quick), bool(thorough)),
        baseline=table.folder.confined(baseline) if baseline else None,
    )


def _corrections(table: Table) -> Corrections:
    words: dict[str, Wanted] = {}
    compounds: dict[str, Wanted] = {}
    identifiers: dict[str, Wanted] = {}
    for wrong, right in table.values.items():
        wanted = instead([right] if isinstance(right, str) else table.strings(wrong))
        if re.fullmatch(r"[a-z]+|[A-Z][a-z]*|[A-Z]+", wrong):
            words[wrong.lower()] = wanted
        elif re.fullmatch(r"\w+", wrong) and wrong.isascii():
            identifiers[wrong] = wanted
        elif COMPOUND.fullmatch(wrong):
            compounds[wrong.lower().replace("’", "'")] = wanted
        else:
            raise TypomineError(f"{table.origin}: '{wrong[:80]}' in corrections must be one word or identifier")
    return Corrections(words, compounds, identifiers)


def _refuse_unknown(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            nearest = get_close_matches(name[:100].lower(), known, n=1, cutoff=0)[0]
            raise TypomineError(f"{complaint} '{name}'; did you mean '{nearest}'? Valid: {', '.join(known)}")
