"""Every way to scan a file of a repository gives what a scan of the whole repository gives it."""

import os
from pathlib import Path

import pytest

from typomine.scan.incremental import reader
from typomine.scan.incremental.engine import EngineOptions
from typomine.scan.options import ScanOptions
from typomine.scan.scanner import Scanner

ONE = "The client will recieve the data from the server.\n"
SLIP = "Then reload the Quandrolth with the new rules.\n"
ALL = ("--format", "json", "--min-confidence", "0")  # so that any change in the evidence shows


@pytest.fixture
def changed(project):
    """A repository with a word of its own, and a new file that misspells it."""
    project.commit({f"docs/{number}.md": "Start the Quandrolith first.\n" * 10 for number in range(5)})
    project.write({"src/new.md": SLIP + ONE})
    project.git("add", "-A")
    return project


def in_file(run, name="new.md"):
    return [row | {"path": name} for row in run.rows if row["path"].endswith(name)]


@pytest.mark.parametrize("cache", [[], ["--no-cache"]])
def test_every_way_agrees_with_the_tree(changed, typomine, monkeypatch, cache):
    ways = [["src/new.md"], ["src"], ["--staged"], ["--since", "HEAD"], ["--stdin-filename", "src/new.md"]]
    found = [in_file(typomine("scan", *ALL, *cache, *way, stdin=(SLIP + ONE).encode())) for way in ways]
    expected = in_file(typomine("scan", *ALL, "--no-cache"))
    assert ("Quandrolth", "Quandrolith") in [(row["word"], row["suggestions"][0]) for row in expected]
    assert found == [expected] * len(ways)
    monkeypatch.chdir("src")
    assert in_file(typomine("scan", *ALL, *cache, "new.md")) == expected


def test_staged_content_takes_the_place_of_the_file(changed, typomine):
    expected = in_file(typomine("scan", *ALL))
    changed.write({"src/new.md": SLIP * 100})
    assert in_file(typomine("scan", *ALL, "--staged")) == expected
    Path("src/new.md").unlink()
    assert in_file(typomine("scan", *ALL, "--staged")) == expected


def test_a_repository_inside_a_folder_keeps_its_own_words(changed, typomine):
    (changed.path.parent / "other.md").write_text(SLIP * 100)
    assert in_file(typomine("scan", *ALL, "..")) == in_file(typomine("scan", *ALL)) != []


def test_a_scanner_follows_edits_without_reading_the_tree_again(changed, typomine, monkeypatch):
    scanner = Scanner(changed.path, ScanOptions(EngineOptions(min_confidence=0)))
    scanner.check_text("src/new.md", "")
    for text in (SLIP, SLIP * 60 + ONE, ONE):
        with monkeypatch.context() as patch:
            patch.setattr(reader, "read_bytes", None)
            found = scanner.check_text("src/new.md", text)
        changed.write({"src/new.md": text})
        expected = in_file(typomine("scan", *ALL))
        assert [(each.line, each.word, round(each.confidence, 4)) for each in found] == [
            (row["line"], row["word"], row["confidence"]) for row in expected
        ]
    changed.write({"typomine.toml": 'words = ["recieve"]'})
    scanner.refresh()
    assert "recieve" not in [finding.word for finding in scanner.check_text("src/new.md", ONE)]


def test_the_settings_of_a_folder_hold_however_it_is_reached(project, typomine, places):
    doubled = "We wait for the the lock.\n"
    project.commit({"a.md": doubled, "quick/a.md": doubled, "quick/typomine.toml": "quick = true", "old/a.md": ONE})
    typomine("scan", "old", "--write-baseline", "old/known.json")
    project.write({"old/typomine.toml": 'baseline = "known.json"'})
    assert places() == places("a.md", "quick/a.md", "old/a.md") == [("a.md", 1)]
    assert places("quick/a.md") == places("old/a.md") == []


def test_a_hook_passes_over_what_the_tree_scan_does(project, places):
    names = [".hidden/a.md", "vendor/a.md", "lib/copy.md", "ignored.md", "env/a.md", "fixture/a.md", "a.md"]
    settings = {".codespellrc": "[codespell]", ".gitattributes": "lib/* linguist-vendored", ".ignore": "ignored.md"}
    project.commit(dict.fromkeys(names, ONE) | settings | {"env/pyvenv.cfg": "", "fixture/typos.toml": "["})
    Path("link.md").symlink_to("a.md")
    assert sorted(places("--force-exclude", "link.md", *names)) == places() == [("a.md", 1), ("fixture/a.md", 1)]
    assert len(places(*names[:5])) == 5


def test_trouble_in_other_files_is_no_concern_of_a_named_one(project, typomine):
    project.commit({"a.md": "All is well.\n", "fixture/typos.toml": "[", "notes.md": ONE + "\0"})
    assert typomine("scan", "a.md") == (0, b"", "No findings; 1 file scanned.\n")


def test_since_in_a_partial_clone(project, places, monkeypatch):
    project.commit({"a.md": "All is well.\n"})
    project.commit({"a.md": "All is well.\n" + ONE})
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=blob:none", project.path.as_uri(), "../clone")
    monkeypatch.chdir("../clone")
    assert places("--since", "HEAD~") == [("a.md", 2)]


def test_fixing_staged_lines_fails_until_the_fix_is_staged(project, typomine):
    project.commit({"a.md": "All is well.\n"})
    project.write({"a.md": ONE})
    project.git("add", "-A")
    run = typomine("scan", "--staged", "--fix")
    assert (run.code, "not staged" in run.err, "receive" in Path("a.md").read_text()) == (1, True, True)
    project.git("add", "-A")
    assert typomine("scan", "--staged", "--fix").code == 0


def test_paths_on_two_drives(project, make_project, typomine, places, monkeypatch):
    other = make_project("other")
    for folder in (project, other):
        folder.write({"a.md": ONE})

    def on_one_drive(function):
        def call(*arguments):
            if "other" in repr(arguments) and "project" in repr(arguments):
                raise ValueError("Paths don't have the same drive")
            return function(*arguments)

        return call

    for name in ("commonpath", "relpath"):
        monkeypatch.setattr(os.path, name, on_one_drive(getattr(os.path, name)))
    assert places("a.md", other.path) == [("a.md", 1), (f"{other.path}/a.md", 1)]
    assert typomine("scan", "a.md", other.path, "--write-baseline", "known.json").code == 0
    assert places("a.md", other.path, "--baseline", "known.json") == []
