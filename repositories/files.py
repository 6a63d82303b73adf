"""Reading and writing the files of a scanned tree."""

import os
import stat

from typomine.errors import TypomineError
from typomine.spans.decoding import decode

SIZE_LIMIT = 16 * 2**20
TOO_LARGE = f"larger than the limit of {SIZE_LIMIT // 2**20} MiB; exclude it to pass over it"
_HEAD = 2**15  # enough for `decode` to tell a binary file
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

Stamp = tuple[int, int, int, int]


class TooLargeError(TypomineError):
    """A text file past the size limit."""


def read_bytes(path: str) -> bytes:
    """A regular file's content, or a TypomineError with a short reason. Never waits on a pipe.

    A binary file over the size limit is no error, as it would not be checked anyway: only its head is returned.
    """
    try:
        descriptor = os.open(path, _READ_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise TypomineError("not a regular file")
            if status.st_size <= SIZE_LIMIT:
                data = os.read(descriptor, status.st_size)
                while len(data) < status.st_size and (more := os.read(descriptor, status.st_size - len(data))):
                    data += more
                return data
            if decode(head := os.read(descriptor, _HEAD)) is None:
                return head
            raise TooLargeError(TOO_LARGE)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise TypomineError(reason(error)) from error


def text_of(data: bytes) -> str:
    if (decoded := decode(data)) is None:
        raise TypomineError("not a text file")
    return decoded[0]


def read_text(path: str) -> str:
    return text_of(read_bytes(path))


def reason(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def stamp(path: str) -> Stamp | None:
    """Changes whenever the file does. None if it is gone."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
