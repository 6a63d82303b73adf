"""The command as a user runs it, with the shipped model."""

import json
from pathlib import Path

import pytest

import typomine as library

ONE = "The client will recieve the data from the server.\n"
TWO = "Each request is handled in a seperate thread.\n"
CLEAN = "Nothing is wrong with this line.\n"
PROGRAM = f'# {ONE}print("{TWO.strip()}")\n'


def test_exit_codes_and_json(project, typomine):
    project.write({"clean.md": CLEAN, "docs/a.md": CLEAN + ONE})
    assert typomine("scan", "clean.md") == (0, b"", "No findings; 1 file scanned.\n")
    run = typomine("scan", "--format", "json")
    [row] = run.rows
    assert (run.code, row["path"], row["line"], row["column"]) == (1, "docs/a.md", 2, 17)
    assert (row["word"], row["suggestions"][0], row["kind"], row["span"]) == ("recieve", "receive", "nonword", "doc")


def test_the_library_gives_what_the_command_does(project, places):
    project.write({"a.md": ONE + TWO, "b.md": ONE, "typomine.toml": 'words = ["seperate"]'})
    assert [(finding.path, finding.line) for finding in library.scan()] == places() == [("a.md", 1), ("b.md", 1)]
    assert [finding.path for finding in library.scan(Path(), exclude=["a.md"])] == ["b.md"]
    with pytest.raises(library.TypomineError, match="missing: no such file"):
        library.scan("missing")


def test_options_go_on_top_of_settings(project, places):
    project.write({"a.py": PROGRAM, "typomine.toml": 'spans = ["comment"]'})
    assert places() == [("a.py", 1)]
    assert places("--spans", "string,code") == [("a.py", 2)]
    assert places("--isolated") == [("a.py", 1), ("a.py", 2)]
    assert places("--allow", "other,recieve") == places("--exclude", "./a.py", "a.py") == []


def test_standard_input(project, typomine):
    project.write({"typomine.toml": 'exclude = ["old.py"]'})
    assert [row["path"] for row in typomine("scan", "-", "--format", "json", stdin=ONE.encode()).rows] == ["-"]
    run = typomine("scan", "--stdin-filename", "a.py", "--fix", stdin=PROGRAM.encode())
    assert (run.code, run.out) == (1, PROGRAM.replace("recieve", "receive"))
    assert "a.py:2:" in run.err
    assert typomine("scan", "--stdin-filename", "old.py", "--fix", stdin=PROGRAM.encode())[:2] == (0, PROGRAM.encode())


def test_fix_and_diff_leave_strings_unless_asked(project, typomine):
    project.write({"a.py": PROGRAM})
    diff = typomine("scan", "--diff")
    assert [line for line in diff.out.splitlines() if line[0] == "+"] == [
        "+++ b/a.py",
        "+# The client will receive the data from the server.",
    ]
    assert (diff.code, Path("a.py").read_text()) == (1, PROGRAM)
    run = typomine("scan", "--fix", "--format", "json")
    assert (run.code, [row["word"] for row in run.rows]) == (1, ["seperate"])
    assert Path("a.py").read_text() == PROGRAM.replace("recieve", "receive")
    assert typomine("scan", "--fix", "--unsafe-fixes").code == 0
    assert "separate" in Path("a.py").read_text()


def test_a_baseline_survives_moved_lines_but_not_copied_ones(project, typomine, places, monkeypatch):
    project.write({"docs/a.md": ONE, "b.md": TWO, "typomine.toml": 'baseline = "known.json"'})
    assert typomine("scan", "--write-baseline", "known.json").code == 0
    project.write({"docs/a.md": (CLEAN + " " + ONE).replace("\n", "\r\n")})
    assert places() == []
    project.write({"docs/a.md": TWO + ONE + ONE})
    assert places() == [("docs/a.md", 1), ("docs/a.md", 3)]
    monkeypatch.chdir("docs")
    typomine("scan", "--write-baseline", "../known.json")
    assert places("..") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [("{", "not a baseline"), ('{"version": "1.0"}', "not a baseline"), ('{"version": 9, "files": 0}', "version 9")],
)
@pytest.mark.parametrize("option", ["--baseline", "--write-baseline"])
def test_another_file_is_not_taken_for_a_baseline(project, typomine, content, message, option):
    project.write({"other.json": content})
    run = typomine("scan", option, "other.json")
    assert (run.code, Path("other.json").read_text()) == (2, content)
    assert message in run.err


def test_since(project, places, monkeypatch):
    odd = 'docs/é "x".md'
    project.commit({odd: ONE, "moved.md": TWO + CLEAN, "both.md": ONE})
    project.git("branch", "work")
    project.commit({"both.md": CLEAN})
    project.git("checkout", "-q", "work")
    project.git("mv", "moved.md", "renamed.md")
    project.git("config", "diff.mnemonicPrefix", "true")
    project.commit({odd: "++ other.md\n\n" + ONE + "\n" + TWO})
    project.write({"new.md": ONE})
    assert places("--since", "main") == [(odd, 5), ("new.md", 1)]
    monkeypatch.chdir("docs")
    assert places("--since", "main") == [(Path(odd).name, 5)]


def test_staged_reads_the_index(project, typomine, places):
    project.commit({"a.md": ONE, "b.md": ONE, "c.md": CLEAN})
    project.write({"a.md": ONE + TWO, "b.md": ONE + TWO})
    project.git("add", "-A")
    project.write({"b.md": CLEAN + ONE + TWO, "c.md": ONE})
    assert places("--staged") == [("a.md", 2), ("b.md", 2)]
    assert "b.md: not fixed: it has changes that are not staged" in typomine("scan", "--staged", "--fix").err
    assert Path("a.md").read_text() == ONE + TWO.replace("seperate", "separate")
    assert Path("b.md").read_text() == CLEAN + ONE + TWO


def test_a_report_in_the_tree_is_not_scanned_on_the_next_run(project, typomine):
    project.write({"a.md": ONE})
    for _ in range(2):
        assert typomine("scan", "--format", "sarif", "-o", "report.txt")[:2] == (1, b"")
        assert len(json.loads(Path("report.txt").read_text())["runs"][0]["results"]) == 1


def test_a_first_run_with_many_findings_says_what_to_do_next(project, typomine):
    project.write({"one.md": "We wait for the the lock.\n", "many.md": "We wait for the the lock.\n\n" * 10})
    assert "--write-baseline" in typomine("scan", "many.md").err
    assert "--write-baseline" not in typomine("scan", "one.md").err
