"""Run `typomine scan --fix` on a copy of a tree, and check that it changed nothing but prose.

usage: python benchmarks/fix_safety.py TREE... [--save FIXES.jsonl]

The checks share no code with the scanner's own guards. Exits with 1 if any fails.
"""

import argparse
import ast
import codecs
import json
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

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


def lines_of(content: bytes) -> list[str]:
    codec = "utf-16" if content.startswith(MARKS[1:]) else "utf-8"
    return content.decode(codec, "replace").split("\n")


def faults(name: Path, before: bytes, after: bytes, counts: Counter[str]) -> Iterator[str]:
    if [before.startswith(mark) for mark in MARKS] != [after.startswith(mark) for mark in MARKS]:
        yield "its byte-order mark changed"
    if [line.endswith("\r") for line in lines_of(before)] != [line.endswith("\r") for line in lines_of(after)]:
        yield "its line ends changed"
    if name.suffix in (".py", ".pyi"):
        original = program(before)
        counts["python files compared" if original else "python files that never parsed"] += 1
        if original and original != program(after):
            yield "its syntax tree changed"


def listing(root: Path) -> dict[Path, int]:
    paths = (path.relative_to(root) for path in root.rglob("*"))
    return {path: (root / path).lstat().st_mode for path in paths if ".git" not in path.parts}


def check(tree: Path, counts: Counter[str], changes: list[dict[str, object]]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(tree, Path(scratch, "tree"), symlinks=True, ignore=shutil.ignore_patterns(".git")))
        command = [Path(sys.executable).with_name("typomine"), "scan", "--fix", "--no-cache", "--format", "json"]
        run = subprocess.run(command, cwd=copy, capture_output=True, encoding="utf-8", errors="replace")
        if run.returncode not in (0, 1):
            yield f"{tree}: typomine exited with {run.returncode}: {run.stderr[-300:]}"
        counts["fixes"] += sum(line.startswith("fixed ") for line in run.stderr.splitlines())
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
                pairs = enumerate(zip(lines_of(before), lines_of(after), strict=False), 1)
                changes += [
                    {"path": str(tree / name), "line": number, "before": old, "after": new}
                    for number, (old, new) in pairs
                    if old != new
                ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("trees", nargs="+", type=Path)
    parser.add_argument("--save", type=Path, help="write each changed line here, to draw a precision sample from")
    arguments = parser.parse_args()
    counts: Counter[str] = Counter()
    changes: list[dict[str, object]] = []
    found = [fault for tree in arguments.trees for fault in check(tree, counts, changes)]
    if arguments.save:
        arguments.save.write_text("".join(json.dumps(change) + "\n" for change in changes))
    print(json.dumps({**counts, "faults": found}, indent=1))
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
