import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from typomine.spans.prose.edits import Replacement, harmless
from typomine.spans.prose.quotations import _OPENS_A_QUOTATION, _QUOTATIONS, INLINE_CODE
from typomine.spans.syntax.layout import Layout


def verdicts(name, text, right="words"):
    return harmless(Layout(text, name), [Replacement(*found.span(), right) for found in re.finditer("wrod", text)])


ALIGNED = [
    ("a.txt", "+-----------+\n| one wrod  |\n+-----------+\n"),
    ("a.txt", "┌───────────┐\n│ one wrod  │\n└───────────┘\n"),
    ("a.md", "| a | one wrod |\n|---|----------|\n"),
    ("a.rst", "======== ===\none wrod two\n======== ===\n"),
    ("a.rst", "One wrod\n========\n"),
    ("a.c", "/*************/\n/* one wrod  */\n/*************/\n"),
    ("a.py", "# one wrod here   the first\n# other           the second\n"),
    ("a.py", "############\n# one wrod #\n############\n"),
]


@pytest.mark.parametrize(("name", "text"), ALIGNED)
def test_only_a_word_of_the_same_length_goes_where_columns_line_up(name, text):
    assert (verdicts(name, text), verdicts(name, text, "word")) == ([False], [True])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "| a | one wrod |\n|---|---|\n"),
        ("a.md", "| a | one wrod\n|---|---------\n"),
        ("a.md", "One wrod\n========\n"),
        ("a.rst", "One wrod\n=========\n"),
        ("a.txt", "One wrod.  Two more.\nAnd else.  Two more.\n"),
        ("a.c", "int a;  // one wrod here\nint b;  // another\n"),
        ("a.md", "# One wrod here\n\nSee [this](#another).\n"),
    ],
)
def test_harmless(name, text):
    assert verdicts(name, text) == [True]


def test_the_fixes_of_a_title_together_fit_its_underline():
    assert verdicts("a.rst", "A wrod or wrod\n===============\n") == [True, False]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "## 1. One wrod, `here`\n\nSee [this](#1-one-%s-here).\n"),
        ("a.md", "One wrod here\n---\n\n<a href='#user-content-one-%s-here-1'>\n"),
        ("a.md", "# A wrod [here](b.md) 😀\n\nSee [[A %s here]].\n"),
        ("a.rst", "One wrod here\n==============\n\nSee `One %s\nhere`_.\n"),
        ("a.rst", "One wrod here\n==============\n\nSee :ref:`it <guide:One %s here>`.\n"),
        ("a.rst", ".. glossary::\n\n  one wrod\n    Means this.\n\nSee :term:`one %s`.\n"),
        ("a.adoc", "== One wrod here\n\nSee <<_one_%s_here,it>>.\n"),
        ("a.rs", "/// # One wrod here\n///\n/// See [it](#one-%s-here).\n"),
    ],
)
def test_a_heading_stays_if_its_file_links_to_it(name, text):
    assert (verdicts(name, text % "other")[0], verdicts(name, text % "wrod")[0]) == (True, False)


def test_signed_text_stays():
    signed = "-----BEGIN PGP SIGNED MESSAGE-----\n\nOne wrod here.\n-----END PGP SIGNATURE-----\n"
    assert verdicts("a.txt", signed) == [False]
    assert verdicts("a.md", f"One wrod here.\n\n{signed}\nThe end.\n") == [True, False]
    assert verdicts("a.ps1", "# One wrod here.\n\n# SIG # End signature block\n") == [False]


@given(st.text("ab B$'\"`>“”‘’<{}()[]\n", max_size=12))
def test_a_quotation_always_has_an_opening_mark(text):
    if any(pattern.search(text) for pattern in [INLINE_CODE, *_QUOTATIONS]):
        assert _OPENS_A_QUOTATION.search(text)
