"""What `--fix` would change, as a patch."""

import difflib
import os
from collections.abc import Iterator

from click import style

from typomine.repositories.files import text_of
from typomine.scan.fixing.rewriting import Correction
from typomine.scan.reports.escaping import printable


def render_diff(path: str, correction: Correction) -> Iterator[bytes]:
    """The file's own bytes, so that `git apply` takes it. UTF-16 has no such patch and is shown as UTF-8."""
    before, after = (_lines(content) for content in (correction.before, correction.after))
    old, new = (_quoted(os.fsencode(side + path.removeprefix("./").lstrip("/"))) for side in ("a/", "b/"))
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, old, new):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def for_terminal(line: bytes, coloured: bool) -> bytes:
    shown = printable(line.rstrip(b"\r\n").decode(errors="surrogateescape").expandtabs())
    colour = {"+": "green", "-": "red", "@": "cyan"}.get(shown[:1]) if coloured else None
    return (style(shown, fg=colour) if colour else shown).encode() + b"\n"


def _lines(content: bytes) -> list[bytes]:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        content = text_of(content).encode(errors="replace")
    *whole, last = content.split(b"\n")  # a lone CR ends no line of a patch
    return [line + b"\n" for line in whole] + ([last] if last else [])


def _quoted(name: bytes) -> bytes:
    """As git writes a name: in quotes and with octal escapes if it is anything but plain."""
    odd = {byte for byte in name if not 32 < byte < 127 or byte in b'"\\#'}
    return b'"%b"' % b"".join(b"\\%03o" % b if b in odd - {32} else bytes([b]) for b in name) if odd else name
