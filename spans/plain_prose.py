"""Whether a word is plain prose, which can be changed without changing what any program does."""

import re

from typomine.spans.languages import UNKNOWN
from typomine.spans.layout import Layout

LOOK_BACK = 4000
_ALONE_BEFORE = re.compile(r"(?:^|\s)[(*]*(?:[a-zA-Z]+-)*\Z")
_ALONE_AFTER = re.compile(r"(?:-[a-zA-Z]+)*[.,;:!?)*]*(?:\s|$|\"\"\"|</)")
_IN_A_PHRASE = re.compile(r"[a-zA-Z],? \Z"), re.compile(r",? [a-zA-Z]")
_MARKERS = re.compile(r"[ \t]*(?:[/*#;%!]+|--+|\"\"\")? ?")
_NOT_PROSE = re.compile(
    r"""\s*(?:>>>|\.\.\.\s|\$\s|\.\.\s(?!note|warning)|\[[^\]]*\]:)  # a prompt, a directive or a link's label
    | \s*(?:import|from|def|class|include|\#\s*(?:include|define))\s\S+(?:\s+import\s.*|[:(].*)?$  # code put aside
    | \s*(?:[a-z][\w-]*:\S|[a-z]+-(?:disable|enable|ignore)|(?:type|pragma|pylint|noqa|global|export)\b:?)  # to a tool
    | .*(?:[{}]|\);|\s[-+*:]?=\s|=>|\w=\w)""",
    re.VERBOSE,
)
_NAMED_BY_A_TAG = re.compile(r"[@\\:]\w+(?:\[\w+\])?\s+(?:[\w.\[\]]+\s+)?\Z")
_OPEN_QUOTE = re.compile(r"(?:\[[^\]]*|<(?:code|tt|pre)>(?:(?!</).)*|<[a-z][^>]*|(?<!\w)'[^']*)\Z", re.DOTALL)
_OPENS_CODE = re.compile(r"(?:::|[@\\](?:code|examples?|verbatim)|code-block::.*)\s*\n")


def _indent(line: str) -> int:
    line = line.expandtabs(4)
    return len(line) - len(line.lstrip(" */#;%!"))


def _in_code_block(region: str, line: str, is_document: bool) -> bool:
    """Going by the text of a comment or document up to the word."""
    if (region.count("```") + region.count("~~~\n")) % 2 or region.rfind("<pre") > region.rfind("</pre"):
        return True
    lines = region.split("\n")
    indent = _indent(line)
    for number in range(len(lines) - 2, -1, -1):
        above = lines[number]
        if not any(map(str.isalnum, above)):
            continue
        if _OPENS_CODE.search(above + "\n") and not above.lstrip().startswith((".. note", ".. warning")):
            return _indent(above) < indent or not above.rstrip().endswith("::")
        if _indent(above) < indent:
            # Markdown and most doc comments mark code by a blank line and a deeper indent.
            set_off = not any(map(str.isalnum, lines[number + 1])) and number + 2 < len(lines)
            if set_off and indent - _indent(above) >= (4 if is_document else 2) and number + is_document > 0:
                return True
            indent = _indent(above)
    return False


def is_plain_prose(layout: Layout, start: int, end: int) -> bool:
    text, region = layout.text, layout.region_at(start)
    if not region.span.is_prose or layout.language is UNKNOWN:
        return False
    paragraph = layout.at(start)
    so_far = text[paragraph.start : start]
    before, after = so_far.rpartition("\n")[2], text[end : paragraph.end].partition("\n")[0]
    line = before + text[start:end] + after
    marker = _MARKERS.match(line)
    quotes = so_far.replace('"""', "").replace("``", "`")
    return not (
        not (_ALONE_BEFORE.search(before) or before.endswith('"""'))
        or not _ALONE_AFTER.match(after)
        or not (_IN_A_PHRASE[0].search(before) or _IN_A_PHRASE[1].match(after))
        or _NOT_PROSE.match(line, marker.end() if marker else 0)
        or _NAMED_BY_A_TAG.search(before)
        or ">>>" in so_far
        or quotes.count("`") % 2
        or quotes.count('"') % 2
        or _OPEN_QUOTE.search(so_far)
        or _in_code_block(text[max(region.start, start - LOOK_BACK) : start], line, layout.language.rest.is_prose)
    )
