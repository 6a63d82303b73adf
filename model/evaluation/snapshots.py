"""Writing out the repositories of the benchmark as they were when their labelled typos still stood."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

import platformdirs

from typomine.errors import TypomineError
from typomine.model.evaluation.labels import Label, read_labels, stays_inside
from typomine.repositories.clones import open_history
from typomine.repositories.folders import replacing
from typomine.repositories.git import files_of, read_blobs
from typomine.repositories.sources import Source, parse_sources

# The spell checkers' own settings are left out, so that every checker runs on its defaults.
_SETTINGS_FILE = re.compile(r"(^|/)([._]?typos\.toml|\.codespellrc|\.?cspell[.\w]*)$", re.IGNORECASE)
_SETTINGS_SECTION = re.compile(rb"^\[(?:tool\.|\w+\.metadata\.)?(?:codespell|typos)", re.MULTILINE)


def default_folder(split: str) -> Path:
    return platformdirs.user_cache_path("typomine", appauthor=False) / "benchmark" / Path(split).stem


def write_snapshots(
    split: str,
    clones: Path | None,
    out: Path,
    *,
    only: Collection[str] = (),
    progress: Callable[[int, int], None] | None = None,
) -> list[Path]:
    """A folder in `out` for each repository of the split, or for `only` those. One that is whole is left alone.

    A repository that the folder `clones` does not hold is fetched from GitHub.
    """
    if any((above / ".git").exists() for above in [out.resolve(), *out.resolve().parents]):
        raise TypomineError(f"{out} is inside a git repository, which changes what the checkers read; choose another")
    snapshots = read_labels(split, only)
    for done, (name, labels) in enumerate(snapshots.items(), 1):
        [source] = parse_sources([f"https://github.com/{labels[0].repo}@{labels[0].commit}"], clones)
        try:
            _write(source, labels, out / name)
        except TypomineError as error:
            raise TypomineError(f"no snapshot of {labels[0].repo}: {error}") from error
        if progress:
            progress(done, len(snapshots))
    return [out / name for name in snapshots]


def _write(source: Source, labels: list[Label], folder: Path) -> None:
    labelled = all(label.line_in(folder) is not None for label in labels)
    if labelled and not source.clone:  # a snapshot appears in one step, so it is not worth a fetch to compare it
        return
    with open_history(source, shallow=True) as (git_dir, commit):
        listed = {path.decode(errors="replace"): blob for path, blob in files_of(git_dir, commit).items()}
        listed = {path: blob for path, blob in listed.items() if stays_inside(path) and not _SETTINGS_FILE.search(path)}
        present = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}
        if others := present - listed.keys():
            raise TypomineError(f"{folder / min(others)} is no file of that snapshot; move it or choose another folder")
        held = {path: blob for path, blob in listed.items() if blob}
        if labelled and present >= held.keys():
            return
        folder.parent.mkdir(parents=True, exist_ok=True)
        with replacing(folder) as new:
            for batch in read_blobs(git_dir, list(held.items())):
                for path, content in batch:
                    (new / path).parent.mkdir(parents=True, exist_ok=True)
                    (new / path).write_bytes(_SETTINGS_SECTION.sub(b"[unused", content))
