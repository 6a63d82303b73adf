from pathlib import Path

import pytest

ONE = "The client will recieve the data from the server.\n"
TWO = "Keep the two lists in seperate files.\n"


@pytest.fixture
def with_baseline(project, typomine):
    project.write({"a.md": ONE + ONE, "docs/b.md": TWO, "gone.md": ONE, "typomine.toml": 'baseline = "known.json"'})
    assert typomine("scan", "--write-baseline", "known.json").code == 0


def test_no_baseline_shows_and_fixes_what_it_hides(with_baseline, typomine, places):
    assert places() == []
    assert len(places("--no-baseline")) == 4
    assert typomine("scan", "--no-baseline", "--fix", "a.md").code == 0
    assert "recieve" not in Path("a.md").read_text()


def test_baseline_entries_that_match_nothing(with_baseline, project, typomine):
    assert typomine("scan", "--unused")[:2] == (0, b"")
    project.write({"a.md": ONE})
    Path("gone.md").unlink()
    assert typomine("scan", "--unused").out.splitlines() == [
        "known.json: no finding is left for 1 entry of a.md",
        "known.json: no finding is left for 1 entry of gone.md",
    ]
    assert typomine("scan", "--unused", "docs")[:2] == (0, b"")


def test_allowances_that_match_nothing(project, typomine):
    project.write(
        {
            "typomine.toml": 'words = ["recieve", "teh"]\nignore-regex = ["^Keep.*", "^Never"]',
            "docs/typomine-words.txt": "in seperate files\nless then the\n",
            ".codespellrc": "[codespell]\nignore-words-list = crate\n",
            "a.md": ONE + TWO,
            "docs/b.md": "So: " + TWO,
        }
    )
    run = typomine("scan", "--unused")
    assert run.code == 1
    assert run.out.splitlines() == [
        "typomine.toml: 'teh' allows nothing",
        "typomine.toml: the ignore-regex pattern '^Never' allows nothing",
        "docs/typomine-words.txt: 'less then the' allows nothing",
    ]
    assert typomine("scan", "--unused", "docs").out == "docs/typomine-words.txt: 'less then the' allows nothing\n"


@pytest.mark.parametrize("narrowing", [["--quick"], ["--exclude", "docs"], ["--staged"], ["-"]])
def test_a_narrowed_scan_cannot_tell_what_is_unused(typomine, narrowing):
    run = typomine("scan", "--unused", *narrowing)
    assert (run.code, "cannot be used with" in run.err) == (2, True)
