"""Bringing what is known of a tree up to date. A scan without a cache starts from knowing nothing."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from typomine.model.candidates.misspellings import suspects
from typomine.model.checker import Checker
from typomine.model.detector import WORDS_PER_CALL, FlaggedWords
from typomine.model.findings import Depth, Finding
from typomine.model.tables.index import KeyIndex
from typomine.model.tables.vocabulary import Vocabulary, scoped
from typomine.repositories.workers import in_parallel
from typomine.scan.incremental import invalidation
from typomine.scan.incremental import survey as engine_survey
from typomine.scan.incremental.survey import UNTRUSTED, File, Survey, batches_of, document_of, look_at, read, survey
from typomine.spans.arrays import Indices, Keys, find
from typomine.spans.usage import Usage, merge

MERGED_AT_ONCE = 64  # batches
JUDGED_BATCH_FACTORS = (0.25, 2)  # the range of a batch in the second pass, against one in the first
SURVEY_SHARE = 0.2  # of the work, for the progress shown


@dataclass(frozen=True)
class Tree:
    surveys: list[Survey] = field(default_factory=list)
    usage: Usage = field(default_factory=lambda: merge([]))
    flagged: FlaggedWords = field(default_factory=lambda: invalidation.joined([]))
    findings: dict[str, list[Finding]] = field(default_factory=dict)  # of the files that have any

    @property
    def files(self) -> dict[str, File]:
        return {file.path: file for batch in self.surveys for file in batch.files}


class _Job(NamedTuple):
    file: File
    occurrences: Indices  # the start, end and row in `Tree.flagged` of each use of a flagged word


@dataclass
class Updater:
    checker: Checker
    min_confidence: float | None
    depth: Depth
    workers: int
    progress: Callable[[float], None]  # is given the share done
    disturbed: list[File] = field(default_factory=list)  # they changed between the passes, which spoils the tree

    def updated(self, old: Tree, paths: Sequence[str]) -> Tree:
        """`old` itself if nothing has changed."""
        known = old.files
        files = {file.path: _recognised(file, known.get(file.path)) for file in look_at(paths)}
        if files == known:
            return old
        surveys, usage = self._surveyed(old, files)
        flagged, revised = self._screened(old, usage)
        indexes = KeyIndex(flagged.keys), KeyIndex(revised)
        jobs = [job for batch in surveys for job in _jobs(batch, known, *indexes)]
        findings = {path: found for path, found in old.findings.items() if path in files}
        findings |= dict.fromkeys((job.file.path for job in jobs), [])  # noqa: RUF024 (none is ever added to)
        findings |= self._judged(
            [job for job in jobs if len(job.occurrences) or self.depth is not Depth.QUICK], flagged
        )
        return Tree(surveys, usage, flagged, {path: found for path, found in findings.items() if found})

    def _surveyed(self, old: Tree, files: dict[str, File]) -> tuple[list[Survey], Usage]:
        """A batch is counted again if any of its files has changed, or if it is small, so that small batches merge."""
        surveys, parts = [], [old.usage]

        def add(usage: Usage) -> None:
            parts.append(usage)
            if len(parts) > MERGED_AT_ONCE:
                parts[:] = [merge(parts)]

        for batch in old.surveys:
            unchanged = all(_same(file, files.get(file.path)) for file in batch.files)
            if unchanged and 2 * sum(file.size for file in batch.files) >= engine_survey.BATCH_BYTES:
                surveys.append(batch._replace(files=[files[file.path] for file in batch.files]))
            else:
                add(batch.negated_usage)
        covered = {file.path for batch in surveys for file in batch.files}
        waiting = [file for file in files.values() if file.path not in covered]
        lexicon, batches = self.checker.detector.lexicon, batches_of(waiting, engine_survey.BATCH_BYTES)
        results = in_parallel(lambda cut: survey(lexicon, [*map(read, waiting[cut])]), batches, self.workers)
        for cut, (batch, usage) in zip(batches, results, strict=True):
            surveys.append(batch)
            add(usage)
            self.progress(SURVEY_SHARE * cut.stop / len(waiting))
        return surveys, merge(parts)

    def _screened(self, old: Tree, usage: Usage) -> tuple[FlaggedWords, Keys]:
        """The flagged words, and the keys of those whose proposals have changed."""
        detector, vocabulary = self.checker.detector, Vocabulary(usage)
        rows = suspects(detector.lexicon, vocabulary)
        stale = invalidation.stale(detector.lexicon, Vocabulary(old.usage), vocabulary, rows)
        settled = find(vocabulary.index.keys[rows[~stale]], old.flagged.keys) >= 0
        kept, dropped = (invalidation.chosen(old.flagged, np.flatnonzero(flags)) for flags in (settled, ~settled))
        rows = rows[stale]
        shares = [rows[first : first + WORDS_PER_CALL] for first in range(0, len(rows), WORDS_PER_CALL)]
        # The first share builds the index of the tree's own words, which the workers then inherit.
        parts = [detector.flag_words(vocabulary, share) for share in shares[:1]]
        parts += in_parallel(lambda share: detector.flag_words(vocabulary, share), shares[1:], self.workers)
        fresh = invalidation.joined(parts)
        return invalidation.joined([kept, fresh]), invalidation.differing(dropped, fresh) if old.surveys else fresh.keys

    def _judged(self, jobs: list[_Job], flagged: FlaggedWords) -> Iterator[tuple[str, list[Finding]]]:
        # Large batches spread the cost of each call, and several for each worker let all finish together.
        share = sum(job.file.size for job in jobs) / (4 * self.workers)
        least, most = (engine_survey.BATCH_BYTES * factor for factor in JUDGED_BATCH_FACTORS)
        batches = batches_of([job.file for job in jobs], min(max(share, least), most))
        results = in_parallel(lambda cut: self._judge(jobs[cut], flagged), batches, self.workers)
        for cut, (found, disturbed) in zip(batches, results, strict=True):
            self.disturbed += disturbed
            self.progress(SURVEY_SHARE + (1 - SURVEY_SHARE) * cut.stop / len(jobs))
            yield from zip((job.file.path for job in jobs[cut]), found, strict=True)

    def _judge(self, jobs: list[_Job], flagged: FlaggedWords) -> tuple[list[list[Finding]], list[File]]:
        documents, occurrences, disturbed = [], [], []
        for job in jobs:
            content = read(job.file)
            if content[0].digest != job.file.digest:
                batch, _ = survey(self.checker.detector.lexicon, [content])
                [job] = _jobs(batch, {}, KeyIndex(flagged.keys), KeyIndex(flagged.keys))
                disturbed.append(job.file)
            documents.append(document_of(*content))
            occurrences.append(job.occurrences)
        numbers = np.repeat(np.arange(len(jobs)), list(map(len, occurrences)))
        located = np.column_stack([numbers, np.concatenate(occurrences)])
        return self.checker.check_in_tree(documents, located, flagged, self.min_confidence, self.depth), disturbed


def _recognised(file: File, known: File | None) -> File:
    """The file with its digest, if it was there before. It is read only if its stamp does not vouch for it."""
    if known is None:
        return file
    return known if file.stamp == known.stamp != UNTRUSTED else read(file)[0]


def _same(file: File, other: File | None) -> bool:
    return other is not None and file.digest == other.digest


def _jobs(batch: Survey, known: dict[str, File], flagged_words: KeyIndex, revised: KeyIndex) -> list[_Job]:
    """The files of a batch that are new, have changed, or use a word whose proposals have changed."""
    keys, sightings = scoped(batch.tally["key"], np.zeros(1, int)), batch.sightings
    due = {number for number, file in enumerate(batch.files) if not _same(file, known.get(file.path))}
    if len(due) < len(batch.files):
        due.update(sightings["file"][(revised.find(keys) >= 0)[sightings["row"]]].tolist())
    if not due:
        return []
    rows = flagged_words.find(keys)[sightings["row"]]
    rows, sightings = rows[rows >= 0], sightings[rows >= 0]
    occurrences = np.stack([sightings["start"], sightings["start"] + sightings["length"], rows], 1)
    edges = np.searchsorted(sightings["file"], np.arange(len(batch.files) + 1)).tolist()
    return [_Job(batch.files[number], occurrences[edges[number] : edges[number + 1]]) for number in sorted(due)]
