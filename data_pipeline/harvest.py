"""The job that harvests one source into a folder, and the report that lets a rerun skip it."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path

from typomine.data_pipeline.history.changes import Change
from typomine.data_pipeline.history.commits import choose_commits, is_shallow, read_changes
from typomine.data_pipeline.history.patches import read_patches
from typomine.data_pipeline.mining.miner import mine
from typomine.data_pipeline.pairs import FORMAT_VERSION, write_pairs
from typomine.data_pipeline.snapshot import write_snapshot
from typomine.errors import TypomineError
from typomine.repositories.clones import open_history
from typomine.repositories.git import GitError
from typomine.repositories.jobs import run_jobs
from typomine.repositories.sources import Source, read_text
from typomine.repositories.writing import replacing_file


@dataclass(frozen=True, slots=True)
class HarvestReport:
    """What was read and what came of it. It is written last, so it also marks the source as done."""

    source: str
    revision: str  # the commit, or a patch's SHA-256
    silent: int  # how many commits that do not mention typos were allowed
    commits: int
    kinds: dict[str, int] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def pairs(self) -> int:
        return sum(self.kinds.values())


def harvest_all(
    sources: list[Source], out: Path, *, silent: int = 0, workers: int | None = None, scheduler: str | None = None
) -> Iterator[tuple[Source, HarvestReport | Exception]]:
    """Harvest each source, and yield its report or its error as it finishes."""
    out = out.resolve()
    try:
        for folder in ("pairs", "reports"):
            (out / folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TypomineError(f"cannot write to {out}: {error.strerror}") from error
    named = [_named_apart(source, out) for source in sources]
    return run_jobs(partial(harvest_source, out=out, silent=silent), named, workers=workers, scheduler=scheduler)


def harvest_source(source: Source, out: Path, silent: int = 0) -> HarvestReport:
    """Write a source's pairs, prose, word counts and report, unless `out` has them for the same revision."""
    earlier = _read_report(source, out)
    current = earlier if earlier and earlier.silent == silent and _has_pairs(earlier, source, out) else None
    if source.is_url and current and current.revision.startswith(source.commit or ""):
        return current
    if not source.is_url and not Path(source.location).is_dir():
        data = read_text(Path(source.location)).encode(errors="replace")  # Parquet cannot hold stray bytes
        if not (changes := list(read_patches(data.decode()))):
            raise TypomineError("it holds no patch that can be read")
        start = HarvestReport(source.label, hashlib.sha256(data).hexdigest(), silent, len(changes))
        return _mine_and_save(source, out, changes, Counter(), start)
    with open_history(source) as (git_dir, head):
        warnings = _snapshot(source, out, git_dir, head, stale=earlier is not None and earlier.revision != head)
        if current and current.revision == head:
            return current
        if is_shallow(git_dir):
            warnings.append("it is a shallow clone; `git fetch --unshallow` brings the rest of its history")
        commits = choose_commits(git_dir, head, silent)
        dropped: Counter[str] = Counter()
        start = HarvestReport(source.label, head, silent, len(commits), warnings=warnings)
        return _mine_and_save(source, out, read_changes(git_dir, commits, dropped), dropped, start)


def _snapshot(source: Source, out: Path, git_dir: Path, head: str, *, stale: bool) -> list[str]:
    """Write the prose and word counts unless they are there. A failure is a warning, as the pairs are still good."""
    text, words = (out / folder / f"{source.name}.parquet" for folder in ("text", "words"))
    if stale or not (text.exists() and words.exists()):
        try:
            write_snapshot(git_dir, head, text, words)
        except GitError:
            return ["its prose was not saved, because git cannot read all the files of its last commit"]
    return []


def _mine_and_save(
    source: Source, out: Path, changes: Iterable[Change], dropped: Counter[str], start: HarvestReport
) -> HarvestReport:
    pairs = mine(changes, source.name, dropped)
    losses = [f"{loss}s skipped: {dropped[loss]}" for loss in ("missing blob", "unreadable commit") if dropped[loss]]
    kinds = Counter(pair.kind for pair in pairs)
    report = replace(start, kinds=dict(kinds), dropped=dict(+dropped), warnings=start.warnings + losses)
    file = out / "pairs" / f"{source.name}.parquet"
    if pairs:
        with replacing_file(file) as unfinished:
            write_pairs(pairs, unfinished)
    else:  # `datasets` cannot read a file without rows
        file.unlink(missing_ok=True)
    with replacing_file(out / "reports" / f"{source.name}.json") as unfinished:
        unfinished.write(json.dumps({"format": FORMAT_VERSION, **asdict(report)}, indent=2).encode() + b"\n")
    return report


def _has_pairs(report: HarvestReport, source: Source, out: Path) -> bool:
    return not report.pairs or (out / "pairs" / f"{source.name}.parquet").exists()


def _named_apart(source: Source, out: Path) -> Source:
    """An earlier run may have given this name to another source, whose files must not be overwritten."""
    earlier = _read_report(source, out)
    if earlier is not None and earlier.source == source.label:
        return source
    longer = source.with_longer_name()
    return longer if earlier is not None or _read_report(longer, out) else source


def _read_report(source: Source, out: Path) -> HarvestReport | None:
    file = out / "reports" / f"{source.name}.json"
    try:
        fields = dict(json.loads(file.read_bytes()))
        if (version := fields.pop("format", None)) != FORMAT_VERSION:
            raise TypomineError(
                f"{file} has format {version}, and this typomine writes {FORMAT_VERSION}; use a new folder"
            )
        return HarvestReport(**fields)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError) as error:
        raise TypomineError(f"{file} is damaged ({error}); delete it to harvest that source again") from error
