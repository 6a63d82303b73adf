import pytest

from typomine.spans.kinds import Span
from typomine.spans.syntax.languages import LANGUAGES, UNKNOWN, language_of
from typomine.spans.syntax.layout import Layout


def span_of(filename, text):
    return Layout(text, filename).at(text.index("here")).span


@pytest.mark.parametrize(
    ("filename", "text", "span"),
    [
        ("a.py", "x = 1  # look here\n", Span.COMMENT),
        ("a.py", 'x = "# not here"\n', Span.STRING),
        ("a.py", 'def f():\n    """Look here."""\n', Span.DOC),
        ("a.py", '#!/bin/python\n"""Look here."""\n', Span.DOC),
        ("a.py", 'query = """select here"""\n', Span.STRING),
        ("a.c", "char c = '\"'; int here;\n", Span.CODE),
        ("a.c", "/* one\n * here */\n", Span.COMMENT),
        ("A.JS", "let a = `one\nhere`;\n", Span.STRING),
        ("a.rs", "fn f<'a>(here: &'a str) {}\n", Span.CODE),
        ("a.sh", "echo ${#here}\n", Span.CODE),
        ("a.lua", "--[[\nhere\n]]\n", Span.COMMENT),
        ("a.hs", "{- here -}\n", Span.COMMENT),
        ("a.md", "One\n\n```\nhere\n```\n", Span.CODE),
        ("a.md", "```\none\n```\n\nhere\n", Span.DOC),
        ("a.rst", "Run::\n\n    here\n", Span.CODE),
        ("a.adoc", "----\nhere\n----\n", Span.CODE),
        ("a.tex", "One % here\n", Span.COMMENT),
        ("a.html", '<p class="here">one</p>', Span.CODE),
        ("a.html", "<p>here</p>", Span.DOC),
        ("a.ipynb", '{"cells": [{"cell_type": "markdown", "source": ["here"]}]}', Span.DOC),
        ("a.ipynb", '{"cells": [{"cell_type": "code", "outputs": ["here"], "source": []}]}', Span.DATA),
        ("config.h.in", "// here\n", Span.COMMENT),
        ("run", "#!/usr/bin/env python3\nhere = 1\n", Span.CODE),
        ("run", "#!/usr/bin/env python3\nx = 'here'\n", Span.STRING),
        ("lock", "#!/bin/sh\n# here\n", Span.COMMENT),
        ("install", "#!/bin/sh\necho here\n", Span.CODE),
        ("a.md", "Use `<script>`.\n\nhere\n\nEnd with `</script>`.", Span.DOC),
        ("a.md", "A <style> tag.\n\nhere\n\n<style>a {}</style>", Span.DOC),
        ("a.md", "<SCRIPT>\nhere('<script>')\n</SCRIPT>", Span.CODE),
        ("a.md", "Call ```f()``` first.\n\nhere\n", Span.DOC),
        ("a.md", "Open it with ``` and go on.\n\nhere\n", Span.DOC),
        ("a.md", "````md\n```\nhere\n```\n````\n", Span.CODE),
        ("a.md", "````md\n```\n````\nhere\n", Span.DOC),
        ("a.md", "1. ```sh\n   here\n   ```\n", Span.CODE),
        ("a.txt", "API\n~~~\n\nhere\n", Span.DOC),
        ("a.html", '<script src="a.js"/><p>here</p>', Span.DOC),
        ("a.rst", "- Run::\n\n    one\n\n  here\n", Span.DOC),
        ("a.rst", ".. important::\n\n   here\n", Span.DOC),
        ("a.rst", ".. code:: c\n   :linenos:\n\n   one\n\n   here\n", Span.CODE),
        ("a.tex", "\\begin{equation} x \\end{equation}\nhere\n", Span.DOC),
        ("a.sh", "cat <<END2\nUSAGE\n# here\nEND2\n", Span.STRING),
        ("a.rb", "x = 1<<BITS\n# here\n", Span.COMMENT),
        ("a.patch", "@@ -1 +1 @@\n-old\n+here\n", Span.CODE),
        ("a.patch", "@@ -1 +1 @@\n-here\n+new\n", Span.DATA),
        ("a.patch", "+++ b/here\n", Span.DATA),
        ("a.unheard", "here = 1\n", Span.DOC),
    ],
)
def test_span(filename, text, span):
    assert span_of(filename, text) is span


def test_consecutive_comment_lines_are_one_paragraph():
    text = "# one two\n# three four\n#\n# five six seven\nx = 1\n"
    paragraphs = [text[start:end] for start, end, _ in Layout(text, "a.py").paragraphs()]
    assert paragraphs == ["# one two\n# three four", "# five six seven"]


def test_every_name_belongs_to_one_language():
    names = [name for language in LANGUAGES for name in language.names.split()]
    assert len(LANGUAGES) >= 46
    assert len(names) == len(set(names))
    assert language_of("a.unheard") is UNKNOWN


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_regions_of_unclosed_markers_are_in_order(language):
    text = 'a "b \'\'\'c /* d (* {- <!-- ``` [[ =pod \n# e // f """ g h i j k l\n' * 3
    edges = [
        edge for start, end, _ in Layout(text, f"a.{language.names.split()[0]}").sentences() for edge in (start, end)
    ]
    assert edges == sorted(edges)
    assert all(0 <= edge <= len(text) for edge in edges)
