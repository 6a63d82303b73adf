"""A record of the findings that a project has accepted for now, so that only new ones are reported."""

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path

from typomine.errors import TypomineError
from typomine.repositories.files import read_text
from typomine.repositories.writing import write_atomically
from typomine.scan.results import Report

VERSION = 1


def subtract(report: Report, path: Path) -> None:
    """Take the recorded findings out of the report. A line that has been copied since counts as new."""
    recorded, folder = _read(path), _folder(path)
    files = []
    for file in report.files:
        unused = Counter(recorded.get(_key(file.absolute, folder), ()))
        new = []
        for excerpt in file.excerpts:
            if unused[fingerprint := excerpt.fingerprint]:
                unused[fingerprint] -= 1
                report.in_baseline += 1
            else:
                new.append(excerpt)
        if new:
            files.append(replace(file, excerpts=new))
    report.files = files


def unmatched(report: Report, path: Path) -> dict[Path, int]:
    """How many entries match no finding, for each file that was checked or is gone."""
    folder = _folder(path)
    checked = {_key(absolute, folder) for absolute in report.checked}
    found = {_key(file.absolute, folder): [excerpt.fingerprint for excerpt in file.excerpts] for file in report.files}
    return {
        Path(os.path.normpath(folder / name)): number
        for name, entries in _read(path).items()
        if (name in checked or not os.path.lexists(folder / name))
        and (number := (Counter(entries) - Counter(found.get(name, ()))).total())
    }


def write(report: Report, path: Path) -> None:
    """Record the report's findings. The entries of files that this scan did not reach stay."""
    folder = _folder(path)
    checked = {_key(absolute, folder) for absolute in report.checked}
    earlier = _read(path) if os.path.lexists(path) else {}
    entries = {name: kept for name, kept in earlier.items() if name not in checked and os.path.lexists(folder / name)}
    for file in report.files:
        entries[_key(file.absolute, folder)] = sorted(excerpt.fingerprint for excerpt in file.excerpts)
    content = json.dumps({"version": VERSION, "files": dict(sorted(entries.items()))}, indent=1) + "\n"
    try:
        write_atomically(path, content.encode())
    except TypomineError as error:
        raise TypomineError(f"cannot write the baseline {path}: {error}") from error


def _read(path: Path) -> dict[str, list[str]]:
    try:
        content = json.loads(read_text(str(path)))
    except TypomineError as error:
        raise TypomineError(f"cannot read the baseline {path}: {error}") from error
    except (ValueError, RecursionError) as error:
        raise TypomineError(f"{path} is not a baseline: {error}") from error
    match content:
        case {"version": version} if "files" in content and version != VERSION:
            raise TypomineError(f"the baseline {path} has format version {version!r}; this typomine reads {VERSION}")
        case {"version": _, "files": dict(files)} if all(map(_is_entry, files.values())):
            return files
    raise TypomineError(f"{path} is not a baseline; --write-baseline makes one")


def _is_entry(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _folder(path: Path) -> Path:
    return Path(os.path.realpath(path.parent))


def _key(absolute: str, folder: Path) -> str:
    try:
        return os.path.relpath(absolute, folder).replace(os.sep, "/")
    except ValueError:  # it is on another drive
        return absolute
