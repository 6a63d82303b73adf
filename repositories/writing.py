"""Writing a file whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from typomine.errors import TypomineError
from typomine.repositories.files import Stamp, reason, stamp

UNFINISHED_SUFFIX = ".typomine-part"


@contextmanager
def replacing_file(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which then takes the place of `path` in one step, with the same mode and owner."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{os.urandom(8).hex()}{UNFINISHED_SUFFIX}")
    try:
        with unfinished.open("xb") as file:
            if path.exists():
                _copy_metadata(path, unfinished)
            yield file
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, unchanged_since: Stamp | None = None) -> None:
    """Replace a user's file, so that it also survives a power cut. A symbolic link is refused."""
    try:
        if path.is_symlink():
            raise TypomineError("it is a symbolic link")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise TypomineError("it is not a writable file")
        with replacing_file(path) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if unchanged_since is not None and stamp(str(path)) != unchanged_since:
                raise TypomineError("it changed after it was read")
    except OSError as error:
        raise TypomineError(reason(error)) from error


def _copy_metadata(source: Path, target: Path) -> None:
    if hasattr(os, "chown"):
        status = source.stat()
        with suppress(PermissionError):  # only root may give a file away
            os.chown(target, status.st_uid, status.st_gid)
    shutil.copystat(source, target)
    os.utime(target)  # build tools must see the change
