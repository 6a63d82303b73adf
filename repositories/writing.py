"""Writing a file whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from typomine.errors import TypomineError
from typomine.repositories.files import Stamp, reason, stamp

UNFINISHED_SUFFIX = ".typomine-part"
_OPEN_FILES = Path("/proc/self/fd")


@contextmanager
def replacing_file(path: Path) -> Iterator[BinaryIO]:
    """A file to write to, which then takes the place of `path` in one step, with its mode and, if allowed, owner."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{os.urandom(8).hex()}{UNFINISHED_SUFFIX}")
    try:
        with _opened(unfinished) as (file, reached_by):
            if path.exists():
                _copy_metadata(path, reached_by)
            yield file
            file.flush()
            if reached_by != unfinished:
                os.link(reached_by, unfinished, src_dir_fd=file.fileno())  # any `dir_fd` makes it follow /proc's link
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, unchanged_since: Stamp | None = None) -> None:
    """Replace a user's file, so that it also survives a power cut. It is refused if the file would change hands."""
    try:
        if path.is_symlink():
            raise TypomineError("it is a symbolic link")
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise TypomineError("it is not a writable file")
        with replacing_file(path) as file:
            if path.exists() and _owner(path.stat()) != _owner(os.fstat(file.fileno())):
                raise TypomineError("it belongs to another user or group, and would become yours")
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
            if unchanged_since is not None and stamp(str(path)) != unchanged_since:
                raise TypomineError("it changed after it was read")
    except OSError as error:
        raise TypomineError(reason(error)) from error


def can_be_replaced(path: Path) -> bool:
    """Whether `write_atomically` can be expected to succeed."""
    if path.is_symlink() or not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
        return False
    if sys.platform == "win32" or os.geteuid() == 0:
        return True
    user, group = _owner(path.stat())
    return user == os.geteuid() and group in (os.getegid(), *os.getgroups(), path.parent.stat().st_gid)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BinaryIO, Path]]:
    """A new file and a path that reaches it. On Linux it has no name yet, so a killed process leaves nothing behind."""
    descriptor = None
    if sys.platform == "linux" and _OPEN_FILES.is_dir():
        with suppress(OSError):  # not every file system has such files
            descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    with path.open("xb") if descriptor is None else os.fdopen(descriptor, "wb") as file:
        yield file, path if descriptor is None else _OPEN_FILES / str(descriptor)


def _owner(status: os.stat_result) -> tuple[int, int]:
    return status.st_uid, status.st_gid


def _copy_metadata(source: Path, target: Path) -> None:
    if hasattr(os, "chown"):
        with suppress(PermissionError):  # only root may give a file away
            os.chown(target, *_owner(source.stat()))
    shutil.copystat(source, target)
    os.utime(target)  # build tools must see the change
