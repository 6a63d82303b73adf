"""Blocks inside a comment or document that a program reads or that show code."""

import re

from typomine.spans.syntax.languages import MARKDOWN, Language

_MARKERS = r"[ \t/*#;%!'>-]*+"
_FENCE = re.compile(rf"^{_MARKERS}(?:```|~~~(?!~))(?!.*`)", re.MULTILINE)
_CODE_TAGS = "pre|code|c|tt|kbd|samp|var|literal|screen|textarea"
# Each pair opens and closes a block.
_PAIRS = [
    (re.compile(opener, re.MULTILINE), re.compile(closer, re.MULTILINE))
    for opener, closer in {
        rf"<(?:{_CODE_TAGS})[\s>]": rf"</(?:{_CODE_TAGS})>",
        r"(?<![\w{])[@\\](?:code|verbatim|dot)\b(?!\{\w\w)": r"[@\\]end(?:code|verbatim|dot)",
        r"(?<!\w)[@\\](?:small)?examples?\b": r"@(?:end|param|returns?|export|see|since|throws)\b",
        r"^\.(?:nf|EX|Bd)\b": r"^\.(?:fi|EE|Ed)\b",
        r"(?i)#\+begin_(?:src|example)": r"(?i)#\+end_",
        r"\{%-? *(?:highlight|raw|code)": r"\{%-? *end",
        r"^# /// \w": r"^# ///$",  # a script's metadata
        r"BEGIN INIT INFO": r"END INIT INFO",
        r"// (?:Unordered o|O)utput:": r"\Z(?!)",  # what a Go example must print
    }.items()
]
_OPENS_CODE = re.compile(r"::$|\.\. (?:code|code-block|sourcecode|math|raw|test\w+|doctest|ipython|plot|toctree)::")
_OPENS_PROSE = re.compile(
    r"\s*\.\. (?:note|warning|tip|hint|important|caution|attention|danger|seealso|todo"
    r"|glossary|deprecated|version\w+)::"
)
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)])\s")
_SENTENCE = re.compile(r"(?:\b[a-zA-Z][a-z']*,? ){4}[a-z]")
_HAS_TEXT = re.compile(r"[^\W_]")


def in_sample(above: str, line: str, language: Language) -> bool:
    """`above` is the comment or document up to a word, and `line` the whole of that word's line."""
    if len(_FENCE.findall(above)) % 2:
        return True
    for opener, closer in _PAIRS:
        opened = [match.end() for match in opener.finditer(above)]
        if opened and not closer.search(above, opened[-1]):
            return True
    return _is_indented_sample(above.split("\n")[:-1], line, language)


def _indent(line: str, is_document: bool) -> int:
    line = line.replace("\t", "    ")
    return len(line) - len(line.lstrip(" " if is_document else " */#;%!"))


def _is_indented_sample(lines: list[str], line: str, language: Language) -> bool:
    """Goes up through the lines that the word's line is indented under."""
    is_document = language.rest.is_prose
    indent = _indent(line, is_document)
    set_off = False
    for above in map(str.rstrip, reversed(lines)):
        if not _HAS_TEXT.search(above) and not above.endswith("::"):
            set_off = True
            continue
        deeper = indent - _indent(above, is_document)
        if deeper > 0:
            if _OPENS_CODE.search(above) and not _OPENS_PROSE.match(above):
                return True
            if set_off and _marks_code(above, line, deeper, language):
                return True
            indent -= deeper
        set_off = False
    return language is MARKDOWN and indent >= 4


def _marks_code(above: str, line: str, deeper: int, language: Language) -> bool:
    """Whether a blank line and this much more indent under `above` mean code."""
    if not language.rest.is_prose:
        return deeper >= 2
    if item := _ITEM.match(above):
        deeper -= len(item[0].lstrip())
    if language is MARKDOWN:
        return deeper >= 4
    # Plain text also indents whole sections and quotations.
    return deeper >= 2 and not _OPENS_PROSE.match(above) and (above.endswith(":") or not _reads_as_prose(line))


def _reads_as_prose(line: str) -> bool:
    return _SENTENCE.search(line) is not None and not re.search(r"#|//|/\*", line)
