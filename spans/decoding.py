"""Bytes as text."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE

import webencodings

HEAD = 8192  # a NUL among so many first characters marks a binary file


def decode(data: bytes) -> tuple[str, str] | None:
    """The text without its byte-order mark and the name of its codec, or None for a binary file.

    Bytes that are not UTF-8 become lone surrogates, which encode back to the same bytes.
    """
    if data.find(0, 0, HEAD) >= 0 and not data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        return None  # decoding a binary file is slow
    try:
        text, encoding = webencodings.decode(data, "utf-8", errors="surrogateescape")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text[:HEAD] else (text, encoding.codec_info.name)
