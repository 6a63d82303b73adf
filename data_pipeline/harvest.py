"""The job that harvests one source: its pairs, its prose and its word counts."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from typomine.data_pipeline.history.changes import Change
from typomine.data_pipeline.history.commits import choose_commits, is_shallow, read_changes
from typomine.data_pipeline.history.patches import read_patches
from typomine.data_pipeline.mining.miner import mine
from typomine.data_pipeline.pairs import FORMAT_VERSION, METADATA, as_parquet, table_of
from typomine.data_pipeline.snapshot import snapshot_tables
from typomine.errors import TypomineError
from typomine.repositories.clones import open_history
from typomine.repositories.git import GitError
from typomine.repositories.jobs.resuming import Finished, Product, ResumableRun, SourceJob, SourceRecord, write_result
from typomine.repositories.jobs.versions import SourceVersion, history_version
from typomine.repositories.sources import Source, read_text

PARTS = ("pairs", "text", "words")
CARD_FILE = "README.md"
_CARD = Path(__file__).with_name("card.md")
_SHALLOW = "it is a shallow clone; `git fetch --unshallow` brings the rest of its history"
_NO_PROSE = "its prose was not saved, because git cannot read all the files of its last commit"


@dataclass(frozen=True, slots=True)
class HarvestReport:
    """What was read and what came of it."""

    source: str
    revision: str  # the commit, or a patch's SHA-256
    silent: int  # how many commits that do not mention typos were allowed
    commits: int
    kinds: dict[str, int]
    dropped: dict[str, int]
    warnings: list[str]
    reused: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, record: SourceRecord, reused: bool = False) -> "HarvestReport":
        return cls(**{each.name: record[each.name] for each in fields(cls) if each.compare}, reused=reused)

    @property
    def pairs(self) -> int:
        return sum(self.kinds.values())


def harvest_all(
    sources: list[Source], out: Path, *, silent: int = 0, workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Source, HarvestReport | Exception]]:
    """Harvest each source that `out` lacks or holds in an older state, and yield its report or its error."""
    return ((finished.source, _outcome(finished)) for finished in _run(out, silent).all(sources, workers, scheduler))


def harvest_source(source: Source, out: Path, silent: int = 0) -> HarvestReport:
    """The same for one source, in this process. A failure is raised."""
    if isinstance(report := _outcome(_run(out, silent).one(source)), Exception):
        raise report
    return report


def has_card(out: Path) -> bool:
    """False if the folder's README is another file, which is then left as it is."""
    return b"pairs/*.parquet" in (out / CARD_FILE).read_bytes()


def _run(out: Path, silent: int) -> ResumableRun:
    run = ResumableRun(HarvestJob(silent), out)
    (out / "pairs").mkdir(exist_ok=True)
    if not (out / CARD_FILE).exists():  # people add to a card, so it is never rewritten
        write_result(out / CARD_FILE, _CARD.read_bytes())
    return run


def _outcome(finished: Finished) -> HarvestReport | Exception:
    _, record, reused = finished
    return record if isinstance(record, Exception) else HarvestReport.of(record, reused)


@dataclass(frozen=True)
class HarvestJob(SourceJob):
    records = "reports"
    format_version = FORMAT_VERSION
    keeps_outdated = True  # a lost connection must not cost hours of work

    silent: int

    @property
    def options(self) -> dict[str, Any]:
        return {"silent": self.silent}

    def files_for(self, name: str) -> list[str]:
        return [f"{part}/{name}.parquet" for part in PARTS]

    def version(self, source: Source) -> SourceVersion:
        return SourceVersion(_read_patch(source)[1]) if _is_patch(source) else history_version(source)

    def run(self, source: Source) -> Product:
        dropped: Counter[str] = Counter()
        if _is_patch(source):
            text, digest = _read_patch(source)
            if not (changes := list(read_patches(text))):
                raise TypomineError("it holds no patch that can be read")
            return _mined(source, digest, changes, len(changes), dropped, {}, [])
        with open_history(source) as (git_dir, head):
            warnings = [_SHALLOW] if is_shallow(git_dir) else []
            try:
                tables, lacking = snapshot_tables(git_dir, head)
                warnings += [f"files of its last commit that the clone lacks: {lacking}"] if lacking else []
            except GitError:  # the pairs are still good
                tables, warnings = {}, [*warnings, _NO_PROSE]
            commits = choose_commits(git_dir, head, self.silent)
            return _mined(
                source, head, read_changes(git_dir, commits, dropped), len(commits), dropped, tables, warnings
            )

    def recognises(self, file: Path) -> bool:
        with suppress(OSError, pa.ArrowException):
            return bool(METADATA.items() <= (pq.read_schema(file).metadata or {}).items())
        return False

    def is_whole(self, out: Path, name: str, record: SourceRecord) -> bool:
        with suppress(OSError, pa.ArrowException, KeyError, TypeError, AttributeError):
            report = HarvestReport.of(record)
            pairs, *prose = (out / file for file in self.files_for(name))
            if Path(report.source).is_file():  # a patch has none
                prose = []
            for file in prose:
                pq.read_table(file)
            rows = pq.read_table(pairs).num_rows if pairs.exists() else 0
            # Such a record cannot tell whether a shallow clone has been deepened since.
            return isinstance(report.revision, str) and rows == report.pairs and _SHALLOW not in report.warnings
        return False


def _is_patch(source: Source) -> bool:
    return not source.is_url and not Path(source.location).is_dir()


def _read_patch(source: Source) -> tuple[str, str]:
    """Its text and its digest."""
    data = read_text(Path(source.location)).encode(errors="replace")  # Parquet cannot hold stray bytes
    return data.decode(), hashlib.sha256(data).hexdigest()


def _mined(
    source: Source,
    revision: str,
    changes: Iterable[Change],
    commits: int,
    dropped: Counter[str],
    tables: dict[str, pa.Table],
    warnings: list[str],
) -> Product:
    pairs = mine(changes, source.name, dropped)
    losses = [f"{loss}s skipped: {dropped[loss]}" for loss in ("missing blob", "unreadable commit") if dropped[loss]]
    # `datasets` cannot read a file without rows.
    filled = {part: table for part, table in (tables | {"pairs": table_of(pairs)}).items() if table.num_rows}
    files = {f"{part}/{source.name}.parquet": as_parquet(table) for part, table in filled.items()}
    kinds = dict(Counter(pair.kind for pair in pairs))
    details = {"commits": commits, "kinds": kinds, "dropped": dict(+dropped), "warnings": warnings + losses}
    return Product(revision, files, details, final=not (warnings or losses))
