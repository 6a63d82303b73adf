"""Places where letters are not a word to check. Each rule is named for what it skips."""

import re

from typomine.spans.kinds import Span
from typomine.spans.positions import with_plain_line_ends

HEAD = 3000  # characters: room for a licence, and then a word on how the file was made
WRAPPED_LINE = 40  # a shorter line before a longer one was ended on purpose
NEVER_A_LABEL = {"the", "an", "of", "is", "are", "be", "with"}  # so no column or line has one as its last word
REACH = 150  # so long a stretch without a space is minified or encoded

_NO_LETTER = "(?:quot|apos|lt|gt|nbsp|[lr][sda]quo|[nm]dash|hellip|copy|reg|trade);"  # entities that end a word
_UNSPACED = r"\s\u3000-\ud7ff\uff00-\uffef"  # white space, and the scripts that do without it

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
    "command or escape": r"\\",
    "accent command": r"\\[`^~]|[a-zA-Z{]\\[\"']",
    "placeholder or end of a character class": r"[%}\]]|\w\)",
    "short flag": r"(?:^|[\s\[|=\"'`])-",
    "end of a word with a menu accelerator": r"\w&(?:amp;)?",
    "end of a word with an entity": rf"&(?!amp;|{_NO_LETTER})#?\w+;",
    "end of a word that a commit's subject cut": r"…\s+…",
    "colour code of a terminal": r"(?:\\(?:0?33|x1[bB]|u001[bB]|e)|\x1b)\[[\d;]*",
    "handle": r"(?:^|[\s(\[])@|(?:TODO|FIXME|XXX|NOTE)\(|:(?:gh)?user:`",
    "end of a word split by a tag": r"[a-zA-Z]</(?:span|u|b|em|strong)>",
    "end of a word split by emphasis": r"\*[a-zA-Z]+\*\*?",
    "end of a word broken across lines": r"[a-z]-\n[\s*/#]*",
    "alternative in a regular expression": r"\(\?:(?:\w*\|)*",
}
# and these what comes right after it.
AFTER = {
    "stem before a placeholder": r"%[-+#.\d]*[a-z(]|[$#]?\{[\w}]|\$\w",
    "stem before a choice of endings": r"\((?:e?[sd]|ies)\)|/ies",
    "stem in a regular expression": r"\((?:\?|\w*\|)|\[[a-zA-Z|]{1,4}\](?:[a-z\s]|$)|\.[*+]|\?[a-z]",
    "start of a word with an accelerator or entity": rf"&(?!{_NO_LETTER})[a-z]",
    "accent command": r"\{?\\[\"'`^~][a-z{]",
    "start of a word split by a tag": r"<(?:span|u|b|em|strong)\b[^<>]*>[a-z]",
    "start of a word split by emphasis": r"\*\*[a-z]|\*[a-z]+\*",
    "start of a word that a commit's subject cut": r"…\s+…",
    "start of a word broken across lines": r"-\n",
}
_AROUND = re.compile("|".join(AROUND.values()))
_BEFORE = re.compile(f"(?:{'|'.join(BEFORE.values())})\\Z")
_AFTER = re.compile("|".join(AFTER.values()))
_NAME_AS_A_VERB = re.compile(r"\w{3}['’](?:e?d|ing)\Z")  # free'd
_ENTITY = re.compile(r"&\w+;")
_STRETCH = re.compile(f"[^{_UNSPACED}]*+")
_NAMING_TAG = r"(?:t?param|typeparam|arg|argument|prop|property|field|var|template|throws|exception|retval|option)"
_DOC_TAG = re.compile(
    rf"(?<![\w@])(?:@|[@\\]{_NAMING_TAG}(?:\[[\w, ]+\])?[ \t]+"  # Javadoc, Doxygen
    r"(?:\{[^\n]*\}[ \t]+\[?|\[[^\n\]]*\][ \t]+|(?:[^\s$]+[ \t]+)?&?\$|<)?"  # JSDoc, YARD, PHPDoc
    r"|:(?:param|arg|key|keyword|[ic]?var|type|raises?)[ \t]+(?:[^\s:]+[ \t]+)?\**"  # Sphinx
    r"|- Parameter )[\w.]*\Z"  # Swift
)

_AUTOMATICALLY = r"(?:auto(?:matically)?|machine)[- ]?"
_THIS_FILE = r"this (?:file|code|module|source(?: file)?|header(?: file)?|page|document)"
# A file says so in the comments that open it. One plain line, such as a title or `package a`, may come among them.
_COMMENTS = r"(?:\s++|/\*.*?\*/|<!--.*?-->|\"\"\".*?\"\"\"|(?:[^\w\s]|dnl|rem\b)[^\n]*+)*+"
_HEADER = re.compile(rf"{_COMMENTS}(?:[^\n=<\"'`]++\n{_COMMENTS})?[^\n]*+", re.DOTALL | re.IGNORECASE)
_SENTENCE_START = re.compile(
    r"(?:^[^\w\n]*+(?:(?:dnl|rem|note|warning|important)\b[^\w\n]*+)?|[.!] ++)(?=\w)", re.I | re.M
)
_WRAPPED_SENTENCE = re.compile(r"[a-z,]\n[^\w\n]*[a-z]\Z")
_IS_GENERATED = re.compile(
    r"(?<=@)generated\b|(?<=<)auto-?generated ?/?>"
    rf"|{_THIS_FILE} (?:is generated|(?:(?:is|was|has been) )?(?:{_AUTOMATICALLY}generated|generated automatically))\b"
    rf"|this is an? (?:{_AUTOMATICALLY})?generated file"
    rf"|(?:file |code )?(?:{_AUTOMATICALLY}generated|generated automatically) (?:by|from|with)\b"
    r"|generated (?:by|from|with) [^'`\n]*?(?:\d\.\d|by configure)",  # a tool's version, and no command of a scaffold
    re.IGNORECASE,
)
_FORBIDS_EDITS = re.compile(r"(?:do not|don't|never) (?:edit|modify|change)|will be (?:lost|overwritten)", re.I)
_WAS_GENERATED = re.compile(
    rf"(?:{_THIS_FILE} (?:is|was|has been) |file |code )?(?:{_AUTOMATICALLY})?generated(?: file| code)?"
    r"(?: (?:by|from|with|using|on)\b| ?[-.,:;!]|$)",
    re.IGNORECASE | re.MULTILINE,
)


def is_generated(text: str) -> bool:
    """Whether the file's opening comments say that a program writes it. People go on to edit what a scaffold wrote."""
    head = text[:HEAD]
    if "generated" not in head.lower() or not (header := _HEADER.match(with_plain_line_ends(head))):
        return False
    head = header[0]
    claims = (_IS_GENERATED, _WAS_GENERATED) if _FORBIDS_EDITS.search(head) else (_IS_GENERATED,)
    return any(
        claim.match(head, start) and not _WRAPPED_SENTENCE.search(head, 0, start + 1)
        for start in (found.end() for found in _SENTENCE_START.finditer(head))
        for claim in claims
    )


def is_skipped(text: str, start: int, end: int, span: Span) -> bool:
    before = text[max(start - REACH, 0) : start]
    lead, trail = _unspaced(before[::-1]), _unspaced(text[end : end + REACH])
    if lead + trail >= REACH or _BEFORE.search(before, max(len(before) - 20, 0)) or _AFTER.match(text, end):
        return True
    if _NAME_AS_A_VERB.search(text, start, end) or _ENTITY.fullmatch(text, start - 1, end + 1):
        return True
    if span is not Span.STRING and before.endswith(("\\n", "\\r", "\\t")) and "\\n" not in text[end : end + REACH]:
        return True  # the rest of a command such as \\note
    stretch = text[start - lead : end + trail]
    return lead + trail > 1 and any(found.start() <= lead < found.end() for found in _AROUND.finditer(stretch))


def _unspaced(text: str) -> int:
    stretch = _STRETCH.match(text)
    return stretch.end() if stretch else 0


def is_cut_short(text: str, start: int, end: int, right: str) -> bool:
    """Whether an ellipsis stands for the rest of a word, and does not just follow a misspelled one."""
    written = text[start:end].lower()
    return text.startswith("…", end) and (right.startswith(written) or written.startswith(right))


def is_in_doc_tag(text: str, start: int) -> bool:
    """Whether a word is a tag such as `@param`, or in the name that the tag describes."""
    return _DOC_TAG.search(text, max(text.rfind("\n", max(start - REACH, 0), start), start - REACH), start) is not None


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
