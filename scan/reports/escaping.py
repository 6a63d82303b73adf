"""Keeping a scanned project's text from acting on whatever shows it."""

import json
import re
from typing import Any

# Control characters, those that reorder or break lines, undecodable bytes, and the two ways in which a line of a log
# becomes a command to GitHub Actions.
_ACTIVE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]|(?<=##)\\[|^\\s*:(?=:)"
)


def printable(text: str) -> str:
    """One line, with every character that could do something shown as its escape."""
    if text.isprintable() and "##[" not in text and "::" not in text:  # the usual case, and far quicker to tell
        return text
    return _ACTIVE.sub(lambda match: "".join(map(_escape, match[0])), text)


def _escape(character: str) -> str:
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:  # how `decode` keeps a byte that is not UTF-8
        code -= 0xDC00
    return f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}"


def as_json(value: Any, indent: int | None = None) -> str:
    """ASCII only. `##[` can occur only inside a string, where the escape means the same."""
    return json.dumps(value, indent=indent).replace("##[", "##\\u005b")
