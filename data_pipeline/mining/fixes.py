"""The fixes in one commit: edits that look like fixes, weighed against the rest of what it does."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Indel

from typomine.data_pipeline.dictionary import is_english
from typomine.data_pipeline.history.changes import Change, FileChange
from typomine.data_pipeline.history.messages import about_wording, mentions_typos
from typomine.data_pipeline.mining.alignment import Edit, align
from typomine.data_pipeline.mining.kinds import Fix, Support, judge
from typomine.repositories.diffs import Hunk
from typomine.repositories.vendored import is_vendored

MAX_HUNK_CHARACTERS = 30_000
_CALM_WORDS = 5  # how far from any rewording a fix that rests on its context must be
_LONGEST_RUN = 6  # of changed words in which a misspelling is still looked for

_NOT_ENGLISH = (
    "ar|bg|bn|ca|cs|cz|da|de|el|es|fa|fi|fr|he|hi|hr|hu|id|it|ja|jp|ko|kr|nb|nl|pl|pt|ro|ru|sk|sr|sv|th|tr|uk|vi|zh|cn"
)
_SKIPPED_PATHS = {
    "translation": rf"\.(po|pot|xlf|xliff)$|(^|/)(i18n|l10n|locales?|translations?)/(?!en\b)[^/]*(/|\.(json|ya?ml|ts)$)"
    rf"|(^|/)({_NOT_ENGLISH})([-_][a-z]{{2,4}})?/.*\.(md|mdx|rst|txt|html|xml|adoc)$"
    rf"|[._-]({_NOT_ENGLISH})([-_][a-z]{{2,4}})?\.(md|rst|txt|html|properties|json|ya?ml|resx)$",
    "generated": r"\.(lock|sum|map|svg|min\.\w+|pb\.\w+|snap)$|-lock\.|_pb2\."
    r"|(^|[/._])generated[/._]|(^|/)(dist/|configure$)",
    "word list": r"spell|typos|(^|/)[^/]*(word_?list|dictionar(y|ies))[^/]*\.(txt|json|csv)$|\.(dic|aff|dict)$",
}
_SKIPPED = re.compile("|".join(f"(?P<r{i}>{rule})" for i, rule in enumerate(_SKIPPED_PATHS.values())), re.IGNORECASE)


class Found(NamedTuple):
    file: FileChange
    hunk: Hunk
    fix: Fix


@lru_cache(maxsize=2**14)
def reason_to_skip(path: str) -> str | None:
    """Why a file's changes are not read, if they are not."""
    if is_vendored(path):
        return "vendored file"
    found = _SKIPPED.search(path)
    return found and list(_SKIPPED_PATHS)[int(str(found.lastgroup)[1:])] + " file"


def find_fixes(change: Change, dropped: Counter[str]) -> tuple[list[Found], Support]:
    """The edits that the commit's evidence is enough for, and that evidence."""
    stated = mentions_typos(change.message)
    found: list[Found] = []
    hunks = only_fixes = 0
    for file in change.files:
        if reason := reason_to_skip(file.path):
            dropped[reason] += 1
            continue
        hunks += len(file.hunks)
        for hunk in file.hunks:
            if max(len(hunk.old), len(hunk.new)) > MAX_HUNK_CHARACTERS:
                dropped["hunk too large"] += 1
            elif stated or _nearly_same(hunk):
                fixes, others = _read_hunk(hunk, stated, dropped)
                only_fixes += bool(fixes) and not others
                found += (Found(file, hunk, fix) for fix in fixes)
    support = _support(change.message, only_fixes / max(hunks, 1))
    kept = [one for one in found if one.fix.needs <= support]
    dropped["too little evidence"] += len(found) - len(kept)
    return kept, support


def _nearly_same(hunk: Hunk) -> bool:
    """A cheap test that spares most hunks of silent commits from being split into words."""
    limit = 12 + len(hunk.old) // 12
    return Indel.distance(hunk.old, hunk.new, score_cutoff=limit) <= limit


def _support(message: str, share_of_fixes: float) -> Support:
    subject = message.partition("\n")[0]
    # A squashed feature branch often lists "fix typo" among its steps.
    if mentions_typos(subject) or (share_of_fixes >= 0.3 and mentions_typos(message)):
        return Support.STATED
    return Support.FOCUSED if share_of_fixes >= (0.2 if about_wording(subject) else 0.6) else Support.NONE


def _read_hunk(hunk: Hunk, stated: bool, dropped: Counter[str]) -> tuple[list[Fix], int]:
    """Its fixes, and the number of its other edits."""
    fixes: list[Fix] = []
    others: list[Edit] = []
    for edit in align(hunk.old, hunk.new):
        judged = judge(edit)
        parts = [judged] if isinstance(judged, Fix) else list(_fixes_in_run(edit))
        fixes += parts
        if isinstance(judged, str) and not len(parts) == len(edit.removed) == len(edit.added):
            dropped[judged] += 1
            others.append(edit)
    unsettled = {at for edit in others for at in range(edit.first - _CALM_WORDS, edit.stop + _CALM_WORDS)}
    kept = []
    for fix in fixes:
        if fix.kind != "nonword" and (fix.edit.first in unsettled or (others and not stated)):
            dropped["rewording"] += 1
        elif not _in_english(fix):
            dropped["other language"] += 1
        elif fix.edit.first in unsettled and fix.needs > Support.NONE and not stated:
            dropped["rename"] += 1
        else:
            kept.append(fix)
    return kept, len(others)


def _fixes_in_run(edit: Edit) -> Iterator[Fix]:
    """Fixes that stand side by side, or plain misspellings inside a short rewording."""
    removed, added = len(edit.removed), len(edit.added)
    if removed + added < 3 or max(removed, added) > _LONGEST_RUN:
        return
    for index, word in enumerate(edit.removed):
        if removed == added and isinstance(fix := judge(edit.word_pair(index, index)), Fix):
            if fix.kind == "nonword" or removed == 2:
                yield fix
        elif len(word) > 4 and not is_english(word):
            pairs = (judge(edit.word_pair(index, new_index)) for new_index in range(added))
            if plain := [fix for fix in pairs if isinstance(fix, Fix) and fix.needs == Support.NONE]:
                yield plain[0]


def _in_english(fix: Fix) -> bool:
    if fix.kind == "nonword" and len(fix.right) > 4 and is_english(fix.right):
        return True
    around = [word for word in fix.edit.neighbours(6) if len(word) > 2 and word.isalpha()]
    return sum(map(is_english, around)) >= (0.3 if fix.kind == "nonword" else 0.5) * len(around)
