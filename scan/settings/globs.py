"""File patterns: those of `.gitignore`, which we and typos use, and those of codespell's `skip`.

The ready-made walkers stop at a file name that is not UTF-8 and read ignore files through links, so they cannot be
given an untrusted tree. Paths here are absolute and use `/`, and `base` ends with one.
"""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from typing import Protocol

from typomine.errors import TypomineError
from typomine.scan.settings.patterns import Pattern, RegexQuota

_TOKEN = re.compile(
    r"(?P<folders>(?<![^/])(?:\*{2,}/)+)|(?P<rest>(?<![^/])\*{2,}\Z)|(?P<star>\*+)|(?P<one>\?)"
    r"|\[(?P<negated>[!^]?+)(?P<members>\]?+(?:\[:\w+:\]|\\.|[^\]\\]){0,200}+)\]|\\?(?P<literal>.)",
    re.DOTALL,
)
_MEMBER = re.compile(r"(?P<named>\[:\w+:\])|\\?(?P<low>.)(?:-\\?(?P<high>.))?", re.DOTALL)
_NAMED_CLASSES = re.compile(r"\[:(?:alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit):\]")
_WILDCARDS = {"folders": "(?:[^/]+/)*", "rest": ".+", "star": "[^/]*", "one": "[^/]"}
_PLAIN, _ENDING = re.compile(r"[^*?[\\]+"), re.compile(r"\*[^*?[\\/]+")
_NOTHING = "(?!)"
_LITERALLY = r"\\.|\[[!^]?+\]?+[^\]]{0,200}+\]"  # a brace or comma in these is only a character
_INNERMOST_BRACES = re.compile(rf"{_LITERALLY}|\{{(?P<inner>(?:{_LITERALLY}|[^{{}}])*+)\}}")
_CHOICE = re.compile(rf"(?:{_LITERALLY}|[^,])++")
_MOST_EXPANDED = 500_000  # characters


class Globs(Protocol):
    def excludes(self, path: str, name: str, is_folder: bool) -> bool | None: ...


class GitignoreGlobs:
    def __init__(self, lines: Iterable[str], base: str, origin: str, quota: RegexQuota) -> None:
        self._base, self._start = base, len(base)
        globs = [glob for line in lines if not line.startswith("#") and (glob := _trimmed(line))]
        # A file can match only if its path has some glob's literal text, which is far quicker to rule out.
        literals = [_literals(glob.removeprefix("!")) for glob in globs if not glob.endswith("/")]
        self._endings = tuple(pieces[-1] for pieces in literals if pieces[-1])
        self._pieces = [max(pieces, key=len) for pieces in literals if not pieces[-1]]
        # The last match decides, so neighbours that decide alike can share a rule. Most look at the name alone.
        self._rules: list[tuple[bool, bool, _AnyGlob]] = []
        for negated, run in groupby(reversed(globs), key=lambda glob: glob.startswith("!")):
            bare = [glob.removeprefix("!") for glob in run]
            for by_name in (True, False):
                if chosen := [glob for glob in bare if ("/" not in glob.removesuffix("/")) == by_name]:
                    self._rules.append((not negated, by_name, _AnyGlob(chosen, f"{origin}: a file pattern", quota)))

    def excludes(self, path: str, name: str, is_folder: bool) -> bool | None:
        """True to leave it out, False if a `!` pattern lets it back in, None if no pattern speaks of it."""
        if not (is_folder or path.endswith(self._endings) or any(map(path.__contains__, self._pieces))):
            return None
        if is_folder and self._base.startswith(path + "/"):  # no pattern speaks of where it starts from
            return None
        for excluded, by_name, globs in self._rules:
            if globs.covers(name if by_name else path[self._start :], is_folder):
                return excluded
        return None


class _AnyGlob:
    """Compiling is most of what a walk would cost, so plain names and endings get no regex, and others get it late."""

    def __init__(self, globs: list[str], origin: str, quota: RegexQuota) -> None:
        self._origin, self._quota = origin, quota
        self._plain = {glob.removeprefix("/") for glob in globs if _PLAIN.fullmatch(glob)}
        self._endings = tuple(glob[1:] for glob in globs if _ENDING.fullmatch(glob))
        self._others = [glob for glob in globs if not (_PLAIN.fullmatch(glob) or _ENDING.fullmatch(glob))]
        self._pieces = [max(_literals(glob.strip("/")), key=len) for glob in self._others]

    @cached_property
    def _pattern(self) -> Pattern:
        return Pattern("(?s)" + "|".join(map(_translate, self._others)), self._origin, self._quota)

    def covers(self, path: str, is_folder: bool) -> bool:
        if path in self._plain or path.endswith(self._endings) or (is_folder and path + "/" in self._plain):
            return True
        return any(map(path.__contains__, self._pieces)) and self._pattern.covers(path + "\0" * is_folder)


class CodespellGlobs:
    """Shell patterns whose `*` also crosses `/`, tried on the name and on the path with and without `./`."""

    def __init__(self, globs: Iterable[str], base: str) -> None:
        self._start = len(base)
        either = "|".join(fnmatch.translate(glob.rstrip("/")) for glob in globs)  # fnmatch avoids backtracking
        self._match = re.compile(rf"(?:\./)?(?:{either})").match

    def excludes(self, path: str, name: str, is_folder: bool) -> bool | None:
        return True if self._match(name) or self._match("./" + path[self._start :]) else None


def without_braces(globs: Sequence[str]) -> list[list[str]]:
    """Each `*.{md,txt}` as `*.md` and `*.txt`. As in typos, an empty alternative counts only if all are empty."""
    expanded: list[list[str]] = [[] for _ in globs]
    waiting, spare = list(enumerate(globs)), _MOST_EXPANDED
    while waiting:
        number, glob = waiting.pop()
        if braces := next((match for match in _INNERMOST_BRACES.finditer(glob) if match["inner"] is not None), None):
            choices = _CHOICE.findall(braces["inner"]) or [""]
            if (spare := spare - len(glob) * len(choices)) < 0:
                raise TypomineError("the braces of the file patterns give too many alternatives")
            waiting += [(number, glob[: braces.start()] + choice + glob[braces.end() :]) for choice in choices]
        else:
            expanded[number].append(glob)
    return expanded


def _trimmed(line: str) -> str:
    bare = line.rstrip(" \r")
    return bare + " " if bare.endswith("\\") and line.startswith(bare + " ") else bare


def _literals(glob: str) -> list[str]:
    """The text between the wildcards."""
    if _PLAIN.fullmatch(glob):
        return [glob]
    return _TOKEN.sub(lambda token: token["literal"] or "\0", glob).split("\0")


def _translate(glob: str) -> str:
    body = _TOKEN.sub(_token, glob.removesuffix("/").removeprefix("/"))
    return body + (r"\x00" if glob.endswith("/") else r"\x00?")  # a NUL, which no name holds, ends a folder's


def _token(match: re.Match[str]) -> str:
    if match.lastgroup == "literal":
        return _NOTHING if match[0] in ("[", "\\") else re.escape(match["literal"])  # left open: git matches nothing
    if match.lastgroup == "members":
        members = _MEMBER.sub(_member, match["members"])
        return rf"(?![/\x00])[{'^' if match['negated'] else ''}{members}]"
    return _WILDCARDS[str(match.lastgroup)].replace("[^/]", r"[^/\x00]")


def _member(match: re.Match[str]) -> str:
    if match["named"]:
        return match[0] if _NAMED_CLASSES.fullmatch(match[0]) else "/"
    low, high = match["low"], max(match["low"], match["high"] or "")
    return rf"\U{ord(low):08x}-\U{ord(high):08x}"
