"""From one source's changes to its pairs: each fix in its paragraph, without duplicates or reverts."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from typomine.data_pipeline.dictionary import is_english
from typomine.data_pipeline.history.changes import Change, FileChange
from typomine.data_pipeline.history.messages import mentions_typos, reverted_commits
from typomine.data_pipeline.mining.fixes import Found, find_fixes
from typomine.data_pipeline.mining.kinds import Fix, Support
from typomine.data_pipeline.mining.word_relations import inflections
from typomine.data_pipeline.pairs import Pair
from typomine.repositories.diffs import Hunk
from typomine.spans.kinds import Span
from typomine.spans.syntax.layout import Layout

CONTEXT_CHARACTERS = 400
ROWS_PER_MISSPELLING = 5


def mine(changes: Iterable[Change], repository: str, dropped: Counter[str]) -> list[Pair]:
    """The pairs, in the order of the changes. `dropped` counts what was left out, by reason."""
    rows: dict[tuple[str, ...], Pair] = {}
    misspellings: defaultdict[tuple[str, str], list[Pair]] = defaultdict(list)
    reverted: set[str] = set()
    for change in changes:
        if undone := reverted_commits(change.message):
            reverted.update([*undone, change.commit])
        found, support = find_fixes(change, dropped)
        added: list[Pair] = []
        distinct: set[tuple[str, str]] = set()
        original: _Original | None = None
        for one in found:
            words = one.fix.wrong.lower(), one.fix.right.lower()
            key = *words, *one.fix.edit.neighbours(4)
            earlier = misspellings[words]
            if same := rows.get(key) or (earlier[-1] if len(earlier) >= ROWS_PER_MISSPELLING else None):
                same.copies += 1
                dropped["duplicate"] += 1
            else:
                if original is None or not original.holds(one):
                    original = _Original(one.file, one.hunk)
                pair = _in_its_paragraph(one, original, change, support, repository)
                if isinstance(pair, str):
                    dropped[pair] += 1
                    continue
                rows[key] = pair
                added.append(pair)
                if pair.kind == "nonword":
                    earlier.append(pair)
            distinct.add(words)
        for pair in added:
            pair.commit_fixes = len(distinct)
    kept = [
        pair
        for (wrong, right, *around), pair in rows.items()
        if pair.commit not in reverted and (right, wrong, *around) not in rows
    ]
    dropped["reverted"] += len(rows) - len(kept)
    return _distinct_paragraphs(kept, dropped)


def _distinct_paragraphs(pairs: list[Pair], dropped: Counter[str]) -> list[Pair]:
    """Merge the copies of a short comment, which only the code around them told apart."""
    first: dict[tuple[str, ...], Pair] = {}
    for pair in pairs:
        same = first.setdefault((" ".join(pair.before.split()), " ".join(pair.after.split())), pair)
        if same is not pair:
            same.copies += 1 + pair.copies
    dropped["duplicate"] += len(pairs) - len(first)
    return list(first.values())


class _Original:
    """The text that a change was made to: the whole file, or for a patch the one hunk."""

    def __init__(self, file: FileChange, hunk: Hunk) -> None:
        self.file, self.hunk = file, hunk
        self.text = file.read_before() if file.read_before else hunk.old

    def holds(self, found: Found) -> bool:
        return found.file is self.file and (self.file.read_before is not None or found.hunk is self.hunk)

    def start_of(self, hunk: Hunk) -> int:
        return int(self._line_starts[hunk.line - 1]) if self.file.read_before else 0

    @cached_property
    def _line_starts(self) -> NDArray[np.intp]:
        one_byte_each = f"\n{self.text}\n".encode("ascii", errors="replace")
        return np.flatnonzero(np.frombuffer(one_byte_each, np.uint8) == ord("\n"))

    @cached_property
    def layout(self) -> Layout:
        # What comes after the last hunk's paragraph cannot change a region, so it need not be scanned.
        last = self.file.hunks[-1] if self.file.read_before else self.hunk
        return Layout(self.text[: self.start_of(last) + len(last.old) + 2 * CONTEXT_CHARACTERS], self.file.path)

    @cached_property
    def lowered(self) -> tuple[str, str]:
        """The text, and the part of it that the hunks show."""
        return self.text.lower(), "".join(hunk.old for hunk in self.file.hunks).lower()


def _in_its_paragraph(
    found: Found, original: _Original, change: Change, support: Support, repository: str
) -> Pair | str:
    """The fix in its paragraph, or the reason why its surroundings speak against it."""
    fix = found.fix
    doubtful = fix.needs > Support.NONE or support < Support.STATED
    if fix.kind == "nonword" and doubtful and _is_wrong_name(fix, original, change.message):
        return "rename"
    start = original.start_of(found.hunk) + fix.start
    end = start + len(fix.wrong)
    paragraph = original.layout.at(start)
    if original.text[start:end] != fix.wrong or not paragraph.start <= start <= end <= paragraph.end:
        return "outside a paragraph"
    head = original.text[max(paragraph.start, start - CONTEXT_CHARACTERS) : start]
    tail = original.text[end : min(paragraph.end, end + CONTEXT_CHARACTERS)]
    # A hunk can start inside a docstring or a comment, which then reads as code.
    span_is_known = found.file.read_before is not None
    if not paragraph.span.is_prose:
        if fix.kind != "nonword":
            if not _in_sentence(head, tail) or (span_is_known and paragraph.span != Span.STRING):
                return "change of code"
        elif support < Support.STATED and (fix.needs > Support.NONE or paragraph.span == Span.DATA):
            return "rename"
    if fix.kind == "realword" and _is_change_of_mood(fix, head, tail):
        return "rewording"
    silent = not mentions_typos(change.message)
    before, after = head + fix.wrong + tail, _applied(fix, head, tail)
    where = repository, change.commit, found.file.path
    return Pair(fix.wrong, fix.right, fix.kind, paragraph.span.label, before, len(head), after, *where, silent)


def _is_wrong_name(fix: Fix, original: _Original, message: str) -> bool:
    """Whether one of the project's terms was swapped for another, or for a word that nothing else vouches for."""
    whole, shown = original.lowered
    wrong, right = fix.wrong.lower(), fix.right.lower()
    alone = re.compile(rf"{wrong}(?![a-z])(?<![a-z]{wrong})")
    if len(alone.findall(whole)) > len(alone.findall(shown)) + is_english(right):
        return True
    return not (is_english(right) or right in whole or right in message.lower() or len(right) > 7)


def _is_change_of_mood(fix: Fix, head: str, tail: str) -> bool:
    """`Returns the sum` and `Return the sum` are both right."""
    opens_sentence = re.search(r"(\w-|[\w,`)][\s#*/]*)\Z", head[-80:]) is None
    before_verb = re.match(r" (is|are|was|were|has|have)\b", tail) is not None
    wrong, right = fix.wrong.lower(), fix.right.lower()
    return opens_sentence and not before_verb and "'" not in wrong + right and inflections(wrong, right)


def _in_sentence(head: str, tail: str) -> bool:
    return re.search(r"[A-Za-z]+,? [A-Za-z]+,? [A-Za-z]", f"{head[-30:]}word{tail[:30]}") is not None


def _applied(fix: Fix, head: str, tail: str) -> str:
    if fix.kind == "missing":
        return f"{head}{fix.right} {tail}"
    if fix.kind == "extra":
        return head + tail[1:] if tail.startswith(" ") else head.removesuffix(" ") + tail
    return head + fix.right + tail
