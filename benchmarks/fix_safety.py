"""Run `typomine scan --fix` on a copy of a tree, and check that it changed nothing but prose.

usage: python benchmarks/fix_safety.py TREE... [--model DIR] [--sample 300]

Python's syntax tree, Markdown's code and links, and Pygments' tokens outside comments and docs must stay the same. The
checks share no code with the scanner's own. It also counts what a second run fixes. Exits with 1 if any check fails.
"""

import argparse
import ast
import codecs
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from markdown_it import MarkdownIt
from pygments.lexers import find_lexer_class_for_filename
from pygments.token import Comment, Generic, String, Text

FIXED = re.compile(r"^fixed (.+?):(\d+):\d+: (.*)$", re.MULTILINE)
MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def program(source: bytes) -> str | None:
    """The syntax tree without its docstrings, or None if this Python cannot parse the source."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source)
    except SyntaxError, ValueError:
        return None
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            match node.body:
                case [ast.Expr(ast.Constant(str()) as docstring), *_]:
                    docstring.value = ""
    return ast.dump(tree)


def markdown_code(text: str) -> list[object]:
    tokens = (each for block in MarkdownIt().parse(text) for each in (block, *(block.children or ())))
    return [(each.type, each.attrs, each.content if each.tag == "code" else "") for each in tokens]


def code_tokens(name: Path, text: str) -> list[object] | None:
    """Whatever is no comment or doc, or None for a type of file that Pygments does not know."""
    if name.suffix in (".md", ".markdown"):
        return markdown_code(text)
    if not (lexer := find_lexer_class_for_filename(name.name, text)):
        return None
    is_document = lexer.name in ("Text only", "reStructuredText", "HTML", "Groff", "TeX")
    prose = (Comment, String.Doc, *((Text, Generic) if is_document else ()))
    # Some lexers take the comment after a directive for a part of it.
    tokens = (
        (kind, value.split("//")[0] if kind is Comment.Preproc else value) for kind, value in lexer().get_tokens(text)
    )
    return [token for token in tokens if token[0] is Comment.Preproc or not any(token[0] in kind for kind in prose)]


def lines_of(content: bytes) -> list[str]:
    codec = "utf-16" if content.startswith(MARKS[1:]) else "utf-8"
    return content.decode(codec, "replace").split("\n")


def faults(name: Path, before: bytes, after: bytes, counts: Counter[str]) -> Iterator[str]:
    if [before.startswith(mark) for mark in MARKS] != [after.startswith(mark) for mark in MARKS]:
        yield "its byte-order mark changed"
    if [line.endswith("\r") for line in lines_of(before)] != [line.endswith("\r") for line in lines_of(after)]:
        yield "its line ends changed"
    if name.suffix in (".py", ".pyi") and (original := program(before)):
        counts["files compared by syntax tree"] += 1
        if original != program(after):
            yield "its syntax tree changed"
        return
    old, new = (code_tokens(name, "\n".join(lines_of(content))) for content in (before, after))
    counts["files with no lexer" if old is None else "files compared by tokens"] += 1
    if old != new:
        first = next((pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]), "")
        yield f"a token changed: {first!s:.200}"


def listing(root: Path) -> dict[Path, int]:
    paths = (path.relative_to(root) for path in root.rglob("*"))
    return {path: (root / path).lstat().st_mode for path in paths if ".git" not in path.parts}


def check(tree: Path, options: list[str], counts: Counter[str], changes: list[dict[str, object]]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(tree, Path(scratch, "tree"), symlinks=True, ignore=shutil.ignore_patterns(".git")))
        command = [Path(sys.executable).with_name("typomine"), "scan", "--fix", *options]
        environment = os.environ | {"XDG_CACHE_HOME": f"{scratch}/cache"}
        for label in ("fixes", "fixes of a second run"):
            run = subprocess.run(command, cwd=copy, env=environment, capture_output=True, text=True, errors="replace")
            if run.returncode not in (0, 1):
                yield f"{tree}: typomine exited with {run.returncode}: {run.stderr[-300:]}"
            for path, number, change in FIXED.findall(run.stderr):
                counts[label] += 1
                lines = lines_of((tree / path).read_bytes())[max(int(number) - 2, 0) : int(number) + 1]
                around = " ⏎ ".join(" ".join(line.split()) for line in lines)
                changes.append({"path": str(tree / path), "line": int(number), "change": change, "around": around})
        if (names := listing(tree)) != listing(copy):
            yield f"{tree}: a name or a mode changed"
            return
        for name in sorted(names):
            if (tree / name).is_symlink() or not (tree / name).is_file():
                continue
            before, after = (tree / name).read_bytes(), (copy / name).read_bytes()
            if before != after:
                counts["files changed"] += 1
                yield from (f"{tree / name}: {fault}" for fault in faults(name, before, after, counts))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--save", type=Path, help="write each change here, as JSON lines")
    parser.add_argument("--sample", type=int, default=0, help="print so many random changes, to be read")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    changes: list[dict[str, object]] = []
    options = ["--model", str(arguments.model.resolve())] if arguments.model else []
    found = [fault for tree in arguments.trees for fault in check(tree, options, counts, changes)]
    if arguments.save:
        arguments.save.write_text("".join(json.dumps(change) + "\n" for change in changes))
    for change in random.Random(0).sample(changes, min(arguments.sample, len(changes))):
        print("{path}:{line}: {change}\n    {around}".format_map(change))
    print(json.dumps({**counts, "faults": found}, indent=1))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
