"""The files of a tree: whether they have changed, and the text in them that is to be checked."""

import os
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from typomine.errors import TypomineError
from typomine.model.checker import checked_text
from typomine.model.findings import Document
from typomine.repositories.files import TooLargeError, read_bytes
from typomine.repositories.vendored import is_minified, unminified_name
from typomine.scan.results import Skip
from typomine.spans.decoding import HEAD, decode
from typomine.spans.kinds import Span
from typomine.spans.syntax.languages import DUMP_FORMATS, UNKNOWN, is_checked, language_of

SETTLED_NS = 2 * 10**9  # the coarsest file times: a file written since then could be written again and look the same
UNTRUSTED = 0
_PRINTABLE = bytes(range(32, 127)) + b"\t\n\r"


class File(NamedTuple):
    path: str  # from the tree's root
    size: int = 0
    stamp: int = UNTRUSTED  # changes whenever the file does, unless it is UNTRUSTED
    digest: int = 0  # of the content, once that has been read
    problem: str | None = None
    skip: str | None = None  # a `Skip`


class Content(NamedTuple):
    file: File
    document: Document  # empty if the file is passed over or cannot be read
    checked: str = ""  # its text as the checker reads it


class FileReader(NamedTuple):
    root: str = ""  # ends with a slash
    minified: bool = False  # whether such files are checked

    def current(self, paths: Iterable[str], known: Mapping[str, File]) -> dict[str, File]:
        """The files as they are now. One that is `known` is read only if its stamp does not vouch for it."""
        settled, root, files = time.time_ns() - SETTLED_NS, self.root, {}
        for path in paths:
            try:
                status = os.stat(root + path)  # noqa: PTH116 (a Path for each file is slow)
                size, modified, changed = status.st_size, status.st_mtime_ns, status.st_ctime_ns
                trusted = modified < settled and changed < settled
                stamp = hash((status.st_ino, size, modified, changed)) if trusted else UNTRUSTED
            except OSError:
                size, stamp = 0, UNTRUSTED
            if (before := known.get(path)) is None:
                files[path] = File(path, size, stamp)
            elif stamp == before.stamp != UNTRUSTED:
                files[path] = before
            else:
                files[path] = self.read(File(path, size, stamp)).file
        return files

    def read(self, file: File) -> Content:
        path = file.path
        if skip := self._skip_by_name(path):
            return Content(File(path, 0, file.stamp, skip=skip), Document("", path))
        try:
            data = read_bytes(self.root + path)
        except TypomineError as error:
            if isinstance(error, TooLargeError) and language_of(path).name in DUMP_FORMATS:
                return Content(File(path, 0, file.stamp, skip=Skip.DATA), Document("", path))
            return Content(File(path, problem=str(error)), Document("", path))
        digest = xxh3_64_intdigest(data) >> 1  # it is stored as a signed number
        if decoded := decode(data):
            return self._of_text(File(path, file.size, file.stamp, digest), decoded[0])
        return Content(File(path, 0, file.stamp, digest, None, binary_skip(path, data)), Document("", path))

    def given(self, path: str, text: str) -> Content:
        """A text that stands in for the file's own."""
        if skip := self._skip_by_name(path):
            return Content(File(path, skip=skip), Document("", path))
        return self._of_text(File(path, len(text)), text)

    def _skip_by_name(self, path: str) -> Skip | None:
        if is_minified(path):
            return None if self.minified else Skip.MINIFIED
        return None if is_checked(path) else Skip.DATA

    def _of_text(self, file: File, text: str) -> Content:
        if not self.minified and is_minified(file.path, text):
            return Content(file._replace(size=0, skip=Skip.MINIFIED), Document("", file.path))
        document = Document(text, unminified_name(file.path) if self.minified else file.path)
        if not (checked := checked_text(document)) and text:
            return Content(file._replace(size=0, skip=Skip.GENERATED), Document("", file.path))
        return Content(file, document, checked)


def binary_skip(path: str, data: bytes) -> Skip:
    """Tells what people wrote, and a NUL spoils, from a file that was never text."""
    if (language := language_of(path)) is UNKNOWN:
        return Skip.BINARY
    head = data[:HEAD].replace(b"\0", b"")
    mostly_text = 20 * len(head.translate(None, _PRINTABLE)) < len(head)
    return Skip.GARBLED if mostly_text or language.rest is Span.DOC else Skip.BINARY
