"""Inline comments that switch checking off: ours, codespell's, cspell's and the usual recipes for typos."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field

from typomine.model.findings import Finding

# After a backtick a directive is being talked about, not used.
_DIRECTIVE = re.compile(
    r"(?<![\w`])(?P<tool>typomine|codespell|cspell|spell-?checker)::?[ \t]?(?P<action>[a-z]+(?:-[a-z]+)*)\b", re.I
)
_MARKER = re.compile(r":(?<=(?i:omine|spell|ecker):)")  # `re` skips quickly to a literal that starts a pattern
_COMMA_LIST = re.compile(r"[ \t]+(\w[\w'’-]*(?:,[ \t]*\w[\w'’-]*)*)")
_SPACED_LIST = re.compile(r"[\w'’, \t;-]*")
_WORD = re.compile(r"\w+(?:['’-]\w+)*")

_OFF = {"off", "disable", "ignore-begin", "ignore-start"}
_ON = {"on", "enable", "ignore-end"}
_THIS_LINE = {"ignore", "ignore-line", "disable-line"}
_NEXT_LINE = {"ignore-next-line", "disable-next-line", "disable-next"}
_CSPELL_FILE_WORDS = {"ignore", "ignoreword", "ignorewords", "ignore-word", "ignore-words", "word", "words"}


@dataclass
class Directives:
    """What the comments of one text allow. Words are kept in lower case."""

    lines: set[int] = field(default_factory=set)
    words_by_line: defaultdict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    words: set[str] = field(default_factory=set)
    switches: list[int] = field(default_factory=list)  # offsets at which checking goes off, on, off…
    whole_file: bool = False
    returns: list[int] = field(default_factory=list)  # where lines end with CR alone; findings count those as one line

    def allow(self, finding: Finding, spellings: set[str]) -> bool:
        lowered = {spelling.lower() for spelling in spellings}
        line = finding.line + bisect_right(self.returns, finding.offset)
        return (
            self.whole_file
            or line in self.lines
            or bisect_right(self.switches, finding.offset) % 2 == 1
            or not lowered.isdisjoint(self.words)
            or not lowered.isdisjoint(self.words_by_line.get(line, ()))
        )


def read_directives(text: str) -> Directives:
    found = Directives()
    if not _MARKER.search(text):  # most files have none
        return found
    if "\n" not in text:
        found.returns, text = [match.start() for match in re.finditer("\r", text)], text.replace("\r", "\n")
    line, counted = 1, 0
    for match in _DIRECTIVE.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        action = match["action"].lower()
        cspell_syntax = match["tool"].lower() not in ("typomine", "codespell")
        if action in (_ON if len(found.switches) % 2 else _OFF):
            found.switches.append(match.start())
        elif cspell_syntax and action in _CSPELL_FILE_WORDS:
            found.words |= _words(_SPACED_LIST.match(text, match.end()))
        else:
            named = set() if cspell_syntax else _words(_COMMA_LIST.match(text, match.end()))
            _add_scoped(found, action, line, named)
    return found


def _add_scoped(found: Directives, action: str, line: int, named: set[str]) -> None:
    """A directive that covers the words it names, or without any, everything in its scope."""
    if action == "ignore-file":
        found.words |= named
        found.whole_file |= not named
    elif action in _THIS_LINE or action in _NEXT_LINE:
        target = line + (action in _NEXT_LINE)
        if named:
            found.words_by_line[line] |= named
            found.words_by_line[target] |= named
        else:
            found.lines.add(target)


def _words(listed: re.Match[str] | None) -> set[str]:
    return set(_WORD.findall(listed[0].lower())) if listed else set()
