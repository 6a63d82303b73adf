"""Our own settings: `typomine.toml`, `[tool.typomine]` and the word list that `--interactive` adds to."""

from collections.abc import Collection, Iterable, Iterator

from typomine.errors import TypomineError
from typomine.model.findings import Depth
from typomine.scan.settings.folder import SettingsFolder, Table
from typomine.scan.settings.rules import Allowance, Settings
from typomine.spans.kinds import Span

WORDS_FILE = "typomine-words.txt"
FILES = ("pyproject.toml", "typomine.toml", WORDS_FILE)
SPANS = tuple(span.label for span in Span if span is not Span.DATA)
_KEYS = ("words", "exclude", "ignore-regex", "hidden", "spans", "min-confidence", "quick", "thorough", "baseline")
_KEYS += ("vendored",)


def read(folder: SettingsFolder) -> Iterator[Settings]:
    for table in (folder.table("pyproject.toml", "tool", "typomine"), folder.table("typomine.toml")):
        if table is not None:
            yield _settings(table)
    if listed := folder.text(WORDS_FILE):
        entries = (entry for line in listed.splitlines() if (entry := line.partition("#")[0].strip()))
        words = Table({}, folder.label(WORDS_FILE), folder).words(entries)
        yield Settings(allowances=(Allowance(words=words),), word_lists=frozenset({folder.path(WORDS_FILE)}))


def checked_spans(names: Iterable[str], origin: str) -> frozenset[str]:
    spans = frozenset(name.strip().lower() for name in names)
    _refuse_unknown(sorted(spans), SPANS, f"{origin}: unknown span")
    if not spans:
        raise TypomineError(f"{origin}: name at least one span of {', '.join(SPANS)}")
    return spans


def _settings(table: Table) -> Settings:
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
    patterns = table.patterns("ignore-regex", lambda written: "(?m)" + written)
    return Settings(
        excludes=table.globs("exclude"),
        allowances=(Allowance(words=table.words(table.strings("words")), text_patterns=patterns),),
        word_lists=frozenset(table.folder.path(name) for name in ("typomine.toml", baseline) if name),
        hidden=table.flag("hidden"),
        vendored=table.flag("vendored"),
        spans=checked_spans(table.strings("spans"), table.origin) if "spans" in table.values else None,
        min_confidence=confidence,
        depth=None if quick is None and thorough is None else Depth.of(bool(quick), bool(thorough)),
        baseline=table.folder.confined(baseline) if baseline else None,
    )


def _refuse_unknown(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            nearest = get_close_matches(name[:100].lower(), known, n=1, cutoff=0)[0]
            raise TypomineError(f"{complaint} '{name}'; did you mean '{nearest}'? Valid: {', '.join(known)}")
