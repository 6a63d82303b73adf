"""What a model, or a folder of shards, says about where it came from."""

import json
from pathlib import Path
from typing import Any

from typomine.errors import TypomineError
from typomine.repositories.writing import replacing_file

FORMAT_VERSION = 1
RECORD_FILE = "training.json"


def write_record(file: Path, repositories: list[str], **details: Any) -> None:
    record = {"format": FORMAT_VERSION, **details, "repositories": sorted(set(repositories))}
    with replacing_file(file) as unfinished:
        unfinished.write(f"{json.dumps(record, indent=2)}\n".encode())


def read_record(file: Path) -> dict[str, Any]:
    try:
        record = dict(json.loads(file.read_bytes()))
        if (version := record.get("format")) != FORMAT_VERSION:
            raise TypomineError(f"{file} has format {version}; this typomine reads {FORMAT_VERSION}")
        return record | {"repositories": [str(name) for name in record["repositories"]]}
    except (ValueError, TypeError, KeyError) as error:
        raise TypomineError(f"{file} is damaged: {error}") from error


def learned_from(model: Path) -> list[str] | None:
    """The repositories that a model learned from, if it says."""
    return read_record(model / RECORD_FILE)["repositories"] if (model / RECORD_FILE).exists() else None


def is_among(name: str, names: list[str]) -> bool:
    """A clone's folder has no owner in its name, so `flask` is taken to be `pallets+flask`."""
    owner, _, project = name.lower().rpartition("+")
    others = (other.lower().rpartition("+") for other in names)
    return any(project == theirs and (owner == whose or not owner or not whose) for whose, _, theirs in others)
