import os
import signal
import subprocess
from pathlib import Path

import pytest

import typomine as library
from typomine.errors import TypomineError
from typomine.repositories.files import SIZE_LIMIT, read_bytes

ONE = "The client will recieve the data from the server.\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing: no such file"),
        (["a.md/x"], "not a directory"),
        (["loop"], "too many levels"),
        (["loop/x"], "too many levels"),
        (["x" * 300], "name too long"),
        (["pipe"], "pipe: not checked: not a regular file"),
        (["--model", "nowhere"], "nowhere"),
        (["--since", "main"], "not a git repository"),
        (["--min-confidence", "nan"], "minimum confidence"),
        (["--spans", "docs"], "did you mean 'doc'"),
        (["--baseline", "none.json"], "cannot read the baseline none.json"),
        (["--fix", "--diff"], "--fix cannot be used with --diff"),
        (["--unsafe-fixes"], "needs --fix"),
        (["-", "a.md"], "standard input"),
        (["-o", "no/such/report"], "cannot write no/such/report"),
        (["a.md", "-o", "a.md"], "would overwrite"),
    ],
)
def test_each_mistake_is_named(project, typomine, arguments, message):
    project.write({"a.md": ONE})
    Path("loop").symlink_to("loop")
    os.mkfifo("pipe")
    run = typomine("scan", *arguments)
    assert run.code == 2
    assert message in run.err


def test_an_unknown_revision(project, typomine):
    project.commit({"a.md": ONE})
    run = typomine("scan", "--since=--output=x")
    assert (run.code, Path("x").exists()) == (2, False)
    assert "is not a revision" in run.err


def test_large_text_is_named_and_binary_files_are_passed_over(project, typomine):
    huge = b"x" * (SIZE_LIMIT + 1)
    project.write({"a.md": ONE, "line.txt": huge, "video": b"\0" + huge, "small.bin": b"\0" + ONE.encode()})
    run = typomine("scan", "--format", "json")
    assert (run.code, [row["path"] for row in run.rows]) == (2, ["a.md"])
    assert run.err.count("error:") == 1
    assert "line.txt: not checked: larger than the limit of 16 MiB" in run.err
    assert "small.bin" not in run.err
    assert "small.bin is not checked, because it is not text" in typomine("scan", "small.bin").err
    assert typomine("scan", "-", "--fix", stdin=huge)[:2] == (2, b"")
    with pytest.warns(UserWarning, match="line.txt"):
        assert len(library.scan()) == 1


def test_an_unreadable_file_gives_its_reason(monkeypatch):
    def denied(path, flags):
        raise PermissionError(13, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(TypomineError, match="permission denied"):
        patch.setattr(os, "open", denied)
        read_bytes("a.md")


def test_odd_names_are_shown_safely_and_fixed(project, typomine):
    name = os.fsdecode(b"-caf\xe9\n\x1b[2J.md")
    project.write({name: ONE})
    assert r"fixed -caf\xe9\x0a\x1b[2J.md:1:17" in typomine("scan", "--fix").err
    assert "receive" in Path(name).read_text()


def test_a_closed_pipe(project, executable):
    project.write({"a.md": ONE})
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([executable, "scan"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (run.returncode, run.stderr) == (1, b"")


def test_a_closed_standard_output(project, executable):
    project.write({"a.md": ONE})
    run = subprocess.run([executable, "scan"], stderr=subprocess.PIPE, preexec_fn=lambda: os.close(1))
    assert (run.returncode, run.stderr) == (2, b"error: standard output is closed\n")


def test_ctrl_c(project, executable):
    project.write({"a.md": ONE})
    with subprocess.Popen(
        [executable, "scan", "--interactive"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        assert b"recieve" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
        assert b"Traceback" not in process.stderr.read()
    assert Path("a.md").read_text() == ONE
