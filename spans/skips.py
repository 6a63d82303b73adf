"""Places where letters are not a word to check. Each rule is named for what it skips."""

import re

from typomine.spans.kinds import Span

WRAPPED_LINE = 40  # a shorter line before a longer one was ended on purpose
NEVER_A_LABEL = {"the", "an", "of", "is", "are", "be", "with"}  # so no column or line has one as its last word
REACH = 150  # so long a stretch without a space is minified or encoded

# These match the whole of something that the word is a part of.
AROUND = {
    "URL": r"\b(?:[a-z][a-z+]{1,9}://|www\.|mailto:|data:)[^\s<>\"`]++",
    "mail address": r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)++",
    "host name": r"(?<![\w.-])(?:[\w-]++\.)+(?:com|org|net|edu|gov|io|de|fr|uk)\b(?:/[^\s<>\"`]*+)?",
    "hash": r"(?<![a-zA-Z\d])(?:0x)?(?=[a-fA-F]*+\d)[a-fA-F\d]{6,}+(?![a-zA-Z\d])",
    "key": r"(?<![a-zA-Z\d+/])(?=(?:[a-zA-Z+/]*+\d++){3})[a-zA-Z\d+/]{20,}+",
}
# These match what comes right before the word,
BEFORE = {
    "command or escape": r"\\[\"'`^~]?",
    "placeholder or end of a character class": r"[%}\]]|\w\)",
    "short flag": r"(?:^|[\s\[|=\"'`])-",
    "menu accelerator or entity": r"&|&#?\w+;",
    "colour code of a terminal": r"(?:\\(?:0?33|x1[bB]|u001[bB]|e)|\x1b)\[[\d;]*",
    "handle": r"(?:^|[\s(\[])@|(?:TODO|FIXME|XXX|NOTE)\(|:(?:gh)?user:`",
    "end of a word split by a tag": r"[a-zA-Z]</(?:span|u|b|em|strong)>",
    "end of a word broken across lines": r"[a-z]-\n[\s*/#]*",
    "alternative in a regular expression": r"\(\?:(?:\w*\|)*",
}
# and these what comes right after it.
AFTER = {
    "stem before a placeholder": r"%[-+#.\d]*[a-z(]|[$#]?\{[\w}]|\$\w",
    "stem before a choice of endings": r"\((?:e?[sd]|ies)\)|/ies",
    "stem in a regular expression": r"\((?:\?|\w*\|)|\[[a-zA-Z|]{1,4}\](?:[a-z\s]|$)|\.[*+]|\?[a-z]",
    "menu accelerator or entity": r"&[a-z]",
    "accent command": r"\{?\\[\"'`^~][a-z{]",
    "start of a word split by a tag": r"<(?:span|u|b|em|strong)\b[^<>]*>[a-z]",
    "word cut short": "…",
    "start of a word broken across lines": r"-\n",
}
_AROUND = re.compile("|".join(AROUND.values()))
_BEFORE = re.compile(f"(?:{'|'.join(BEFORE.values())})\\Z")
_AFTER = re.compile("|".join(AFTER.values()))
_NAME_AS_A_VERB = re.compile(r"\w{3}['’](?:e?d|ing)\Z")  # free'd
_WRAPPED_SENTENCE = re.compile(r"(?<=[a-z,]\n)[a-z]")
_SPACE = re.compile(r"\s")
_GENERATED = re.compile(
    r"^\W*(?:@generated|(?:this (?:file|code|module|source|header) (?:is|was|has been) )?"
    r"(?:auto-?|automatically |code )generated\b"
    r"|generated (?:by|from|automatically)\b|this (?:file|code) (?:is|was) generated)",
    re.IGNORECASE | re.MULTILINE,
)


def is_generated(text: str) -> bool:
    """Whether the first lines say that a program wrote the file."""
    head = text[:500]
    if "generated" not in head.lower():
        return False
    return any(not _WRAPPED_SENTENCE.match(head, found.start()) for found in _GENERATED.finditer(head))


def is_skipped(text: str, start: int, end: int, span: Span) -> bool:
    before = text[max(start - REACH, 0) : start]
    lead = 0 if not before or before[-1].isspace() else len(before.rsplit(None, 1)[-1])
    space = _SPACE.search(text, end, end + REACH)
    trail = (space.start() if space else min(len(text), end + REACH)) - end
    if lead + trail >= REACH or _BEFORE.search(before, max(len(before) - 20, 0)) or _AFTER.match(text, end):
        return True
    if _NAME_AS_A_VERB.search(text, start, end):
        return True
    if span is not Span.STRING and before.endswith(("\\n", "\\r", "\\t")) and "\\n" not in text[end : end + REACH]:
        return True  # the rest of a command such as \\note
    stretch = text[start - lead : end + trail]
    return lead + trail > 1 and any(found.start() <= lead < found.end() for found in _AROUND.finditer(stretch))


def is_repeated_by_layout(text: str, start: int, end: int) -> bool:
    """Whether a word follows itself only because two columns, lines or sentences meet there, or for emphasis."""
    word = text[start:end]
    before = text[max(start - REACH, 0) : start]
    first = before.lower().rfind(word.lower())
    if first < 0 or word.lower() in NEVER_A_LABEL:
        return False
    between, lead = before[first + len(word) :], before[:first].rpartition("\n")[2]
    if word[0].isupper() and before[first].islower():
        return True
    if lead.lower().split()[-1:] == [word.lower()] or text[end : end + len(word) + 2].lower() == f" {word.lower()} ":
        return True
    if "\n" not in between:
        return between == "\t"
    next_line = between.rpartition("\n")[2] + text[start : start + REACH].partition("\n")[0]
    return len(lead) < min(WRAPPED_LINE, len(next_line))
