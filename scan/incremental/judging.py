"""The second pass over a tree: screen the rare words of some files, and judge those files."""

from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from typomine.model.candidates.misspellings import suspects
from typomine.model.detector import WORDS_PER_CALL, FlaggedWords
from typomine.model.findings import Depth, Finding
from typomine.model.tables.index import KeyIndex
from typomine.model.tables.vocabulary import Vocabulary, scoped
from typomine.scan.incremental import invalidation
from typomine.scan.incremental import survey as surveying
from typomine.scan.incremental.reader import Content, File
from typomine.scan.incremental.survey import Census, Survey, batches_of, survey
from typomine.spans.arrays import Indices, Keys, Mask, find
from typomine.spans.prose.edits import nothing_harmless
from typomine.spans.usage import Usage, merge

if TYPE_CHECKING:
    from typomine.scan.incremental.engine import Engine, Strictness

JUDGED_BATCH_FACTORS = (0.25, 2)  # the range of a batch in the second pass, against one in the first
WORDS_PER_SECOND = 100_000  # screened on one core, roughly
BYTES_PER_SECOND = {Depth.QUICK: 50e6, Depth.DEFAULT: 15e6, Depth.THOROUGH: 2e6}  # judged


@dataclass(frozen=True)
class TreeFindings:
    """The findings in some files of a tree, and what they rest on."""

    usage: Usage = field(default_factory=lambda: merge([]))  # of the whole tree
    screened: Keys = field(default_factory=lambda: np.zeros(0, np.uint64))  # scoped and sorted
    flagged: FlaggedWords = field(default_factory=lambda: invalidation.joined([]))
    digests: dict[str, int] = field(default_factory=dict)
    findings: dict[str, list[Finding]] = field(default_factory=dict)  # of the files that have any


class _Job(NamedTuple):
    file: File
    occurrences: Indices  # the start, end and row in `TreeFindings.flagged` of each use of a flagged word


@dataclass
class Judge:
    engine: "Engine"
    strictness: "Strictness"
    read: Callable[[File], Content]
    disturbed: list[File] = field(default_factory=list)  # they changed between the passes, which spoils the verdicts

    def updated(
        self, old: TreeFindings, census: Census, paths: Collection[str], progress: Callable[[float], None]
    ) -> TreeFindings:
        """The verdicts on `paths`, or `old` itself if nothing has changed."""
        files = census.files
        digests = {path: file.digest for path in paths if not ((file := files[path]).skip or file.problem)}
        if digests == old.digests and (not digests or all(map(np.array_equal, old.usage, census.usage))):
            return old
        batches = [batch for batch in census.surveys if any(file.path in digests for file in batch.files)]
        vocabulary = Vocabulary(census.usage)
        rows = suspects(self.engine.checker.detector.lexicon, vocabulary)
        if census.is_partial or len(paths) < len(files):
            rows = rows[_sighted(vocabulary, batches, digests)[rows]]
        flagged, revised = self._screened(old, vocabulary, rows)
        changed = {path for path, digest in digests.items() if old.digests.get(path) != digest}
        indexes = KeyIndex(flagged.keys), KeyIndex(revised)
        jobs = [job for batch in batches for job in _jobs(batch, changed, *indexes) if job.file.path in digests]
        findings = {path: found for path, found in old.findings.items() if path in digests}
        findings |= dict.fromkeys((job.file.path for job in jobs), [])  # noqa: RUF024 (none is ever added to)
        if self.strictness.depth is Depth.QUICK:
            jobs = [job for job in jobs if len(job.occurrences)]
        findings |= self._judged(jobs, flagged, progress)
        findings = {path: found for path, found in findings.items() if found}
        return TreeFindings(census.usage, vocabulary.index.keys[rows].view(np.uint64), flagged, digests, findings)

    def _screened(self, old: TreeFindings, vocabulary: Vocabulary, rows: Indices) -> tuple[FlaggedWords, Keys]:
        """The flagged words among some suspects, and the keys of those whose proposals have changed."""
        engine = self.engine
        settled = find(old.screened, vocabulary.index.keys[rows]) >= 0
        if settled.any():
            lexicon = engine.checker.detector.lexicon
            settled[settled] = ~invalidation.stale(lexicon, Vocabulary(old.usage), vocabulary, rows[settled])
        holds = find(vocabulary.index.keys[rows[settled]], old.flagged.keys) >= 0
        kept, dropped = (invalidation.chosen(old.flagged, np.flatnonzero(flags)) for flags in (holds, ~holds))
        rows = rows[~settled]
        shares = [rows[first : first + WORDS_PER_CALL] for first in range(0, len(rows), WORDS_PER_CALL)]
        # The first share builds the index of the tree's own words, which the workers then inherit.
        parts = [engine.checker.detector.flag_words(vocabulary, share) for share in shares[:1]]
        parts += engine.map(
            lambda number: engine.checker.detector.flag_words(vocabulary, shares[number + 1]),
            len(shares) - 1,
            len(rows) / WORDS_PER_SECOND,
        )
        fresh = invalidation.joined(parts)
        revised = invalidation.differing(dropped, fresh) if old.digests else fresh.keys
        return invalidation.joined([kept, fresh]), revised

    def _judged(
        self, jobs: list[_Job], flagged: FlaggedWords, progress: Callable[[float], None]
    ) -> Iterator[tuple[str, list[Finding]]]:
        # Large batches spread the cost of each call, and several for each worker let all finish together.
        size = sum(job.file.size for job in jobs)
        least, most = (surveying.BATCH_BYTES * factor for factor in JUDGED_BATCH_FACTORS)
        batches = batches_of([job.file for job in jobs], min(max(size / (4 * self.engine.workers), least), most))
        seconds = size / BYTES_PER_SECOND[self.strictness.depth]
        results = self.engine.map(lambda number: self._judge(jobs[batches[number]], flagged), len(batches), seconds)
        for cut, (found, disturbed) in zip(batches, results, strict=True):
            self.disturbed += disturbed
            progress(cut.stop / len(jobs))
            yield from zip((job.file.path for job in jobs[cut]), found, strict=True)

    def _judge(self, jobs: list[_Job], flagged: FlaggedWords) -> tuple[list[list[Finding]], list[File]]:
        checker, documents, occurrences, disturbed = self.engine.checker, [], [], []
        for job in jobs:
            content = self.read(job.file)
            if content.file.digest != job.file.digest:
                batch, _ = survey(checker.detector.lexicon, [content])
                [job] = _jobs(batch, {job.file.path}, KeyIndex(flagged.keys), KeyIndex(flagged.keys))
                disturbed.append(job.file)
            documents.append(content.document)
            occurrences.append(job.occurrences)
        numbers = np.repeat(np.arange(len(jobs)), list(map(len, occurrences)))
        located = np.column_stack([numbers, np.concatenate(occurrences)])
        with nullcontext() if self.engine.options.tells_prose else nothing_harmless():
            return checker.check_in_tree(documents, located, flagged, *self.strictness), disturbed


def _keys(batch: Survey) -> Keys:
    return scoped(batch.tally["key"], np.zeros(1, int))


def _sighted(vocabulary: Vocabulary, batches: list[Survey], paths: Collection[str]) -> Mask:
    """Whether each word of the vocabulary is among the rare ones of these files."""
    sighted = np.zeros(len(vocabulary.keys), bool)
    for batch in batches:
        wanted = np.array([file.path in paths for file in batch.files])
        used = np.zeros(len(batch.tally), bool)
        used[batch.sightings["row"][wanted[batch.sightings["file"]]]] = True
        sighted[vocabulary.index.find(_keys(batch)[used])] = True
    return sighted


def _jobs(batch: Survey, changed: set[str], flagged_words: KeyIndex, revised: KeyIndex) -> list[_Job]:
    """The files of a batch that have changed, or use a word whose proposals have."""
    keys, sightings = _keys(batch), batch.sightings
    due = {number for number, file in enumerate(batch.files) if file.path in changed}
    if len(due) < len(batch.files) and (is_revised := revised.find(keys) >= 0).any():
        due.update(sightings["file"][is_revised[sightings["row"]]].tolist())
    if not due:
        return []
    rows = flagged_words.find(keys)[sightings["row"]]
    rows, sightings = rows[rows >= 0], sightings[rows >= 0]
    occurrences = np.stack([sightings["start"], sightings["start"] + sightings["length"], rows], 1)
    edges = np.searchsorted(sightings["file"], np.arange(len(batch.files) + 1)).tolist()
    return [_Job(batch.files[number], occurrences[edges[number] : edges[number + 1]]) for number in sorted(due)]
