import json
import os

import pytest

from typomine.spans.prose import second_opinion
from typomine.spans.prose.plain_prose import plain_prose
from typomine.spans.prose.second_opinion import PARSERS
from typomine.spans.syntax.languages import LANGUAGES
from typomine.spans.syntax.layout import Layout


def notebook(kind, source):
    return json.dumps({"cells": [{"cell_type": kind, "source": source}]}, indent=1)


def is_prose(filename, text):
    start = text.index("wrod")
    return plain_prose(Layout(text, filename), [(start, start + 4)])[0]


PROSE = [
    ("a.py", "x = 1  # one wrod here\n"),
    ("a.py", 'def f():\n    """Return the wrod."""\n'),
    ("a.py", "def f():\n    '''Return the wrod that is asked for.'''\n"),
    ("a.py", 'def f():\n    """Do it.\n\n    Args:\n        size: the wrod of it.\n    """\n'),
    ("a.py", 'def f():\n    """Do it.\n\n    >>> f()\n    1\n\n    One wrod more.\n    """\n'),
    ("a.py", "# This goes on to the next\n# wrod.\n"),
    ("a.py", "# global state is a wrod here\n"),
    ("a.py", "# A platform-wrod cache, as in `x = {}`.\n"),
    ("a.c", "/* one wrod*/\n"),
    ("a.c", "/**\n * @brief wrod of it\n */"),
    ("a.c", "/**\n * @code\n * x\n * @endcode\n * One wrod more.\n */"),
    ("a.java", "/** Makes a {@link Thing} of the wrod given. */"),
    ("a.java", "/** @param size the wrod of it */"),
    ("a.cs", '/// <param name="size">The wrod of it</param>\n'),
    ("a.cs", "/// <summary>wrod of it</summary>\n"),
    ("a.rs", "/// ```\n/// x\n/// ```\n/// One wrod more.\n"),
    ("a.md", "See [the wrod list](list.md).\n"),
    ("a.md", "---\nlayout: page\n---\n\nOne wrod here.\n"),
    ("a.md", "1. An item.\n\n    One wrod more.\n"),
    ("a.md", "| `a` | b |\n" * 60 + "| `c` | one wrod |\n"),
    ("a.md", "Use `one two` and " * 40 + "a wrod here.\n"),
    ("a.rst", ".. note::\n\n    One wrod here.\n"),
    ("a.txt", "Abstract\n\n    This is how one wrod is used in a sentence.\n"),
    ("a.html", "<p>Use <code>x</code> as a wrod here.</p>"),
    ("a.html", "<li>One</li><li>wrod here</li>"),
    ("a.txt", "Write to me@example.com.\n\nOne wrod here.\n"),
    ("a.txt", "One\xa0wrod\xa0here.\n"),
    ("a.sh", "# It's here.\necho 'a\nb' \\' \"it's\"\ncat << END\nit's\nEND\n# One wrod here.\n"),
    ("a.rb", "list << item\n# One wrod here.\n"),
    ("a.ex", '@doc """\nOne wrod here.\n"""'),
    ("a.yml", "a: |\n  text\n# One wrod here.\n"),
    ("a.go", "// wrod the data.\nfunc Other() {}\n"),
    ("a.c", "#define A 1 // one wrod here\n"),
    ("a.c", "API(int) f(void) UNUSED {{{\n/* caf\udce9 😀 one wrod here */\n"),
    ("a.py", "print 'old'  # one wrod here\n"),
    ("a.pm", "1;\n__END__\n\n=head1 NAME\n\nOne wrod here.\n\n=cut\n"),
    ("a.md", "Use `<code>` for it.\n\nOne wrod here.\n"),
    ("a.txt", "Call `it' for one wrod here.\n"),
    ("a.c", "int a;  //wrod of it\n"),
    ("a.java", "/** @param size wrod of it */"),
    ("a.c", "// With a = 1 there is only one wrod in all of the list.\n"),
    ("docs/KNOWN_BUGS", "One wrod here.\n"),
    ("COMMIT_EDITMSG", "One wrod here\n"),
    ("README.win32", "One wrod here.\n"),
    ("a.ipynb", notebook("markdown", ['# "Title"\n', "One wrod here.\n"])),
    ("a.ipynb", notebook("markdown", "Title\nwrod here.")),
]
NOT_PROSE = [
    ("a.py", 'x = "one wrod here"\n'),
    ("a.py", 'x = {"key": """one wrod here"""}\n'),
    ("a.py", 'x = {"key":\n    """one wrod here""",\n}\n'),
    ("a.py", "# wrod\n"),
    ("a.py", "# see `one wrod here`\n"),
    ("a.py", '# prints "one wrod here"\n'),
    ("a.py", "# prints 'one wrod here'\n"),
    ("a.py", "# prints “one wrod here”\n"),
    ("a.py", "# the my_wrod field\n"),
    ("a.py", "# if ready and wrod:\n"),
    ("a.py", "# return wrod\n"),
    ("a.py", "# import wrod as other\n"),
    ("a.py", "# call(one,\n#      two, wrod, three)\n"),
    ("a.py", "# pylint: disable one wrod\n"),
    ("a.py", "# /// script\n# one wrod here\n# ///\n"),
    ("a.py", '"""Do it.\n\n>>> f()\none wrod here\n"""\n'),
    ("a.py", '"""Run::\n\n    one wrod here\n"""\n'),
    ("a.py", '"""Do it.\n\n.. code-block:: sh\n\n    one wrod here\n"""\n'),
    ("a.py", '"""Do it.\n\n:param int wrod: the size\n"""\n'),
    ("a.sh", "#!/usr/bin/env wrod run\n"),
    ("a.sh", "# sudo apt install wrod\n"),
    ("a.sh", "# tool wrod --force\n"),
    ("a.sh", "awk '\n# one wrod here\n{ print }'\n"),
    ("a.sh", "cat << 'end'\n# one wrod here\nend\n"),
    ("a.rb", 'x = "\n# one wrod here\n"\n'),
    ("a.pl", "print q{\n# one wrod here\n};\n"),
    ("a.php", "<?php $x = '\n// one wrod here\n';\n"),
    ("a.cc", 'auto x = R"js(\n// one wrod here\n)js";\n'),
    ("a.rs", 'let x = r##"a "# b\n// one wrod here\n"##;\n'),
    ("a.lua", "x = [=[\n-- one wrod here\n]=]\n"),
    ("a.yml", "body: |\n  a\n\n  # one wrod here\n"),
    ("a.go", "// wrod sends the data.\nfunc wrod() {}\n"),
    ("a.c", "// static int wrod;\n"),
    ("a.c", "// CHECK: one wrod here\n"),
    ("a.c", "/**\n * @code\n * one\n *\n * two wrod here\n * @endcode\n */"),
    ("a.js", "/* global one, wrod */\n"),
    ("a.js", "// eslint-disable-next-line one wrod\n"),
    ("a.js", "/** @param {string} wrod the size */"),
    ("a.js", "/**\n * @example\n * one wrod here\n */"),
    ("a.java", "/** Use {@code one\n * wrod here\n * }. */"),
    ("a.cs", "/// <code>\n/// one\n///\n/// two wrod here\n/// </code>\n"),
    ("a.go", "//go:generate tool wrod here\n"),
    ("a.go", "// +build linux wrod\n"),
    ("a.go", "// Output:\n// one wrod here\n"),
    ("a.go", "// Use it so:\n//\n//\tone wrod here\n"),
    ("a.go", '// one wrod here\nimport "C"\n'),
    ("a.rs", "/// ```\n/// one\n///\n/// two wrod here\n/// ```\n"),
    ("a.rs", "/// ```\n" + "/// x\n///\n" * 600 + "/// one wrod here\n/// ```\n"),
    ("a.rs", "f(); //~ ERROR one wrod here\n"),
    ("a.ex", '@doc """\niex> one wrod here\n"""'),
    ("a.pm", "=head1 NAME\n\nUse C<one wrod here>.\n\n=cut\n"),
    ("a.md", "Run:\n\n    one wrod here\n"),
    ("a.md", "    one wrod here\n"),
    ("a.md", "- An item.\n\n      one wrod here\n"),
    ("a.md", "- An item.\n  ~~~\n  one wrod here\n  ~~~\n"),
    ("a.md", "See [the wrod list].\n"),
    ("a.md", "---\ntags: one wrod here\n---\n"),
    ("a.md", "Use `" + "one two " * 60 + "wrod here`.\n"),
    ("a.md", "Use ``one ` wrod here``.\n"),
    ("a.md", "Take $a wrod b$ here.\n"),
    ("a.rst", "- Item\n\n  .. code:: sh\n\n     this is how one wrod is used in code\n"),
    ("a.rst", "Run:: \n \n    this is how one wrod is used in code\n"),
    ("a.txt", "Run:\n\n    this is how one wrod is used in code\n"),
    ("a.html", "<p>Use <code>one wrod here</code>.</p>"),
    ("a.html", "<p>An <u>E</u>wrod here</p>"),
    ("a.html", "<p>One wrod<u>k</u>out</p>"),
    ("a.1", ".nf\none wrod here\n.fi\n"),
    ("a.org", "#+BEGIN_SRC sh\none wrod here\n#+END_SRC\n"),
    ("a.unheard", "One wrod here.\n"),
    ("docs/Doxyfile", "One wrod here.\n"),
    ("history.unheard", "One wrod here.\n"),
    ("a.ipynb", notebook("markdown", ["```\n", "one wrod here\n", "```"])),
    ("a.csv", "id,text\n2,Order #12 has one wrod here\n"),
    ("a.properties", "greeting=Item # one wrod here\n"),
    ("a.properties", "greeting=Item \\\n  # one wrod here\n"),
    ("a.ini", "[a]\ngreeting=Item # one wrod here\n"),
    ("a.toml", "a = '''\n# one wrod here\n'''\n"),
    ("a.yml", "a: !Sub |\n  # one wrod here\n"),
    ("a.yml", "a: &x >2-\n  # one wrod here\n"),
    ("a.yml", "a: 'Step # one wrod here'\n"),
    ("a.yml", "{{- if .a }}\na: |\n  b\n  # one wrod here\n{{- end }}\n"),
    ("a.js", "f(`a ${1 ? `\n// one wrod here\n` : 2}`)\n"),
    ("a.jsx", "const a = <p>\n  Upload image/* only.\n  One wrod here.\n</p>;\n"),
    ("a.tsx", "const a = <p>\n  // one wrod here\n</p>;\n"),
    ("a.vue", "<template><p>\n  a/* only.\n  One wrod here.\n</p></template>\n"),
    ("a.rs", 'fn f() { let a = r"C:\\"; let s = "\n// one wrod here\n"; }\n'),
    ("a.sh", "cat <<eof\n" + "line\n" * 510 + "# one wrod here\neof\n"),
    ("a.zsh", "for a (b c) d\ncat <<eof\n# one wrod here\neof\n"),
    ("a.rb", "a = %w[\n # one wrod here\n]\n"),
    ("a.rb", "puts DATA\n__END__\n# one wrod here\n"),
    ("a.php", "<p>\n// one wrod here\n</p>"),
    ("a.cs", 'var a = @"x ""\n// one wrod here\n";\n'),
    ("a.cs", 'var a = $@"\\"; var b = @"\n// one wrod here\n";\n'),
    ("a.c", 'char *a = "x\\\n// one wrod here";\n'),
    ("a.ps1", "$a = @'\n# one wrod here\n'@\n"),
    ("a.cmake", "set(A [=[\n# one wrod here\n]=])\n"),
    ("a.tf", "a = <<eot\n# one wrod here\neot\n"),
    ("a.r", "a <- '\n# one wrod here\n'\n"),
    ("a.pl", "print <<'eot';\n# one wrod here\neot\n"),
    ("a.pl", "print <DATA>;\n__DATA__\n# one wrod here\n"),
    ("a.pl", "print <DATA>;\n__END__\n# one wrod here\n"),
    ("Makefile", "define A\n# one wrod here\nendef\n"),
    ("Makefile", "a:\n\techo 'b \\\n\t# one wrod here'\n"),
    ("Dockerfile", "COPY <<eot /a\n# one wrod here\neot\n"),
    ("a.sql", "SELECT $$a -- one wrod here\n$$;\n"),
    ("a.sql", "SELECT $a$b -- one wrod here\n$a$;\n"),
    ("a.sql", "SELECT 'a\n-- one wrod here\n';\n"),
    ("a.py", 'def p_sum(p):\n    """sum : one wrod here"""\n'),
    ("a.py", 'x = {"key":\n    """one wrod here"""\n}\n'),
    ("a.go", "// output:\n// one wrod here\n"),
    ("a.c", "/* Permission is hereby\n * granted to one wrod here. */\n"),
    ("a.md", "> ~~~~\n> one wrod here\n> ~~~~\n"),
    ("a.adoc", "Run:\n\n------\none wrod here\n------\n"),
    ("a.adoc", "[source,sh]\none wrod here\n"),
    ("a.ipynb", notebook("raw", ["One wrod here."])),
]


@pytest.mark.parametrize(("filename", "text"), PROSE)
def test_prose(filename, text):
    assert is_prose(filename, text)


@pytest.mark.parametrize(("filename", "text"), NOT_PROSE)
def test_not_prose(filename, text):
    assert not is_prose(filename, text)


@pytest.mark.parametrize(("parameter", "prose"), [("target", False), ("other", True)])
def test_a_doubled_word_may_be_a_name_and_its_description(parameter, prose):
    text = f"/** Checks if target target fits. */\nvoid check(Object {parameter});\n"
    start = text.index("target")
    assert plain_prose(Layout(text, "A.java"), [(start, start + len("target target"))]) == [prose]


@pytest.mark.parametrize("choice", sorted(PARSERS))
def test_every_parser_knows_a_comment(choice):
    name = f"a{choice}" if choice[0] == "." else f"a.{next(x for x in LANGUAGES if x.name == choice).names.split()[0]}"
    comments = [
        "// %s",
        "/* %s */",
        "<!-- %s -->",
        "(* %s *)",
        *(f"{mark} %s" for mark in ["#", "--", ";", "!", "C", "REM", "'", '"']),
    ]
    texts = [comment % "one wrod here" + "\n" for comment in [*comments, "%% %s", "<?php // %s", "%s"]]
    assert any(is_prose(name, text) for text in texts)


def test_a_parser_that_dies_gives_no_opinion_and_is_replaced():
    text = "# one wrod here\n"
    assert is_prose("a.py", text)
    for process in second_opinion._idle[os.getpid()]:
        process.kill()
    lost = len(second_opinion._idle[os.getpid()])
    assert [is_prose("a.py", text) for _ in range(lost + 1)] == [False] * lost + [True]
