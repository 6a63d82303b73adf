"""Real parsers and lexers, as a program that says which offsets of a text lie in its comments and docs.

On odd input they can take minutes or crash, and nothing interrupts them. So `second_opinion.py` runs this file as a
process of its own, which ends when a text takes too long. It imports nothing of typomine, to start quickly.
"""

import faulthandler
import json
import re
import signal
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import accumulate
from typing import Any

SECONDS, SECONDS_PER_MIB = 0.5, 2  # of processor time, for one text

type Ranges = Iterable[tuple[int, int]]

# The kinds of node that are comments, for the grammars that do not just say `comment`.
_COMMENTS = {
    "dart": "comment block_comment documentation_block_comment",
    "haskell": "comment haddock",
    "java": "line_comment block_comment",
    "kotlin": "line_comment multiline_comment",
    "rust": "line_comment block_comment",
    "scala": "comment block_comment",
    "swift": "comment multiline_comment",
}
_DOCS = {
    "python": {"kind": "expression_statement", "has": {"kind": "string", "regex": "^[rRuU]?[\"']"}},
    "elixir": {"kind": "unary_operator", "regex": r"^@(module|type)?doc\s"},
    "html": {"kind": "text"},
}
_MACROS = ("c", "cpp")  # their macros are syntax errors to a grammar, which say nothing of the rest of the file
_MARKUP = ("restructuredtext", "tex", "groff")
_PERL_DOCS = re.compile(r"^=[a-z].*?(?:^=cut|\Z)", re.MULTILINE | re.DOTALL)


def within(ranges: Ranges) -> Callable[[int], bool]:
    """A test of whether an offset is in any of the ranges, which may overlap."""
    ordered = sorted(ranges)
    starts, furthest = [start for start, _ in ordered], [0, *accumulate((end for _, end in ordered), max)]
    return lambda offset: offset < furthest[bisect_right(starts, offset)]


def in_prose(text: str, offsets: list[int], grammar: str, lexers: list[str]) -> list[bool]:
    """A grammar decides where it can. Around a syntax error, or without a grammar, every lexer has to agree."""
    lexers = [*map(_lexer, lexers)]  # before the clock starts, as they compile their patterns
    with _time_limit(SECONDS + SECONDS_PER_MIB * len(text) / 2**20):
        if grammar == "markdown":
            return [*map(within(_markdown_paragraphs(text)), offsets)]
        verdicts = _parsed(text, offsets, grammar) if grammar else dict.fromkeys(offsets)
        doubts = [offset for offset, verdict in verdicts.items() if verdict is None]
        tests = [within(_lexed(text, max(doubts), lexer)) for lexer in lexers] if doubts else []
        verdicts |= {offset: bool(tests) and all(test(offset) for test in tests) for offset in doubts}
        return [bool(verdicts[offset]) for offset in offsets]


def _parsed(text: str, offsets: list[int], grammar: str) -> dict[int, bool | None]:
    """None where the grammar cannot tell."""
    from ast_grep_py import SgRoot

    root = SgRoot(text, grammar).root()
    rules = [{"kind": kind} for kind in _COMMENTS.get(grammar, "comment").split()]
    rules += [_DOCS[grammar]] if grammar in _DOCS else []  # type: ignore[list-item]
    unsure = ["ERROR", "preproc_arg"] if grammar in _MACROS else ["ERROR"]
    prose: list[tuple[int, int]] = []
    errors: list[tuple[int, int]] = []
    for node in root.find_all(any=[*rules, *({"kind": kind} for kind in unsure)]):  # type: ignore[list-item]
        where = node.range()
        (errors if node.kind() in unsure else prose).append((where.start.index, where.end.index))
    is_prose, in_error = within(prose), within(errors)
    # After an error, the parser may have missed the start of a string.
    trusted = len(text) if grammar in _MACROS else min((start for start, _ in errors), default=len(text))
    return {
        offset: None if in_error(offset) or (offset >= trusted and is_prose(offset)) else is_prose(offset)
        for offset in offsets
    }


def _lexed(text: str, last: int, lexer: Any) -> Ranges:
    from pygments.token import Comment, Generic, String, Text

    name, start = lexer.aliases[0], 0
    directives = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
    docs = (Text, Generic) if name in _MARKUP else (String.Doc,)
    for _, kind, value in lexer.get_tokens_unprocessed(text + "\n"):
        end = start + len(value)
        if kind in Comment.Preproc and name == "perl" and text.endswith("__END__", 0, start):
            yield from (found.span() for found in _PERL_DOCS.finditer(text, start, end))
        elif (kind in Comment and kind not in directives) or any(kind in each for each in docs):
            yield start, end
        if (start := end) > last:
            break


@cache
def _lexer(name: str) -> Any:
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(name, handlecodeblocks=False)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    return MarkdownIt().disable("inline")


def _markdown_paragraphs(text: str) -> Ranges:
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for token in _markdown().parse(text.replace("\r", " ")):
        if token.map and token.type in ("inline", "html_block"):
            yield starts[token.map[0]], starts[token.map[1]]


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """Ends the process, even while native code is running."""
    if sys.platform == "win32":  # which has no timer of processor time
        faulthandler.dump_traceback_later(4 * seconds, exit=True)
        yield
        faulthandler.cancel_dump_traceback_later()
    else:
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
        yield
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


if __name__ == "__main__":
    for request in sys.stdin.buffer:
        source, *arguments = json.loads(request)
        try:
            answer = in_prose(re.sub("[\ud800-\udfff]", "x", source), *arguments)  # bytes that were not UTF-8
        except RecursionError:
            break
        print(json.dumps(answer), flush=True)
