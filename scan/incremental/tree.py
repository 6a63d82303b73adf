"""Files that share a vocabulary. Any of them gets the findings that a scan of them all would give it."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from typomine.model.findings import Finding
from typomine.scan.incremental.cache import Entry
from typomine.scan.incremental.cache_format import pack_census, pack_verdicts, unpack_census, unpack_verdicts
from typomine.scan.incremental.engine import Engine, FileResult, Progress, Strictness, unseen
from typomine.scan.incremental.judging import Judge, TreeFindings
from typomine.scan.incremental.reader import File, FileReader
from typomine.scan.incremental.survey import Census, recounted, survey
from typomine.scan.results import Skip
from typomine.spans.usage import Usage, merge

OPEN_FILES = 16  # for so many, an edit counts no other file again


class Tree:
    """Making one counts the words of `paths`, which start at the reader's root. Only one with a `name` is cached."""

    def __init__(
        self, engine: Engine, reader: FileReader, paths: Iterable[str], name: str | None, progress: Progress = unseen
    ) -> None:
        self.root = reader.root
        self._engine = engine
        self._reader = reader
        self._name = name
        entry = self._entry("census")
        old = (entry and entry.load(unpack_census)) or Census()
        self._census = recounted(old, reader.current(paths, old.files), reader, engine, progress)
        if entry and self._census is not old:
            entry.save(pack_census(self._census))
        self._usage_without = lru_cache(OPEN_FILES)(self._count_without)

    def check(
        self, paths: Sequence[str], strictness: Strictness, name: str | None = None, progress: Progress = unseen
    ) -> list[FileResult]:
        """The results of some of its files, less the clean ones. They are cached if the choice has a `name`."""
        entry = (
            None
            if name is None
            else self._entry(name, *self._engine.runtime, *strictness, self._engine.options.tells_prose)
        )
        old = (entry and entry.load(unpack_verdicts)) or TreeFindings()
        judge = Judge(self._engine, strictness, self._reader.read)
        verdicts = judge.updated(old, self._census, paths, progress)
        if entry and verdicts is not old and not judge.disturbed:
            entry.save(pack_verdicts(verdicts))
        files = self._census.files | {file.path: file for file in judge.disturbed}
        return _results(map(files.__getitem__, paths), verdicts.findings)

    def check_texts(self, texts: Mapping[str, str], strictness: Strictness) -> list[FileResult]:
        """The results that the files would get if they held these texts."""
        contents = {path: self._reader.given(path, text) for path, text in texts.items()}
        batch, usage = survey(self._engine.checker.detector.lexicon, list(contents.values()))
        rest = self._usage_without(frozenset(self._census.files.keys() & texts.keys()))
        judge = Judge(self._engine, strictness, lambda file: contents[file.path])
        verdicts = judge.updated(TreeFindings(), Census([batch], merge([rest, usage]), is_partial=True), texts, unseen)
        return _results(batch.files, verdicts.findings)

    def _count_without(self, paths: frozenset[str]) -> Usage:
        others = {path: file for path, file in self._census.files.items() if path not in paths}
        return recounted(self._census, others, self._reader, self._engine, unseen).usage

    def _entry(self, *key: object) -> Entry | None:
        if self._name is None or not self._engine.options.cache:
            return None
        return Entry([self._name, *self._reader, *key], self._engine.options.model, self._engine.version)


def _results(files: Iterable[File], findings: dict[str, list[Finding]]) -> list[FileResult]:
    return [
        FileResult(file.path, findings.get(file.path, []), file.problem, Skip(file.skip) if file.skip else None)
        for file in files
        if file.skip or file.problem or file.path in findings
    ]
