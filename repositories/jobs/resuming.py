"""Running a job on many sources into one folder, so that a rerun does only what is missing or out of date.

Each source has a record: what was read, with which options, and the digest of each file that came of it. A result is
reused only if all three still hold. Workers send their files back, so a cluster needs no shared folder.
"""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from typomine.errors import TypomineError
from typomine.repositories.files import reason
from typomine.repositories.jobs.pools import run_jobs
from typomine.repositories.jobs.versions import SourceVersion
from typomine.repositories.sources import Source
from typomine.repositories.writing import write_atomically

type SourceRecord = dict[str, Any]


class Product(NamedTuple):
    """What a job made of one source."""

    revision: str
    files: dict[str, bytes]  # by their paths in the output folder
    details: dict[str, Any]  # for the record
    final: bool  # the same revision cannot give more, as it would if a clone were deepened or a folder edited


class Finished(NamedTuple):
    source: Source  # under the name that it has in the folder
    record: SourceRecord | Exception
    reused: bool = False


class SourceJob(ABC):
    """It is sent to the workers, so it must be picklable."""

    records: ClassVar[str]  # the subfolder for them
    format_version: ClassVar[int]
    keeps_outdated: ClassVar[bool]  # whether a source that fails keeps its earlier files

    @property
    @abstractmethod
    def options(self) -> dict[str, Any]:
        """All that a result depends on, apart from its source."""

    @abstractmethod
    def files_for(self, name: str) -> list[str]:
        """Those that it may write for a source."""

    @abstractmethod
    def version(self, source: Source) -> SourceVersion: ...

    @abstractmethod
    def run(self, source: Source) -> Product: ...

    def recognises(self, file: Path) -> bool:
        """Whether a file that no record lists is evidently this job's."""
        return False

    def is_whole(self, out: Path, name: str, record: SourceRecord) -> bool:
        """For a record without digests, as release 0.1 wrote them: whether its files can be reused."""
        return False


@dataclass(frozen=True)
class _Task:
    source: Source
    known: SourceVersion | None  # of a result that can be reused if the source has not changed


def _attempt(job: SourceJob, task: _Task) -> tuple[Product, str | None] | None:
    """A product and the state of the source that it holds for, or None if the known result is current."""
    now = job.version(task.source)  # before the work, so that a change during it shows in the next run
    if task.known and task.known.holds_for(now):
        return None
    product = job.run(task.source)
    return product, None if product.final else now.state or "unknown"


class ResumableRun:
    def __init__(self, job: SourceJob, out: Path) -> None:
        self._job, self._out = job, out
        try:
            (out / job.records).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TypomineError(f"cannot write to {out}: {reason(error)}") from error

    def all(self, sources: list[Source], workers: int | None, scheduler: str | None) -> Iterator[Finished]:
        """Each source as it finishes. One that fails stops no other."""
        tasks = list(map(self._task, sources))
        for task, result in run_jobs(partial(_attempt, self._job), tasks, workers=workers, scheduler=scheduler):
            try:
                finished = self._failed(task, result) if isinstance(result, Exception) else self._finish(task, result)
            except TypomineError as error:
                finished = self._failed(task, error)
            yield finished

    def one(self, source: Source) -> Finished:
        """In this process. A failure is raised."""
        task = self._task(source)
        return self._finish(task, _attempt(self._job, task))

    def _task(self, source: Source) -> _Task:
        source = self._named_apart(source)
        record = self._read(source) or {}
        if not record or not self._job.options.items() <= record.items() or not self._is_whole(source, record):
            return _Task(source, None)
        return _Task(source, SourceVersion(record["revision"], record.get("state")))

    def _named_apart(self, source: Source) -> Source:
        """An earlier run may have given this name to another source, whose files must not be overwritten."""
        record, longer = self._read(source), source.with_longer_name()
        if record is None:
            return source if self._read(longer) is None else longer
        pinned_there = source.commit and str(record.get("revision")).startswith(source.commit)
        return source if pinned_there or record.get("source", source.label) in source.aliases else longer

    def _is_whole(self, source: Source, record: SourceRecord) -> bool:
        if record.keys().isdisjoint(("files", "checksum")):
            return self._job.is_whole(self._out, source.name, record)
        return _is_sound(record) and all(_digest(self._out / name) == held for name, held in record["files"].items())

    def _finish(self, task: _Task, result: tuple[Product, str | None] | None) -> Finished:
        source = task.source
        if result is None:
            if record := self._read(source):
                return Finished(source, record, reused=True)
            raise TypomineError("its record was removed during the run")
        product, state = result
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in product.files.items()}
        own = self._own_files(source)
        for name in (*digests, self._record_name(source)):
            # A run that was killed before its record may have left the very same file.
            if name not in own and (self._out / name).exists() and _digest(self._out / name) != digests.get(name, ""):
                raise not_ours(self._out / name)
        record = {"format": self._job.format_version, "source": source.label, "revision": product.revision}
        record |= self._job.options | product.details | {"state": state, "files": digests}
        record["checksum"] = _checksum(record)
        for name, content in product.files.items():
            write_result(self._out / name, content)
        self._remove(own - {*digests, self._record_name(source)})
        write_result(self._out / self._record_name(source), (json.dumps(record, indent=2) + "\n").encode())
        return Finished(source, record)

    def _failed(self, task: _Task, error: Exception) -> Finished:
        if not self._job.keeps_outdated:
            self._remove(self._own_files(task.source))
        elif revision := (self._read(task.source) or {}).get("revision"):
            error = TypomineError(f"{str(error) or repr(error)} (its earlier result, of {revision!s:.10}, is kept)")
        return Finished(task.source, error)

    def _own_files(self, source: Source) -> set[str]:
        """Those that an earlier run wrote for the source, its record among them."""
        record, possible = self._read(source), self._job.files_for(source.name)
        own = {name for name in possible if self._job.recognises(self._out / name)}
        if record is None:
            return own
        listed = record["files"] if _is_sound(record) else possible
        inside = (name for name in listed if Path(name).parts[1:] == (source.name + Path(name).suffix,))
        return own | {name for name in inside if name[0].isalpha()} | {self._record_name(source)}

    def _remove(self, names: set[str]) -> None:
        for name in names:
            (self._out / name).unlink(missing_ok=True)

    def _record_name(self, source: Source) -> str:
        return f"{self._job.records}/{source.name}.json"

    def _read(self, source: Source) -> SourceRecord | None:
        """Empty if the record is damaged. None if there is none, or if the file is something else."""
        path, ours = self._out / self._record_name(source), self._job.format_version
        try:
            record = json.loads(path.read_bytes())
        except OSError:
            return None
        except ValueError:
            return {}
        version = record.get("format", record.get("version")) if isinstance(record, dict) else None
        if isinstance(version, int) and version != ours:
            raise TypomineError(f"{path} has format version {version}; this typomine reads {ours}. Use a new folder")
        return dict(record) if version == ours and not record.keys().isdisjoint(("revision", "outcome")) else None


def not_ours(file: Path) -> TypomineError:
    return TypomineError(f"{file} is in the way, and typomine has no record of writing it; move it or change --out")


def write_result(file: Path, content: bytes) -> None:
    try:
        write_atomically(file, content)
    except TypomineError as error:
        raise TypomineError(f"cannot write {file}: {error}") from error


def _digest(file: Path) -> str | None:
    with suppress(OSError), file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
    return None


def _checksum(record: SourceRecord) -> str:
    return hashlib.sha256(json.dumps(record | {"checksum": None}, sort_keys=True).encode()).hexdigest()


def _is_sound(record: SourceRecord) -> bool:
    return record.get("checksum") == _checksum(record)
