"""codespell and typos, on their default settings."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from collections.abc import Callable, Iterator
from functools import partial

from typomine.errors import TypomineError
from typomine.model.evaluation.trial import Alarm, Trial

_CODESPELL_LINE = re.compile(r"^\.[/\\](.+?):(\d+): (\S+) ==> ([^,|\n]+)", re.MULTILINE)


def _output(command: list[str], trial: Trial, fine: tuple[int, int]) -> str:
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
    run = subprocess.run(command, cwd=trial.folder, env=environment, capture_output=True, check=False)
    if run.returncode not in fine:
        raise TypomineError(f"{command[0]} failed ({run.stderr.decode(errors='replace').strip()}); try --no-peers")
    return run.stdout.decode(errors="replace")


def _line(text: str, number: int) -> tuple[int, str]:
    """Where a line starts, and the line."""
    rest = text.split("\n", number - 1)[-1]
    return len(text) - len(rest), rest.partition("\n")[0]


def _codespell(program: str, trial: Trial) -> Iterator[Alarm]:
    output = _output([program, "--disable-colors", "."], trial, (0, 65))
    # It gives no column, and a line for each time that the word occurs.
    for file, number, word, suggestion in dict.fromkeys(_CODESPELL_LINE.findall(output)):
        start, line = _line(trial.texts[file], int(number))
        for found in re.finditer(rf"(?<![\w-]){re.escape(word)}(?![\w-])", line):
            yield Alarm(file, start + found.start(), word, suggestion.strip())


def _typos(program: str, trial: Trial) -> Iterator[Alarm]:
    output = _output([program, "--isolated", "--no-ignore", "--no-check-filenames", "--format=json"], trial, (0, 2))
    for report in map(json.loads, filter(None, output.split("\n"))):
        if report["type"] == "typo":
            file = report["path"][2:]
            start, line = _line(trial.texts[file], report["line_num"])
            column = len(line.encode()[: report["byte_offset"]].decode(errors="replace"))
            yield Alarm(file, start + column, report["typo"], next(iter(report["corrections"] or []), ""))


def installed_peers() -> dict[str, Callable[[Trial], Iterator[Alarm]]]:
    """Those on the PATH, or beside typomine in an environment that was not activated."""
    path = os.pathsep.join([os.environ.get("PATH", ""), sysconfig.get_path("scripts")])
    peers = {"codespell": _codespell, "typos": _typos}
    return {name: partial(run, found) for name, run in peers.items() if (found := shutil.which(name, path=path))}
