from pathlib import Path

import pytest

SETTINGS = """
[corrections]
whitelist = "allowlist"
master = ["main", "primary"]
e-mail = "email"
old_name = "new_name"
recieve = "get"
simply = ""
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_our_own_corrections(project, typomine, newline):
    text = (
        "# 😀 The Whitelist is here.\n# Simply send an E-mail to the master.\nold_name = get_whitelist('\\nmaster')\n"
    )
    text += "# We will recieve the data from the server.\n"
    project.write({"typomine.toml": SETTINGS, "a.py": text.replace("\n", newline), "b.png": b"\0whitelist"})
    for _ in ("cold", "cached"):
        rows = typomine("scan", "--format", "json").rows
        assert [(r["line"], r["column"], r["word"], r["suggestions"], r["fixable"]) for r in rows] == [
            (1, 9, "Whitelist", ["Allowlist"], True),
            (2, 3, "Simply", [""], False),
            (2, 18, "E-mail", ["Email"], True),
            (2, 32, "master", ["main", "primary"], False),
            (3, 1, "old_name", ["new_name"], False),
            (3, 16, "whitelist", ["allowlist"], False),
            (3, 29, "master", ["main", "primary"], False),
            (4, 11, "recieve", ["get"], True),
        ]


def test_a_correction_is_fixed_allowed_and_narrowed_like_any_finding(project, typomine, places):
    line = "Add the host to the whitelist now.\n"
    project.commit({"typomine.toml": SETTINGS, "a.md": line, "old/a.md": line, "old/typomine-words.txt": "whitelist"})
    project.write({"a.md": line * 2 + line.replace("\n", " <!-- typomine:ignore -->\n")})
    assert places("--since", "HEAD") == [("a.md", 2)]
    assert typomine("scan", "-", stdin=line.encode()).code == 1
    assert typomine("scan", "--fix").code == 0
    assert Path("a.md").read_text().count("allowlist") == 2
    assert Path("old/a.md").read_text() == line


def test_a_word_with_no_replacement_is_reported_and_never_deleted(project, typomine):
    project.write({"typomine.toml": SETTINGS, "a.md": "You can simply run the tool.\n"})
    assert "'simply' should not be here" in typomine("scan", "--fix", "--unsafe-fixes", "--format", "github").out
    assert "simply" in Path("a.md").read_text()


def test_the_settings_that_name_a_word_are_no_finding(project, places):
    project.write({"pyproject.toml": '[tool.typomine.corrections]\nwhitelist = "allowlist"\n# On the whitelist.\n'})
    assert places() == [("pyproject.toml", 3)]
