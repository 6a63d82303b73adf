import codecs
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from typomine.errors import TypomineError
from typomine.model.checker import Checker
from typomine.repositories.files import stamp
from typomine.repositories.writing import write_atomically
from typomine.scan.fixing.rewriting import correct, write_all
from typomine.scan.reports.diff import render_diff
from typomine.scan.results import Excerpt, FileFindings, Report

ENCODINGS = [
    (b"", "utf-8"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
PIECES = st.lists(st.sampled_from(["wrod", "kept", " ", "\n", "\r\n", "\r", "\t", "é", "😀", "\u2028", "\udce9"]))


def choose_safe(text, file):
    return [finding for finding in file.findings if finding.fixable]


def as_file(text, findings, name="a.md", content=None):
    return FileFindings(name, name, [Excerpt.of(text, finding) for finding in findings], stamp(name), content)


@settings(derandomize=True, deadline=None)
@given(PIECES, st.sampled_from(ENCODINGS), st.sampled_from(["word", "a", "a much longer word"]))
def test_only_the_words_change_and_the_findings_left_keep_their_places(find, pieces, encoding, suggestion):
    mark, codec = encoding
    text = "".join(["wrod", *pieces, "kept"])
    text = text if codec == "utf-8" else text.replace("\udce9", "")
    fixed = text.replace("wrod", suggestion)
    findings = find(text, "wrod", suggestion) + find(text, "kept", sure=False)
    file = as_file(text, findings, content=mark + text.encode(codec, "surrogateescape"))
    correction = correct(file, choose_safe)
    assert correction.after == mark + fixed.encode(codec, "surrogateescape")
    assert correction.left.findings == find(fixed, "kept", sure=False)


def test_of_two_overlapping_fixes_the_first_is_applied(find):
    text = "teh teh end"
    file = as_file(text, find(text, "teh teh", "the") + find(text, "teh", "the")[1:], content=text.encode())
    correction = correct(file, choose_safe)
    assert (correction.after, correction.left.excerpts) == (b"the end", [])


def test_no_utf8_is_written_into_a_file_in_another_encoding(find):
    text = "\udce9 cafee"
    file = as_file(text, find(text, "cafee", "café"), content=b"\xe9 cafee")
    assert correct(file, choose_safe).after == b"\xe9 cafee"


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_command_and_the_library_fix_the_same_words(project, typomine, line_end):
    lines = ["How to use the enviroment", "=" * 25, "", "We recieve the data::", "", "    we recieve it", ""]
    text = line_end.join(lines)
    project.write({"a.rst": text})
    typomine("scan", "--fix")
    fixed = text.replace("We recieve", "We receive")
    assert Path("a.rst").read_bytes().decode() == Checker().correct(text, "a.rst") == fixed


def test_a_byte_order_mark_changes_no_correction():
    text = '\ufeff"""We recieve the data."""\n'
    assert Checker().correct(text, "a.py") == text.replace("recieve", "receive")


@pytest.fixture
def planned(project, find):
    """A report on a file, and its correction."""
    project.write({"real/a.md": "A wrod.\n"})

    def plan(name):
        file = as_file("A wrod.\n", find("A wrod.\n", "wrod", "word"), name)
        return Report(files=[file]), [correct(file, choose_safe)]

    return plan


def test_a_fix_replaces_the_file_and_keeps_its_mode(planned):
    path = Path("real/a.md")
    path.chmod(0o751)
    os.utime(path, (0, 0))
    os.link(path, "hard")
    assert len(write_all(*planned("real/a.md"))) == 1
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("A word.\n", 0o751)
    assert path.stat().st_mtime > 0
    assert list(Path("real").iterdir()) == [path]
    assert Path("hard").read_text() == "A wrod.\n"


def test_a_link_is_not_written_through_but_a_linked_folder_is(planned):
    Path("b.md").symlink_to("real/a.md")
    report, corrections = planned("b.md")
    assert write_all(report, corrections) == []
    assert "symbolic link" in report.problems[0].message
    assert Path("b.md").read_text() == "A wrod.\n"
    Path("folder").symlink_to("real")
    assert len(write_all(*planned("folder/a.md"))) == 1


def test_a_file_is_left_alone_if_its_owner_cannot_be_kept(planned, monkeypatch):
    report, corrections = planned("real/a.md")
    monkeypatch.setattr(os, "fstat", lambda descriptor: os.stat_result([-1] * 10))
    assert write_all(report, corrections) == []
    assert "another user" in report.problems[0].message
    assert Path("real/a.md").read_text() == "A wrod.\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_write_leaves_the_file_and_nothing_else(project):
    project.write({"a.md": "old"})
    program = "import os, pathlib, typomine.repositories.writing as w; os.fsync = lambda _: os.kill(os.getpid(), 9); "
    run = subprocess.run([sys.executable, "-c", program + "w.write_atomically(pathlib.Path('a.md'), b'new')"])
    assert run.returncode == -9
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.md", "old")]


@pytest.mark.parametrize("newer", ["A wrod.\nMore.\n", "Other.\n"])
def test_a_file_that_changed_since_it_was_read_is_left_alone(planned, newer):
    report, corrections = planned("real/a.md")
    Path("real/a.md").write_text(newer)
    assert write_all(report, corrections) == []
    assert "changed after it was read" in report.problems[0].message
    assert Path("real/a.md").read_text() == newer


def test_a_failed_write_leaves_the_file_and_nothing_else(project, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    project.write({"a.md": "old"})
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TypomineError, match="no space left"):
        write_atomically(Path("a.md"), b"new")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("a.md", "old")]


@pytest.mark.parametrize("name", ["a.md", "a b.md", 'é "x"\n.md'])
@pytest.mark.parametrize("text", ["wrod\n", "one\r\nwrod\r\nend", "a\rb\x0cwrod"])
def test_git_applies_the_diff(project, find, name, text):
    project.commit({name: codecs.BOM_UTF8 + text.encode()})
    correction = correct(replace(as_file(text, find(text, "wrod")), path=name), choose_safe)
    project.write({"../fix.patch": b"".join(render_diff(name, correction))})
    project.git("apply", "../fix.patch")
    assert Path(name).read_bytes() == codecs.BOM_UTF8 + text.replace("wrod", "fixed").encode()
