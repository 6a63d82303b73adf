"""Whether a real parser agrees that a place is in a comment or document.

One regular expression for each language is right for finding text, but too loose for rewriting it.
"""

import atexit
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress

from typomine.budget import charged
from typomine.spans.prose import parsers
from typomine.spans.syntax.layout import Layout

# For a suffix, or else a language: tree-sitter's grammar, and after the colon Pygments' lexers.
PARSERS = {
    **{name: f"{name.lower()}:{name.lower()}" for name in ("C", "CSS", "Dart", "Elixir", "Go", "Haskell", "HTML")},
    **{name: f"{name.lower()}:{name.lower()}" for name in ("Java", "Kotlin", "Lua", "Nix", "PHP", "Python", "Ruby")},
    **{name: f"{name.lower()}:{name.lower()}" for name in ("Rust", "Scala", "Solidity", "Swift", "Zig")},
    **{name: f":{name.lower()}" for name in ("Batch", "Clojure", "CMake", "CoffeeScript", "Crystal", "D", "Erlang")},
    **{name: f":{name.lower()}" for name in ("Fortran", "GraphQL", "Groovy", "Julia", "Make", "Meson", "Nim", "OCaml")},
    **{name: f":{name.lower()}" for name in ("Objective-C", "Pascal", "Perl", "PowerShell", "R", "TOML", "XML")},
    **{f".{name}": f":{name}" for name in ("awk", "dts", "elm", "fish", "less", "properties", "sass", "scss")},
    **{f".{name}": f":{name}" for name in ("tcl", "thrift", "vhdl", "vue")},
    **dict.fromkeys((".pyx", ".pxd", ".pxi"), ":cython"),
    **dict.fromkeys(("C++", "CUDA and shaders", ".h"), "cpp:cpp"),
    **dict.fromkeys((".adb", ".ads"), ":ada"),
    **dict.fromkeys((".ini", ".cfg", ".editorconfig"), ":ini"),
    **dict.fromkeys((".y", ".l", ".idl", ".fbs", ".dtsi"), ":c"),
    **dict.fromkeys(("LaTeX", "TeX package"), ":tex"),
    **dict.fromkeys((".man", *(f".{section}" for section in range(1, 9))), ":groff"),
    ".el": ":emacs-lisp",
    ".g4": ":antlr",
    ".proto": ":protobuf",
    ".tsx": "tsx:",
    ".vhd": ":vhdl",
    "Assembly": ":gas",
    "C#": "csharp:csharp",
    "Dockerfile": ":docker",
    "F#": ":fsharp",
    "Fixed-form Fortran": ":fortranfixed",
    "JavaScript": "javascript:jsx",
    "JSON": "json:",
    "Lisp": ":common-lisp",
    "Markdown": "markdown:",
    "reStructuredText": ":rst",
    "Shell": "bash:bash",
    "SQL": ":postgresql mysql",
    "Terraform": "hcl:terraform",
    "TypeScript": "typescript:typescript",
    "Verilog": ":systemverilog",
    "Vim script": ":vim",
    "Visual Basic": ":vb.net",
    "YAML": "yaml:yaml",
}
# Documents with no strings or code that could pass for prose.
ALL_PROSE = ("Text", "AsciiDoc", "Manual page", "Commit message")
# Text that the lexer of a language takes for code, with comments in it.
_UNSEEN_STRINGS = {
    "Make": r"^[ \t]*+(?:(?:export|override)[ \t]++)*+define\s.*?(?:^[ \t]*+endef\b|\Z)",
    "Dockerfile": r"<<-?[\"']?(\w++).*?(?:^\t*+\1$|\Z)",
    "Perl": r"^__DATA__$.*",
    "Settings": r"^[ \t]*+[^#;\s][^\n]*+",  # most programs take no comment after a value
}
# In these languages a string ends with its line, unless it opens like this.
_LONG_STRINGS = {
    **dict.fromkeys(("C", "C++", "CUDA and shaders", "Objective-C"), ('R"',)),
    **dict.fromkeys(("Java", "Swift"), ('"""', "#/")),
    "C#": ('"""', '@"', '@$"'),
    "Go": ("`",),
}

_idle: defaultdict[int, list[subprocess.Popen[bytes]]] = defaultdict(list)  # by process, as a fork cannot share them


def second_opinion(layout: Layout, offsets: list[int]) -> list[bool]:
    """Whether each offset, in rising order, is in a comment or document. False if no parser can tell."""
    name = layout.language.name
    choice = PARSERS.get(layout.suffix) or PARSERS.get(name)
    if not (choice and offsets):
        return [name in ALL_PROSE] * len(offsets)
    grammar, _, lexers = choice.partition(":")
    has_long_strings = any(layout.text.find(mark, 0, offsets[-1]) >= 0 for mark in _LONG_STRINGS.get(name, [""]))
    excerpt = (layout.text, offsets) if has_long_strings else _own_lines(layout, offsets)
    with charged():
        verdicts = _ask([*excerpt, grammar, lexers.split()]) or [False] * len(offsets)
    strings = re.finditer(_UNSEEN_STRINGS[name], layout.text, re.M | re.S) if name in _UNSEEN_STRINGS else ()
    in_string = parsers.within(found.span() for found in strings)
    return [verdict and not in_string(offset) for offset, verdict in zip(offsets, verdicts, strict=True)]


def _own_lines(layout: Layout, offsets: list[int]) -> tuple[str, list[int]]:
    """Just the lines of the comments, which parse many times quicker than a whole file, and the offsets into those."""
    text, pieces, moved = layout.text, [], []
    size = done = 0
    for offset in offsets:
        if offset >= done:
            region = layout.region_at(offset)
            start = max(text.rfind("\n", done, region.start) + 1, done)
            while start > done and text.endswith("\\\n", 0, start):  # a line that goes on in the next
                start = max(text.rfind("\n", done, start - 1) + 1, done)
            done = text.find("\n", region.end) + 1 or len(text)
            pieces.append(text[start:done])
            size += done - start
        moved.append(size - (done - offset))
    return "".join(pieces), moved


def _ask(request: list[object]) -> list[bool] | None:
    """None if the text was too much for the parser. The process is kept for the next text."""
    idle = _idle[os.getpid()]
    try:
        process = idle.pop()
    except IndexError:
        command, pipe = [sys.executable, "-P", parsers.__file__], subprocess.PIPE
        # In its own session, it is spared a Ctrl-C, and ends with its input.
        process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
    assert process.stdin and process.stdout
    answer = b""
    try:
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            answer = process.stdout.readline()
    finally:
        idle.append(process) if answer else _end(process)
    return json.loads(answer) if answer else None


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), process:
        process.kill()


@atexit.register
def _end_idle() -> None:
    for process in _idle.pop(os.getpid(), ()):
        _end(process)
