import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from typomine.commands.app import main
from typomine.model.findings import Finding


class Run(NamedTuple):
    code: int
    raw: bytes
    err: str

    @property
    def out(self):
        return self.raw.decode()

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]


class Project:
    """A folder to write files in, which is also the current folder."""

    def __init__(self, path):
        self.path = path

    def write(self, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def git(self, *arguments):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=self.path, check=True, capture_output=True).stdout

    def commit(self, files):
        self.write(files)
        self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "Change")


@pytest.fixture
def make_project(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def make(name):
        (tmp_path / name).mkdir(parents=True)
        return Project(tmp_path / name)

    return make


@pytest.fixture
def project(make_project, monkeypatch):
    made = make_project("project")
    monkeypatch.chdir(made.path)
    return made


@pytest.fixture
def typomine(project, capsysbinary, monkeypatch):
    """Runs the command line in this process, with the shipped model."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        captured = capsysbinary.readouterr()
        return Run(ended.value.code, captured.out, captured.err.decode())

    return run


@pytest.fixture
def places(typomine):
    """The path and line of each finding of a scan."""

    def scan(*arguments):
        run = typomine("scan", "--format", "json", *arguments)
        assert run.code == (1 if run.rows else 0), run.err
        return [(row["path"], row["line"]) for row in run.rows]

    return scan


@pytest.fixture(scope="session")
def executable():
    return str(Path(sys.executable).with_name("typomine"))


@pytest.fixture(scope="session")
def find():
    """A finding for each place where `word` stands in `text`, for tests that need no model."""

    def findings(text, word, suggestion="fixed", **fields):
        found, offset = [], text.find(word)
        while offset >= 0:
            line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
            usual = {"path": "a.txt", "confidence": 0.99, "kind": "nonword", "span": "doc", "sure": True, "prose": True}
            place = {"line": line, "column": column, "offset": offset}
            found.append(Finding(word=word, suggestions=(suggestion,), **place, **usual | fields))
            offset = text.find(word, offset + len(word))
        assert found
        return found

    return findings
