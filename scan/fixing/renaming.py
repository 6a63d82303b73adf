"""The choice of `--unsafe-fixes`: every sure finding, with each identifier renamed everywhere or nowhere."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.model.decisions.fixes import Draft, apart
from typomine.model.findings import Finding, apply
from typomine.repositories.files import stamp
from typomine.repositories.writing import can_be_replaced
from typomine.scan.fixing.context import FixContext, readable
from typomine.scan.fixing.rewriting import Original
from typomine.scan.results import FileFindings
from typomine.spans.kinds import Span
from typomine.spans.prose.parsers import within
from typomine.spans.syntax.layout import Layout

_NAME = re.compile(r"(?:\\[nrt])?(\w++)")  # the letter of an escape is no part of what follows it
_COMPOUND = re.compile(r"[_\d]|[a-z][A-Z]")
_URL = re.compile(r"://\S++")
_QUOTES = ('""', "''", "``")


class _Source:
    """A text, and where each name stands in it."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text

    @cached_property
    def names(self) -> list[tuple[int, str]]:
        return [(found.start(1), found[1]) for found in _NAME.finditer(self.text)]

    @cached_property
    def _layout(self) -> Layout:
        return Layout(self.text.replace("\r", " " if "\n" in self.text else "\n"), self.path)

    @cached_property
    def in_url(self) -> Callable[[int], bool]:
        return within(found.span() for found in _URL.finditer(self.text))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def span(self, offset: int) -> Span:
        return self._layout.region_at(offset).span

    def name_around(self, finding: Finding) -> tuple[int, str] | None:
        start, name = self.names[bisect_right(self.names, finding.offset, key=lambda each: each[0]) - 1]
        return (start, name) if start <= finding.offset and finding.end <= start + len(name) else None

    def moved(self, finding: Finding, offset: int) -> Finding:
        line = bisect_right(self._line_starts, offset)
        column, span = offset - self._line_starts[line - 1] + 1, self.span(offset).label
        return replace(finding, offset=offset, line=line, column=column, span=span, prose=False)


class _Use(NamedTuple):
    source: _Source
    offset: int


class Renamer:
    """`start` makes a draft, and adds to `originals`, for a scanned file that had no findings."""

    def __init__(
        self,
        context: FixContext,
        scanned: Collection[str],
        originals: Mapping[str, Original],
        start: Callable[[FileFindings], None],
    ) -> None:
        self._context = context
        self._scanned = scanned
        self._originals = originals
        self._start = start

    def choose(self, drafts: Mapping[str, Draft]) -> dict[str, list[Finding]]:
        sources = {path: _Source(path, draft.text) for path, draft in drafts.items()}
        sure = {path: [finding for finding in draft.findings if finding.sure] for path, draft in drafts.items()}
        edits = _edits_by_name(sources, sure)
        new_names = {name: apply(name, found) for name, found in edits.items()}
        uses, in_paths = self._uses(sources, {*new_names, *new_names.values()}) if edits else ({}, set())
        names = [name for name in edits if _is_identifier(name, uses[name])]

        renames: dict[str, dict[Finding, str]] = defaultdict(dict)  # for each file, each edit and its name
        refused = _ambiguous(names, edits, new_names) | in_paths
        for name in names:
            if not new_names[name].isidentifier() or _collides(uses[name], uses.get(new_names[name], [])):
                refused.add(name)
            for source, offset in uses[name] if name not in refused else ():
                if source.span(offset) is Span.DATA or source.in_url(offset):
                    refused.add(name)
                renames[source.path] |= {source.moved(edit, offset + edit.offset): name for edit in edits[name]}
        for path, found in renames.items():
            refused |= {found[finding] for finding in self._forbidden(path, drafts, list(found))}

        kept: dict[str, list[tuple[int, int]]] = defaultdict(list)
        renamed: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for name in names:
            for source, offset in uses[name]:
                (kept if name in refused else renamed)[source.path].append((offset, offset + len(name)))
        chosen = {}
        for path in drafts:
            in_kept, in_renamed = within(kept[path]), within(renamed[path])
            shown = self._originals[path].file.path
            chosen[path] = [
                *(replace(edit, path=shown) for edit, name in renames[path].items() if name not in refused),
                *(
                    finding
                    for finding in sure.get(path, ())
                    if not _touches(in_renamed, finding) and (finding.prose or not _touches(in_kept, finding))
                ),
            ]
        return chosen

    def _uses(self, sources: Mapping[str, _Source], names: set[str]) -> tuple[dict[str, list[_Use]], set[str]]:
        """Where each name stands in the project, and the names that a file or folder has too, as a module does."""
        uses, in_paths = defaultdict(list), set()
        paths = self._context.paths(vendored=True)
        others = (_Source(*file) for file in readable(path for path in paths if path not in sources))
        for source in [*sources.values(), *(each for each in others if not names.isdisjoint(_NAME.findall(each.text)))]:
            for offset, name in source.names:
                if name in names:
                    uses[name].append(_Use(source, offset))
        for path in paths:
            in_paths |= names.intersection(_NAME.findall(self._context.from_root(path)))
        return uses, in_paths

    def _forbidden(self, path: str, drafts: Mapping[str, Draft], findings: list[Finding]) -> Iterator[Finding]:
        """Those that cannot be applied, or that the project allows to stand."""
        try:
            target = self._context.targets[path] if path in self._scanned else None
            if target and path not in drafts:
                self._start(FileFindings(target.path, path, [], stamp(path)))
        except TypomineError:
            target = None
        # Standard input is scanned alone. Any other content that is not its file's is staged, and cannot be written.
        if target and (
            len(self._scanned) == 1 or (not self._originals[path].file.content and can_be_replaced(Path(path)))
        ):
            allowed = set(target.settings.keep(Path(path).name, drafts[path].text, sorted(findings, key=_offset)))
            return (each for each in findings if each not in allowed or not self._originals[path].can_take(each))
        return iter(findings)


def _edits_by_name(sources: Mapping[str, _Source], sure: Mapping[str, list[Finding]]) -> dict[str, list[Finding]]:
    """The distinct corrections within each name, with offsets from its start. A mistake of context is in no name."""
    edits: dict[str, dict[tuple[int, str, str], Finding]] = defaultdict(dict)
    for path, findings in sure.items():
        for finding in findings:
            is_about_the_word = finding.kind == "nonword" or finding.span == "code"
            if is_about_the_word and (around := sources[path].name_around(finding)):
                edit = replace(finding, offset=finding.offset - around[0])
                edits[around[1]].setdefault((edit.offset, edit.word, edit.suggestions[0]), edit)
    return {name: sorted(found.values(), key=_offset) for name, found in edits.items()}


def _is_identifier(name: str, uses: list[_Use]) -> bool:
    """It may also be a key, in quotes."""
    return _COMPOUND.search(name) is not None or any(
        source.span(at) is Span.CODE
        or source.text[at - 1 : at] + source.text[at + len(name) : at + len(name) + 1] in _QUOTES
        for source, at in uses
    )


def _ambiguous(names: list[str], edits: Mapping[str, list[Finding]], new_names: Mapping[str, str]) -> set[str]:
    """The names with rival corrections, and those that would become one."""
    counts = Counter(new_names[name] for name in names)
    return {name for name in names if len(apart(edits[name])) < len(edits[name]) or counts[new_names[name]] > 1}


def _collides(old: list[_Use], new: list[_Use]) -> bool:
    """Whether some file's code has both names, which would then mean one thing."""
    old_files, new_files = (
        {use.source.path for use in uses if use.source.span(use.offset) is Span.CODE} for uses in (old, new)
    )
    return not old_files.isdisjoint(new_files)


def _touches(is_inside: Callable[[int], bool], finding: Finding) -> bool:
    return any(map(is_inside, range(finding.offset, finding.end)))


def _offset(finding: Finding) -> int:
    return finding.offset
