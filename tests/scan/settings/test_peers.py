"""A peer's settings have the same outcome here as in the real codespell or typos."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from typomine.scan.settings.file_types import BUILT_IN, FileTypes
from typomine.scan.settings.patterns import RegexQuota, RustPattern

TYPO = "We will recieve the data from the server"
NAMES = "a.md a.txt a.py a.pyi a.h a.c a.rs CMakeLists.txt README README.md conf.py.in docs/a.md docs/b.txt .a.md"
TREE = dict.fromkeys(NAMES.split(), f"# {TYPO}.\n")
OWN_WORDS = {
    "a.md": "Add it to the whitelist.\nWhitelist it, or use the WHITELIST's rules.\nSee https://example.org/whitelist\n"
    "It is on github and on GitHub.\nThese whitelists are an e-mail away, so read the E-mail.\n",
    "a.py": f"myWhitelist = old_name\nx_whitelist2 = Old_name\nprint('a whitelist here')\n# {TYPO}.\n",
}


def peer(name, *arguments):
    run = subprocess.run([Path(sys.executable).with_name(name), *arguments], capture_output=True, text=True)
    assert run.returncode in (0, {"typos": 2, "codespell": 65}[name]), run.stderr
    return run.stdout


def by_typos():
    rows = [row for row in map(json.loads, peer("typos", "--format", "json").splitlines()) if row["type"] == "typo"]
    return sorted((r["path"][2:], r["line_num"], r["typo"], (r["corrections"] or [""])[0]) for r in rows)


def by_codespell():
    rows = re.findall(r"^\./(.+?):(\d+): (.+) ==> ([^,|\n]+)", peer("codespell"), re.MULTILINE)
    return sorted((path, int(line), word, right.strip()) for path, line, word, right in rows)


@pytest.fixture
def agrees(project, typomine):
    def check(theirs, name, settings, files):
        project.write({name: settings, **files})
        run = typomine("scan", "--quick", "--no-cache", "--workers", "1", "--format", "json")
        ours = sorted((row["path"], row["line"], row["word"], row["suggestions"][0]) for row in run.rows)
        assert (run.code, "warning" in run.err) == (int(bool(ours)), False), run.err
        assert ours == [row for row in theirs() if row[0] in NAMES.split()]  # codespell also checks its word lists
        return ours

    return check


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ("[files]\nignore-hidden = false", 14),
        ('[files]\nextend-exclude = ["*.{md,txt}"]', 7),
        ('[files]\nextend-exclude = ["{docs/*.{md,x},a{,.rs}}", "a.[{c]"]', 10),
        ('[files]\nextend-exclude = ["*.md", "!/a.md", "./a.py"]', 11),
        ("[default]\ncheck-file = false\n[type.py]\ncheck-file = true", 3),
        ("[type.txt]\ncheck-file = false", 11),
        ("[type.c]\ncheck-file = false", 12),
        ("[type.sv]\ncheck-file = false", 12),
        ("[type.readme]\ncheck-file = false", 12),
        ('[type.mine]\nextend-glob = ["*.{md,rs}", "a.*"]\ncheck-file = false', 9),
        ('[type.mine]\nextend-glob = ["*.md"]\ncheck-file = false', 10),
        ('[type.md.extend-words]\nRecieve = "Recieve"', 10),
        ('[default.extend-words]\nrecieve = "recieve"\n[type.rust.extend-words]\nrecieve = "get"', 1),
        ("[default]\nextend-ignore-re = ['cie']\n[type.rust]\nextend-ignore-re = ['eve t']", 12),
    ],
)
def test_the_files_that_typos_checks(agrees, settings, left):
    assert len(agrees(by_typos, "_typos.toml", settings, TREE)) == left


@pytest.mark.parametrize(
    ("settings", "left"),
    [("", 0), ("ignore-files = false", 2), ("ignore-dot = false", 1), ("ignore-files = false\nignore-vcs = true", 1)],
)
def test_the_ignore_files_that_typos_heeds(project, agrees, settings, left):
    project.git("init", "-q")
    files = {".gitignore": "a.md", ".ignore": "a.txt", "a.md": TYPO, "a.txt": TYPO}
    assert len(agrees(by_typos, "_typos.toml", f"[files]\n{settings}", files)) == left


@pytest.mark.parametrize(
    ("settings", "found"),
    [
        ('[default.extend-words]\nwhitelist = "allowlist"\ngithub = "GitHub"', 8),
        ('[default.extend-words]\nwhitelist = ""\n[type.py.extend-words]\nwhitelist = "whitelist"', 4),
        ('[default]\nextend-identifiers = { old_name = "new_name" }\nextend-words = { name = "title" }', 3),
        ("[default]\nextend-ignore-identifiers-re = ['^my']\nextend-words = { whitelist = 'list' }", 6),
    ],
)
def test_the_corrections_of_typos(agrees, settings, found):
    assert len(agrees(by_typos, "_typos.toml", settings, OWN_WORDS)) == found


@pytest.mark.parametrize(
    "pattern",
    [
        *(r"\b{start}recieve\b{end}", r"\b{start-half}recieve\b{end-half}", r"\<ecieve", r"(?R)\<recieve\>"),
        *(r"recieve|(\w{2}:){31}\w{2}|(\w{2}:){19}\w{2}|(\w{2}:){15}\w{2}", r"\x{72}e\u{63}i\x65"),
        *(r"(?U)We.*e", r"(?U)We.*?e", r"(?U:W.*)l.*e", r"will \w++ieve", r"l{ 1, 2 }{1} r", r"^*re\b*c"),
        *(r"(?i)RECIEVE", r"((?i)W)E.*", r"(?:x(?i)|REC)", r"(?-u:\w)ecieve", r"(?P<a.b>rec)", r"(?<n>rec)"),
        *("(?x) re cieve # a ( comment", r"(?x)will\ [a - z]", r"(?x)will[ x]r", r"[\w--a-q]ec", r"[a-z&&[^r]]ecieve"),
        *(r"[q||s(]ecieve", r"[]r]ec", r"[[:^digit:]]ec", r"\p{sc!=Greek}ec", r"\pLec", r"\p{Greek}ec"),
        *(r"rec.*$", r"(?m)rec.*$", r"(?s)rec.*\z", r"(?Rm)^.*server\.$", r"\A#.*"),
    ],
)
def test_a_pattern_matches_as_in_typos(project, pattern):
    text = f"# {TYPO}.\n"
    project.write({"_typos.toml": f"[default]\nextend-ignore-re = ['{pattern}']", "a.md": text})
    ranges = RustPattern(pattern, "test", RegexQuota(), pytest.fail).ranges(text)
    ends = (text.index("recieve"), text.index(" the") - 1)
    assert any(start <= at < end for start, end in ranges for at in ends) == (not by_typos())


def test_the_file_types_are_those_of_typos(project):
    assert BUILT_IN.read_text() == peer("typos", "--type-list")
    globs = re.findall(r"[:,] ([^,\n]+)", BUILT_IN.read_text())
    project.write({re.sub(r"\[(.)[^\]]*\]", r"\1", glob).replace("*", "x"): "" for glob in globs})
    rows = [json.loads(line) for line in peer("typos", "--file-types", "--hidden", "--format", "json").splitlines()]
    types = FileTypes({})
    assert len(rows) > 500
    assert {row["path"]: types.of(row["path"][2:]) for row in rows} == {row["path"]: row["file_type"] for row in rows}


@pytest.mark.parametrize(
    ("settings", "left"),
    [
        ("check-hidden =\nskip = .codespellrc", 14),
        ("skip = *.md,./docs,README*", 8),
        ("skip = */b.txt,a.p?", 11),
        ("ignore-words-list = Recieve", 13),
        ("ignore-words-l = recieve", 0),
        ("ignore-regex = cie", 0),
        ("ignore-multiline-regex = will.*server", 0),
    ],
)
def test_the_files_that_codespell_checks(agrees, settings, left):
    assert len(agrees(by_codespell, ".codespellrc", f"[codespell]\n{settings}\n", TREE)) == left


@pytest.mark.parametrize(("settings", "lines"), [("ignore-sic = true", [3]), ("ignore-sic = false", [1, 2, 3])])
def test_sic(agrees, settings, lines):
    text = 'We will recieve [sic] the data.\nHe wrote "we will recieve" [SIC] here.\nWe will recieve the [sic] data.\n'
    found = agrees(by_codespell, "pyproject.toml", f"[tool.codespell]\n{settings}\n", {"a.md": text})
    assert [line for _, line, _, _ in found] == lines


def test_a_dictionary_of_codespell(agrees):
    dictionary = "whitelist->allowlist\ne-mail->email, mail,\nold_name->new_name, it was renamed\n"
    files = {"a.md": OWN_WORDS["a.md"].replace("https://example.org/", "the "), "a.py": OWN_WORDS["a.py"]}
    settings = "[codespell]\ndictionary = ours.dict,-\n"
    assert len(agrees(by_codespell, ".codespellrc", settings, files | {"ours.dict": dictionary})) == 9
