"""Bytes as text."""

import webencodings


def decode(data: bytes) -> tuple[str, str] | None:
    """The text without its byte-order mark and the name of its codec, or None for a binary file.

    Bytes that are not UTF-8 become lone surrogates, which encode back to the same bytes.
    """
    try:
        text, encoding = webencodings.decode(data, "utf-8", errors="surrogateescape")
    except UnicodeDecodeError:
        return None
    return None if "\0" in text[:8192] else (text, encoding.codec_info.name)
