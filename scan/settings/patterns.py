"""Regular expressions from a scanned project, which is not trusted to write ones that finish."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic

from typomine.errors import TypomineError

SPARE_SECONDS = 5.0
SECONDS_PER_CHARACTER = 2e-6  # many times what a sound pattern needs
MOST_REPEATS = 500_000
_LONGEST_RUST_PATTERN = 20_000
_COUNT = r"\{0*(?P<count>\d+)(?=[,}#])"
_TOKEN = re.compile(rf"\\.|\[\^?\]?+(?:\\.|\[:\^?\w+:\]|[^\]\\]){{0,1000}}+\]|{_COUNT}|.", re.DOTALL)
_COUNT_OR_CHARACTER = re.compile(f"{_COUNT}|.")
_UNCLEAR = re.compile(r"\(\?(?:#|\w*[xV])|\[:(?!\^?\w+:\])|\[[^\]]{1000}")


@dataclass
class RegexQuota:
    """What all the patterns of one scan may still spend. Time is earned by reading text, so it grows linearly."""

    seconds: float = SPARE_SECONDS
    repeats: int = MOST_REPEATS


class _BeyondUsError(TypomineError):
    """A pattern that may be valid, but needs more time, memory or Unicode tables than there are."""


class Pattern:
    def __init__(self, source: str, origin: str, quota: RegexQuota, *, nested_sets: bool = False) -> None:
        import regex  # slow to import, and many projects have no pattern

        self.origin = origin
        self.used = False  # whether it has allowed a finding
        self._quota = quota
        if (repeats := _unrolled_size(source) - len(source)) > quota.repeats:
            raise _BeyondUsError(f"{origin} repeats too much; lower its counts")
        quota.repeats -= max(repeats, 0)
        try:
            self._compiled = regex.compile(source, regex.V1 if nested_sets else 0)
        except RecursionError as error:
            raise _BeyondUsError(f"{origin} is nested too deeply") from error
        except (regex.error, ValueError, KeyError) as error:
            refusal = _BeyondUsError if "unknown property" in str(error) else TypomineError
            raise refusal(f"{origin} is not valid: {error}") from error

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
            raise _BeyondUsError(f"{self.origin} takes too long to match; simplify it") from error
        finally:
            self._quota.seconds -= monotonic() - started


class RustPattern:
    """A pattern of typos. Rust matches any in linear time, so one that costs too much here is not the project's fault.

    It is dropped with a warning, which can only add findings.
    """

    def __init__(self, source: str, origin: str, quota: RegexQuota, warn: Callable[[str], None]) -> None:
        from typomine.scan.settings.rust_regex import from_rust

        self.used = False
        self._warn = warn
        self._pattern: Pattern | None = None
        with self._or_dropped():
            if len(source) > _LONGEST_RUST_PATTERN:
                raise _BeyondUsError(f"{origin} is longer than {_LONGEST_RUST_PATTERN:,} characters")
            self._pattern = Pattern(from_rust(source), origin, quota, nested_sets=True)

    def occurs_in(self, text: str) -> bool:
        with self._or_dropped():
            return self._pattern is not None and self._pattern.occurs_in(text)
        return False

    def ranges(self, text: str) -> list[tuple[int, int]]:
        with self._or_dropped():
            return self._pattern.ranges(text) if self._pattern else []
        return []

    @contextmanager
    def _or_dropped(self) -> Iterator[None]:
        try:
            yield
        except _BeyondUsError as error:
            self._pattern = None
            self._warn(f"{error} (the scan goes on without it)")


def _unrolled_size(source: str) -> int:
    """An upper bound on the compiled size. `regex` copies out every required repeat, and has no timeout for that."""
    # A comment or an odd set can hide a parenthesis. A count is then taken to repeat all that comes before it.
    unclear = _UNCLEAR.search(source) is not None
    sizes, last = [0], 0  # of the groups that are open, and of what a count would repeat
    for token in (_COUNT_OR_CHARACTER if unclear else _TOKEN).finditer("".join(source.split()) if unclear else source):
        if token["count"] or token[0] == "+":
            repeated = sizes[-1] if unclear and (token["count"] or last) else last
            last = min(repeated * (int((token["count"] or "1")[:10]) + 1), 10**12)
            sizes[-1] += last - repeated
        elif token[0] == "(" and not unclear:
            sizes.append(0)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
            last = int(token[0] == ")") if unclear else last
    return sum(sizes)
