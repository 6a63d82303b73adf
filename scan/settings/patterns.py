"""Regular expressions from a scanned project, which is not trusted to write ones that finish."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic

from typomine.errors import TypomineError

SPARE_SECONDS = 5.0
SECONDS_PER_CHARACTER = 2e-6  # many times what a sound pattern needs
MOST_REPEATS = 500_000


@dataclass
class RegexQuota:
    """What all the patterns of one scan may still spend. Time is earned by reading text, so it grows linearly."""

    seconds: float = SPARE_SECONDS
    repeats: int = MOST_REPEATS


class Pattern:
    def __init__(self, source: str, origin: str, quota: RegexQuota) -> None:
        import regex  # slow to import, and many projects have no pattern

        self._origin = origin
        self._quota = quota
        quota.repeats -= _unrolled_size(source) - len(source)
        if quota.repeats < 0:
            raise TypomineError(f"{origin} repeats too much; lower its counts")
        try:
            self._compiled = regex.compile(source)
        except (regex.error, RecursionError, ValueError, KeyError) as error:
            raise TypomineError(f"{origin} is not valid: {error}") from error

    def covers(self, text: str) -> bool:
        return self._timed(text, lambda seconds: self._compiled.fullmatch(text, timeout=seconds)) is not None

    def occurs_in(self, text: str) -> bool:
        return self._timed(text, lambda seconds: self._compiled.search(text, timeout=seconds)) is not None

    def ranges(self, text: str) -> list[tuple[int, int]]:
        """Where it matches, in order, without the empty matches."""
        return self._timed(
            text, lambda seconds: [match.span() for match in self._compiled.finditer(text, timeout=seconds) if match[0]]
        )

    def _timed[Result](self, text: str, match: Callable[[float], Result]) -> Result:
        self._quota.seconds += (len(text) + 100) * SECONDS_PER_CHARACTER
        started = monotonic()
        try:
            return match(max(self._quota.seconds, 0.01))
        except (TimeoutError, MemoryError) as error:
            raise TypomineError(f"{self._origin} takes too long to match; simplify it") from error
        finally:
            self._quota.seconds -= monotonic() - started


def _unrolled_size(source: str) -> int:
    """An upper bound on the compiled size. `regex` copies out every required repeat, and has no timeout for that."""
    bare = "".join(source.split())
    verbose = re.search(r"\(\?\w*x", bare) is not None  # a comment may then stand between a group and its count
    counts = [
        (max(1, int(digits[:10])), verbose or group) for group, digits in re.findall(r"(\)?)\{0*(\d+)(?=[,}#])", bare)
    ]
    of_groups = math.prod([count + 1 for count, group in counts if group][:64]) * 2 ** min(bare.count(")+"), 64)
    size: int = (len(source) + sum(count for count, group in counts if not group)) * of_groups
    return size


def from_rust(source: str) -> str:
    """A pattern of Rust's regex crate, which typos uses, in the syntax of Python's `regex`."""

    def translate(match: re.Match[str]) -> str:
        if match["code"]:
            return rf"\U{match['code']:0>8}"
        if match["flags"]:  # R asks for CRLF line ends, which are always handled; here it would mean recursion
            flags = match["flags"].replace("R", "").removesuffix("-")
            return f"(?{flags}{match['end']}" if flags or match["end"] == ":" else ""
        return {r"\z": r"\Z", r"\<": r"\m", r"\>": r"\M"}.get(match[0], match[0])

    return "(?V1)" + re.sub(
        r"\\[xuU]\{(?P<code>[0-9A-Fa-f]{1,8})\}|\\.|\(\?(?P<flags>[imsRux-]+)(?P<end>[:)])", translate, source
    )
