"""Last checks on an automatic fix, which do not rely on how the checker classed the word."""

import ast
import re
import warnings

from typomine.model.findings import Finding, apply
from typomine.spans.positions import with_plain_line_ends

_PYTHON = (".py", ".pyi", ".pyw")
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
_ALIGNED = (*_PYTHON, ".rst", ".rest", ".txt")  # where reStructuredText is written
_WIDEST = 1000  # no title or table is wider
_LINE_END = re.compile(r"\r\n?|\n")
_UNDERLINE = re.compile(r"""\s*([=\-~^"'#*+`.:_])\1{2,}""")
_TABLE_ROW = re.compile(r"\s*\|.*\|")
_TABLE_RULE = re.compile(r"^[ \t]*(?:\+[-=]+){2,}\+", re.MULTILINE)


def safe_fixes(text: str, filename: str | None, findings: list[Finding]) -> list[Finding]:
    """The findings that `--fix`, `Checker.correct` and the server apply."""
    name = (filename or "").lower()
    chosen = [finding for finding in findings if finding.fixable]
    if chosen and name.endswith(_ALIGNED):
        has_table = _TABLE_RULE.search(with_plain_line_ends(text)) is not None
        chosen = [finding for finding in chosen if not _breaks_layout(text, finding, has_table)]
    if chosen and (name.endswith(_PYTHON) or re.match(r"#!.{0,100}python", text)) and (program := _program(text)):
        chosen = _keeping_program(text, program, chosen)
    return chosen


def _breaks_layout(text: str, finding: Finding, has_table: bool) -> bool:
    """reStructuredText fails on a title longer than its underline, and on a grid table whose borders move."""
    growth = len(finding.suggestions[0]) - len(finding.word)
    before = _LINE_END.split(text[max(finding.offset - _WIDEST, 0) : finding.offset])[-1]
    rest, below, *_ = _LINE_END.split(text[finding.offset : finding.offset + 2 * _WIDEST] + "\n", 2)
    line, below = (before + rest).rstrip(), below.rstrip()
    if len(line) <= len(below) < len(line) + growth and _UNDERLINE.fullmatch(below):
        return True
    return growth != 0 and has_table and line.endswith("|") and _TABLE_ROW.match(line) is not None


def _keeping_program(text: str, program: str, findings: list[Finding]) -> list[Finding]:
    """Halving finds the few that would change the program without parsing once for each."""
    if _program(apply(text, findings)) == program:
        return findings
    if len(findings) == 1:
        return []
    half = len(findings) // 2
    return _keeping_program(text, program, findings[:half]) + _keeping_program(text, program, findings[half:])


def _program(text: str) -> str | None:
    """The syntax tree without its docstrings, or None if this Python cannot parse it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            # Bytes that are not UTF-8 are the same before and after, so any letter can stand for them.
            tree = ast.parse(re.sub("[\ud800-\udfff]", "x", text))
        for node in ast.walk(tree):
            if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
                node.body[0] = ast.Expr(ast.Constant(""))
        return ast.dump(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
