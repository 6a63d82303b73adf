"""Running typomine, codespell and typos on a folder, each as its users do and with its default settings."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from typomine.errors import TypomineError

OURS, AGAINST = "typomine", "other model"
# By its path, since `python -m` would import modules from the folder that is scanned.
_MAIN = Path(__file__).parents[2] / "__main__.py"
_CODESPELL_LINE = re.compile(r"^\.[/\\](.+?):(\d+): (\S+) ==> ([^,|\n]+)", re.MULTILINE)


class Reported(NamedTuple):
    """A finding of any checker."""

    path: str
    line: int
    word: str
    fix: str
    column: int = 0  # in characters from 1; 0 where the checker gives none
    kind: str = "nonword"
    confidence: float = 1.0
    byte_offset: int | None = None  # in the line; typos gives this in place of a column


type Program = Callable[[Path], Iterator[Reported]]


def run_typomine(options: Sequence[str], folder: Path) -> Iterator[Reported]:
    command = [sys.executable, str(_MAIN), "scan", ".", "--format=json", "--no-cache", "--isolated", *options]
    for row in _json_lines(_output(OURS, command, folder, (0, 1))):
        fix = next(iter(row["suggestions"]), "")
        yield Reported(row["path"], row["line"], row["word"], fix, row["column"], row["kind"], row["confidence"])


def _codespell(program: str, folder: Path) -> Iterator[Reported]:
    output = _output("codespell", [program, "--disable-colors", "."], folder, (0, 65))
    for path, line, word, fix in _CODESPELL_LINE.findall(output):
        yield Reported(path, int(line), word, fix.strip())


def _typos(program: str, folder: Path) -> Iterator[Reported]:
    # What lies around the folder must not change the result.
    alone = "--isolated", "--no-ignore-parent", "--no-ignore-global", "--no-ignore-vcs"
    for row in _json_lines(_output("typos", [program, ".", "--format=json", *alone], folder, (0, 2))):
        if "line_num" in row:  # and so not a file's name
            fix = next(iter(row["corrections"] or []), "")
            yield Reported(row["path"][2:], row["line_num"], row["typo"], fix, byte_offset=row["byte_offset"])


def installed_peers() -> dict[str, Program]:
    """Those on the PATH, or beside typomine in an environment that was not activated."""
    path = os.pathsep.join([os.environ.get("PATH", ""), sysconfig.get_path("scripts")])
    peers = {"codespell": _codespell, "typos": _typos}
    return {name: partial(run, found) for name, run in peers.items() if (found := shutil.which(name, path=path))}


def _output(name: str, command: list[str], folder: Path, finished: tuple[int, int]) -> str:
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    errors = run.stderr.decode(errors="replace").strip()
    if run.returncode not in finished or "Traceback (most recent call last)" in errors:
        advice = "" if name == OURS else "; try --no-peers"
        raise TypomineError(f"{name} failed in {folder.name} ({errors[-500:]}){advice}")
    return run.stdout.decode(errors="replace")


def _json_lines(output: str) -> Iterator[dict[str, Any]]:
    return map(json.loads, filter(None, output.split("\n")))
