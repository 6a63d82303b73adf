import os
import random
from pathlib import Path

import pytest

from typomine.errors import TypomineError
from typomine.scan.settings.patterns import RegexQuota
from typomine.scan.settings.rules import Settings
from typomine.scan.walk import Walker

TREE = ["a.py", "b.po", "docs/a.py", "docs/gen/x.md", "src/gen/y.md"]


def walk(*arguments):
    return [target.path for target in Walker(Settings(), RegexQuota()).listing(arguments or ["."]).targets]


def test_gitignore_agrees_with_git(project):
    names = ["a", "b", "ab", "a.c", "b c", "[a]", "#a", "!b"]
    folders = ["", "d/", "d/e/", "e/", "e/d/", "d/e/d/"]
    project.write({folder + name: "" for folder in folders for name in names})
    project.git("init", "-q")
    parts = ["a", "d", "e", "*", "**", "?", "*.c", "a*", "[ab]", "[!a]", "[a-d]*", "[]a]", "[d-a]", "[a", "b c", "a "]
    parts += [r"\[a]", r"\#a", r"\!b", "[[:alpha:]]", "#a", "??"]
    chance = random.Random(0)

    def line():
        glob = "/".join(chance.choices(parts, k=chance.choice([1, 1, 2, 3])))
        return chance.choice(["", "", "!"]) + chance.choice(["", "", "/"]) + glob + chance.choice(["", "", "/"])

    for _ in range(150):
        files = {name: "\n".join(line() for _ in range(4)) for name in (".gitignore", "d/.gitignore")}
        project.write(files)
        listed = project.git("ls-files", "--others", "--exclude-standard", "-z").decode().split("\0")[:-1]
        assert walk() == sorted(listed), files


@pytest.mark.parametrize(
    ("name", "content", "left_out"),
    [
        ("typomine.toml", 'exclude = ["/a.py", "gen/"]', ["a.py", "docs/gen/x.md", "src/gen/y.md"]),
        ("typos.toml", '[files]\nextend-exclude = ["*.py", "!docs/a.py"]', ["a.py"]),
        ("typos.toml", "[type.po]\ncheck-file = false", ["b.po"]),
        (".codespellrc", "[codespell]\nskip = *.po,./docs/gen", ["b.po", "docs/gen/x.md"]),
        (".codespellrc", "[codespell]\nskip = gen", ["docs/gen/x.md", "src/gen/y.md"]),
        (".codespellrc", "[codespell]\nskip = docs/*,*/b.po", ["b.po", "docs/a.py", "docs/gen/x.md"]),
    ],
)
def test_excludes_hold_however_a_file_is_reached(project, monkeypatch, name, content, left_out):
    project.write(dict.fromkeys(TREE, "") | {name: content})
    kept = [path for path in TREE if path not in left_out]
    assert walk() == walk(*TREE) == kept
    assert walk(str(project.path)) == [f"{project.path}/{path}" for path in kept]
    monkeypatch.chdir("docs")
    assert walk() == [path.removeprefix("docs/") for path in kept if path.startswith("docs/")]


def test_an_ignored_path_is_checked_when_named(project):
    project.write({".gitignore": "build/\n*.log\n", "build/a.log": "", "b.log": "", "docs/c.log": ""})
    assert walk() == [".gitignore"]
    assert walk("build", "b.log", "docs") == ["build/a.log", "b.log"]


@pytest.mark.parametrize(
    ("files", "checked"),
    [
        ({}, True),
        ({"typomine.toml": "hidden = false"}, False),
        ({"typos.toml": "[default]"}, False),
        ({"typos.toml": "[files]\nignore-hidden = false"}, True),
        ({".codespellrc": "[codespell]"}, False),
        ({".codespellrc": "[codespell]\ncheck-hidden =", "typos.toml": "[default]"}, True),
        ({".codespellrc": "[codespell]", "typomine.toml": "hidden = true"}, True),
    ],
)
def test_hidden_files(project, files, checked):
    project.write({".github/a.md": "", ".git/config": "", "env/pyvenv.cfg": "", **files})
    assert walk() == ([".github/a.md"] if checked else [])


def test_links_and_pipes_are_passed_over_and_odd_names_are_not(project):
    odd = [os.fsdecode(b"caf\xe9.txt"), "new\nline.txt"]
    project.write(dict.fromkeys(odd, ""))
    (project.path.parent / "ignore").write_text("*")
    Path(".gitignore").symlink_to("../ignore")
    Path("loop").symlink_to(".")
    Path("self").symlink_to("self")
    os.mkfifo(".ignore")
    assert walk() == odd


def test_a_file_reached_twice_is_checked_once(project):
    project.write({"docs/a.md": ""})
    assert walk("./docs/", "docs/a.md", ".") == ["./docs/a.md"]


def test_broken_settings_stop_a_scan_of_their_folder_but_not_of_the_tree_above(project):
    project.write({"fixture/typos.toml": "[", "a.md": ""})
    walker = Walker(Settings(), RegexQuota())
    assert len(walker.listing(["."]).targets) == 2
    assert "fixture/typos.toml is not valid TOML" in walker.warnings[0]
    with pytest.raises(TypomineError, match="not valid TOML"):
        walk("fixture")
