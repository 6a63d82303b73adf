import os
from pathlib import Path

import pytest

from typomine.errors import TypomineError
from typomine.scan.settings.patterns import Pattern, RegexQuota, RustPattern
from typomine.scan.settings.rules import Settings
from typomine.scan.walk import Walker

TEXT = "a wrod\nget_wrod_count\nsee <wrod> here\nBEGIN\nwrod\nEND\n"
ALL = [1, 2, 3, 5]


@pytest.fixture
def reported(project, find):
    def lines(files, text=TEXT, name="a.py"):
        project.write(files)
        settings = Walker(Settings(), RegexQuota()).named(name).settings
        return [finding.line for finding in settings.keep(Path(name).name, text, find(text, "wrod"))]

    return lines


SAVED = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    ("files", "lines"),
    [
        ({"typomine.toml": 'words = ["wrod"]\n'}, []),
        ({"pyproject.toml": "[tool.typomine]\nignore-regex = ['^see .*$']\n"}, [1, 2, 5]),
        ({"pyproject.toml": '[tool]\ntypomine = { words = ["wrod"] }\n'}, []),
        ({"pyproject.toml": '[tool.other]\nneeds = ["codespell", "typos"\n'}, ALL),
        ({"typomine.toml": 'spans = ["comment"]\n'}, []),
        ({"typomine-words.txt": "  a  wrod # a phrase\n"}, [2, 3, 5]),
        ({"typomine.toml": 'words = ["see wrod here"]\n'}, [1, 2, 5]),
        ({"typomine-words.txt": "# names\n\nget_wrod_count  # an API\n"}, [1, 3, 5]),
        ({"pyproject.toml": '[tool.codespell]\nignore-words-list = ["other", "wrod"]\ncount = true\n'}, []),
        ({"pyproject.toml": '[tool.codespell]\nignore-words-list = "Wrod"\n'}, ALL),
        ({"setup.cfg": '[codespell]\nignore-words-list = "other,wrod"\n'}, []),
        ({"setup.cfg": "[codespell]\nignore-words-list =\n  other,\n  wrod\n"}, []),
        ({".codespellrc": "[codespell]\nignore-words = a.txt, b/c\n", "a.txt": "x\n", "b/c": "y\nwrod\n"}, []),
        ({".codespellrc": "[codespell]\nexclude-file = lines\n", "lines": "a wrod \nsee\n"}, [2, 3, 5]),
        ({".codespellrc": "[codespell]\nignore-regex = <\\w+>|^a .*$|100%\n"}, [2, 5]),
        ({".codespellrc": "[codespell]\nignore-regex = BEGIN\\s+wrod\n"}, ALL),
        ({".codespellrc": "[codespell]\nignore-multiline-regex = BEGIN\\n.*END\n"}, [1, 2, 3]),
        ({"setup.cfg": "[codespell]\nignore-words-list = wrod\n", ".codespellrc": "[codespell]\nskip = x\n"}, []),
        (
            {
                "setup.cfg": "[codespell]\nignore-words-list = wrod\n",
                ".codespellrc": "[codespell]\nignore-words-list = other\n",
            },
            ALL,
        ),
        ({"typos.toml": '[default.extend-words]\nWROD = "WROD"\n'}, []),
        ({"typos.toml": '[default.extend-words]\nwrod = ""\n'}, ALL),
        ({"_typos.toml": '[default.extend-identifiers]\nget_wrod_count = "get_wrod_count"\n'}, [1, 3, 5]),
        ({"_typos.toml": '[default.extend-identifiers]\nwrod = "wrod"\n'}, [2]),
        ({".typos.toml": "[default]\nextend-ignore-identifiers-re = ['^get_']\n"}, [1, 3, 5]),
        ({".typos.toml": "[default]\nextend-ignore-words-re = ['^w.{3}$']\n"}, []),
        ({"Cargo.toml": "[workspace.metadata.typos.default]\nextend-ignore-re = ['(?Rm)^.*here$']\n"}, [1, 2, 5]),
        ({"Cargo.toml": "[package.metadata.typos.default]\nextend-ignore-re = ['(?s)BEGIN\\n.*?END']\n"}, [1, 2, 3]),
        ({"pyproject.toml": '[tool.typos.type.py.extend-words]\nwrod = "wrod"\n'}, []),
        ({"pyproject.toml": '[tool.typos.type.rust.extend-words]\nwrod = "wrod"\n'}, ALL),
        ({"typos.toml": '[type.mine]\nextend-glob = ["a.py"]\nextend-words = { wrod = "wrod" }\n'}, []),
        ({"typos.toml": "[default]\n", "pyproject.toml": '[tool.typos.default.extend-words]\nwrod = "wrod"\n'}, ALL),
    ],
)
def test_allowances(reported, files, lines, saved):
    text = TEXT.replace("\n", "\r\n") if saved == "crlf" else TEXT
    assert reported({name: SAVED[saved](content) for name, content in files.items()}, text) == lines


def test_settings_add_up_from_the_repository_root_and_no_further(project, reported):
    files = {
        "typomine.toml": 'words = ["wrod"]',
        "repo/.git/HEAD": "",
        "repo/typomine.toml": 'words = ["get_wrod_count"]',
        "repo/docs/typomine.toml": 'ignore-regex = ["<.*>"]',
    }
    assert reported(files, name="repo/docs/a.py") == [1, 5]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("typomine.toml", "exlcude = []", "typomine.toml: unknown key 'exlcude'; did you mean 'exclude'"),
        ("pyproject.toml", "[tool.typomine]\nmin_confidence = 1", "did you mean 'min-confidence'"),
        ("typomine.toml", "[tool.typomine]\nquick = true", "write the keys at the top level"),
        ("typomine.toml", 'words = "one"', "'words' must be a list of strings"),
        ("typomine.toml", "min-confidence = nan", "a number from 0 to 1"),
        ("typomine.toml", 'spans = ["comments"]', "did you mean 'comment'"),
        ("typomine.toml", 'quick = "yes"', "true or false"),
        ("typomine-words.txt", "word " * 13, "typomine-words.txt: the phrase .* more than 12 words"),
        ("typomine.toml", '[corrections]\n"two words" = "one"', "must be one word or identifier"),
        ("typomine.toml", "[corrections]\nword = 1", "'word' must be a list of strings"),
        ("typos.toml", f"[files]\nextend-exclude = ['{'{a,b}' * 30}']", "too many alternatives"),
        ("typomine.toml", "words = [", "not valid TOML"),
        ("typomine.toml", "\0", "not a text file"),
        ("pyproject.toml", "[tool]\ntypomine = 1", "'typomine' must be a table"),
        ("typos.toml", "[default]\nextend-ignore-re = ['(']", "extend-ignore-re pattern '\\(' is not valid"),
        ("typos.toml", "[default.extend-words]\na = 1", "'a' must be a string"),
        (".codespellrc", "[codespell]\nskip", ".codespellrc is not valid"),
        (".codespellrc", "[codespell]\nignore-regex = ((a{999}){999}){999}", "repeats too much"),
    ],
)
def test_broken_settings_are_named(reported, name, content, message):
    with pytest.raises(TypomineError, match=message):
        reported({name: content})


def test_a_pattern_that_would_never_finish_is_stopped():
    with pytest.raises(TypomineError, match="mine takes too long"):
        Pattern("(a|aa)+$", "mine", RegexQuota(seconds=0)).ranges("a" * 80 + "b")


@pytest.mark.parametrize(
    "pattern",
    ["((a{999}[(]){999}){999}", "(?x)(a{999} #(\n){999} {999}", "(a{999}(?#()){999}", "(" * 30 + "a" + ")+" * 30],
)
def test_no_pattern_hides_its_size(pattern):
    with pytest.raises(TypomineError, match="repeats too much"):
        Pattern(pattern, "mine", RegexQuota())


def test_a_costly_pattern_of_typos_is_dropped_with_a_warning():
    warnings = []
    pattern = RustPattern("(a|aa)+$", "theirs", RegexQuota(seconds=0), warnings.append)
    assert pattern.ranges("a" * 80 + "b") == pattern.ranges("a") == []
    assert warnings == ["theirs takes too long to match; simplify it (the scan goes on without it)"]


@pytest.mark.parametrize("named", ["../words", "{outside}", "link", "pipe", "missing"])
def test_a_word_list_outside_the_project_or_unreadable_is_passed_over_aloud(project, named):
    outside = project.path.parent / "words"
    outside.write_text("wrod\n")
    Path("link").symlink_to(outside)
    os.mkfifo("pipe")
    project.write({".codespellrc": f"[codespell]\nignore-words = {named.format(outside=outside)}\n"})
    walker = Walker(Settings(), RegexQuota())
    assert walker.named("a.py").settings.allowances[0].words.entries == frozenset()
    assert len(walker.warnings) == 1


def test_settings_are_not_read_through_a_link_out_of_the_project(project, reported):
    (project.path.parent / "other.toml").write_text('words = ["wrod"]')
    Path("typomine.toml").symlink_to("../other.toml")
    assert reported({}) == ALL
