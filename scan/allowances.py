"""Dropping the findings that inline comments or a list of words and phrases allow."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.scan.directives import Directives, read_directives

LONGEST_PHRASE = 12  # in words; it bounds the work at each word of a text
_REACH = 120  # no name is longer, and a huge line must not be searched once per finding
_IDENTIFIER = re.compile(r"\w*")
_COMPOUND = re.compile(r"[\w'’-]*")  # what codespell takes for a word
_WORD = re.compile(r"\w+(?:['’]\w+)*")
_WORD_OR_BREAK = re.compile(rf"{_WORD.pattern}|\n[^\w\n]*+\n")  # no phrase runs on into the next paragraph
_SENTENCE_END = re.compile(r"[.!?]\s")


class AllowedWords:
    """Words and phrases. An entry in lower case allows every capitalisation; one with a capital allows only itself.

    A phrase allows the findings inside it, whatever punctuation, line ends and comment marks part its words.
    """

    def __init__(self, entries: Iterable[str] = ()) -> None:
        self.entries = frozenset(entries)
        self.used: set[str] = set()  # the entries that have allowed a finding
        self._phrases: dict[str, list[str]] = {}
        self._beginnings: set[str] = set()
        for entry in self.entries:
            if words := phrase_words(entry):
                self._phrases.setdefault(" ".join(words), []).append(entry)
                self._beginnings.update(" ".join(words[: end + 1]) for end in range(len(words)))

    def keep(self, text: str, findings: list[Finding]) -> list[Finding]:
        if not (findings and self.entries):
            return findings
        phrases = self._phrases_around(text, findings) if self._phrases else {}
        kept = []
        for finding in findings:
            spellings = {form for spelling in _spellings(text, finding) for form in (spelling, spelling.lower())}
            if allowing := self.entries.intersection(spellings).union(phrases.get(finding.offset, ())):
                self.used |= allowing
            else:
                kept.append(finding)
        return kept

    def _phrases_around(self, text: str, findings: list[Finding]) -> dict[int, set[str]]:
        """The entries that hold each finding, by its offset."""
        tokens = list(_WORD_OR_BREAK.finditer(text))
        ends = [token.end() for token in tokens]
        written = [token[0].replace("’", "'") for token in tokens]
        readings = (written, [word.lower() for word in written])
        around = {}
        for finding in findings:
            first = bisect_right(ends, finding.offset)
            last = bisect_left(ends, finding.offset + len(finding.word.rstrip("'’ ")))
            around[finding.offset] = {entry for words in readings for entry in self._covering(words, first, last)}
        return around

    def _covering(self, words: list[str], first: int, last: int) -> Iterator[str]:
        for start in range(max(0, last + 1 - LONGEST_PHRASE), first + 1):
            phrase = ""
            for end in range(start, len(words)):
                phrase = f"{phrase} {words[end]}" if phrase else words[end]
                if phrase not in self._beginnings:
                    break
                if end >= last:
                    yield from self._phrases.get(phrase, ())


def without_allowed(text: str, findings: list[Finding], words: Collection[str] = ()) -> list[Finding]:
    """The findings that neither a comment in `text` nor one of these words and phrases allows."""
    if not findings:
        return []
    directives = read_directives(text)
    findings = AllowedWords(words).keep(text, findings)
    if directives == Directives():
        return findings
    return [finding for finding in findings if not directives.allow(finding, _spellings(text, finding))]


def dismissal(text: str, finding: Finding) -> str:
    """The entry that allows this finding and little else: a misspelled word, or a mistake with a word on each side."""
    if finding.kind in ("nonword", "spacing") and len(finding.word.split()) == 1:
        return finding.word
    start, end = finding.offset, finding.offset + len(finding.word)
    tokens = list(_WORD_OR_BREAK.finditer(text, max(0, start - _REACH), end + _REACH))
    # The outermost tokens may be cut short by the reach.
    tokens = [t for t in tokens if t.start() != start - _REACH and t.end() != end + _REACH]
    before = [t for t in tokens if t.end() <= start and t[0][0] != "\n"][-1:]
    after = [t for t in tokens if t.start() >= end and t[0][0] != "\n"][:1]
    inside = [token for token in tokens if token.end() > start and token.start() < end]
    sides = [(token, text[token.end() : start]) for token in before] + [(t, text[end : t.start()]) for t in after]
    reachable = [(token, gap) for token, gap in sides if not _WORD_OR_BREAK.search(gap)]
    neighbours = [token for token, gap in reachable if not _SENTENCE_END.search(gap)] or [t for t, _ in reachable]
    phrase = " ".join(token[0] for token in sorted(inside + neighbours, key=re.Match.start))
    return phrase.lower() if phrase.isascii() else phrase  # some capitals are two characters in lower case


def phrase_words(entry: str) -> list[str]:
    """The words of an entry that is a phrase, and none for a single word."""
    words = _WORD.findall(entry.replace("’", "'")) if len(entry.split(None, 1)) > 1 else []
    if len(words) > LONGEST_PHRASE:
        raise TypomineError(f"the phrase '{entry[:40]}...' has more than {LONGEST_PHRASE} words")
    return words


def identifier_around(text: str, finding: Finding) -> str:
    return _widen(text, finding, _IDENTIFIER)


def _spellings(text: str, finding: Finding) -> set[str]:
    """The entries by which a user could mean this finding: its words, or the whole name that it is part of."""
    compound = _widen(text, finding, _COMPOUND)
    return {finding.word, *finding.word.split(), identifier_around(text, finding), compound, compound.strip("'’-")}


def _widen(text: str, finding: Finding, characters: re.Pattern[str]) -> str:
    start, end = finding.offset, finding.offset + len(finding.word)
    before = characters.match(text[max(0, start - _REACH) : start][::-1])
    after = characters.match(text, end, end + _REACH)
    assert before and after  # both patterns match the empty string
    return text[start - before.end() : after.end()]
