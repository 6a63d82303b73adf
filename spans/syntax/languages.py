"""File types, as rows of data."""

from typing import NamedTuple

from typomine.spans.kinds import Span
from typomine.spans.syntax import commit_messages
from typomine.spans.syntax import rules as r
from typomine.spans.syntax.rules import Rule, block, line


class Language(NamedTuple):
    name: str
    names: str  # lower-case extensions and whole file names
    rules: tuple[Rule, ...]
    rest: Span = Span.CODE  # what no rule matches


C = (*r.C_COMMENTS, r.DOUBLE, r.CHARACTER)
C_WITH_LONG_STRINGS = (r.LONG_STRING, *C)
SCRIPT = (r.HASH, *r.QUOTES)
SHELL = (r.HERE_DOCUMENT, *SCRIPT)
JAVASCRIPT = (*r.C_COMMENTS, *r.QUOTES, r.BACKTICKS)
LISP = (Rule(r"\?\\?[\";]", Span.CODE), line(";"), r.MULTILINE_DOUBLE)
ML = (block("(*", "*)"), r.DOUBLE, r.CHARACTER)
DASHES = (line("--"), r.DOUBLE)

# Documents that go by their name whatever follows it, as README.win32 and ChangeLog.1999 do.
DOCUMENTS = "readme changes changelog news install todo faq hacking bugs history contributing release-notes"
DOCUMENT_FOLDERS = {"doc", "docs", "changelog", "changes", "news"}  # where a file without a suffix is a document
TEXT = Language("Text", f"txt text {DOCUMENTS}", r.FENCES, Span.DOC)
MARKDOWN = Language("Markdown", "md markdown mdx mkd rmd qmd", (*r.FENCES, *r.CLOSED_HTML_CODE), Span.DOC)
UNKNOWN = Language("Unknown", "", (), Span.DOC)
NOTEBOOK = Language("Jupyter notebook", "ipynb", (), Span.DATA)
DATA = Language("Data", "svg map lock sum pem crt key pdf ps eps rtf dic aff min.js min.css", (), Span.DATA)
PYTHON = Language("Python", "py pyi pyw pyx pxd pxi bzl bazel sage python", (*r.DOCSTRINGS, line("#"), *r.QUOTES))

LANGUAGES = (
    TEXT,
    NOTEBOOK,
    PYTHON,
    MARKDOWN,
    Language("Commit message", " ".join(commit_messages.NAMES).lower(), (*commit_messages.RULES, *r.FENCES), Span.DOC),
    Language("reStructuredText", "rst rest", (*r.RST_BLOCKS, r.DOCTEST), Span.DOC),
    Language(
        "AsciiDoc",
        "adoc asciidoc asc",
        (*r.FENCES, r.delimited("-", "listing"), r.delimited(".", "literal"), r.delimited("+", "raw")),
        Span.DOC,
    ),
    Language(
        "LaTeX",
        "tex ltx",
        (
            Rule(
                r"\\begin\{(?P<name>verbatim|lstlisting|minted|equation|align)(?:[^\\]++|\\(?!end\{(?P=name)))*+",
                Span.CODE,
            ),
            line("%", after_space=True),
        ),
        Span.DOC,
    ),
    Language("HTML", "html htm xhtml sgml docbook", (r.MARKUP_COMMENT, *r.HTML_CODE, r.TAG), Span.DOC),
    Language("XML", "xml xsl xslt xsd plist csproj xaml ui", (r.MARKUP_COMMENT, *r.HTML_CODE, r.TAG), Span.STRING),
    Language("Manual page", "1 2 3 4 5 6 7 8 man texi texinfo pod rdoc org rd mediawiki dox", (), Span.DOC),
    Language("C", "c h", C),
    Language("C++", "cc cpp cxx c++ hh hpp hxx h++ inl ipp tcc ino", (block('R"(', ')"', Span.STRING), *C)),
    Language("CUDA and shaders", "cu cuh cl glsl hlsl wgsl metal vert frag", C),
    Language("Objective-C", "m mm", (line("%", after_space=True), *C)),
    Language("C#", "cs", (block('@"', '"', Span.STRING), *C_WITH_LONG_STRINGS)),
    Language("Java", "java", C_WITH_LONG_STRINGS),
    Language("Kotlin", "kt kts", C_WITH_LONG_STRINGS),
    Language("Scala", "scala sbt", C_WITH_LONG_STRINGS),
    Language("Swift", "swift", C_WITH_LONG_STRINGS),
    Language("Groovy", "groovy gradle jenkinsfile", (r.LONG_STRING, r.LONG_SINGLE, *r.C_COMMENTS, *r.QUOTES)),
    Language("Dart", "dart", (r.LONG_STRING, r.LONG_SINGLE, *r.C_COMMENTS, *r.QUOTES)),
    Language("Go", "go", (*C, r.RAW_BACKTICKS)),
    Language("Rust", "rs", (block('r#"', '"#', Span.STRING), *r.C_COMMENTS, r.CHARACTER, r.MULTILINE_DOUBLE)),
    Language("Zig", "zig", C),
    Language("D", "d", (block("/+", "+/"), *C)),
    Language("Solidity", "sol", C),
    Language("Verilog", "v sv svh", C),
    Language("Interface definitions", "proto thrift idl capnp fbs dts dtsi y l g4", C),
    Language("JavaScript", "js mjs cjs jsx node", JAVASCRIPT),
    Language("TypeScript", "ts mts cts tsx", JAVASCRIPT),
    Language("Vue and Svelte", "vue svelte astro", (r.MARKUP_COMMENT, *JAVASCRIPT)),
    Language("CSS", "css scss sass less", (*r.C_COMMENTS, *r.QUOTES)),
    Language("PHP", "php phpt", (r.HERE_DOCUMENT, *r.C_COMMENTS, *SCRIPT)),
    Language("Ruby", "rb rake gemspec rakefile gemfile ruby", (r.POD, *SHELL)),
    Language("Crystal", "cr", SHELL),
    Language("Perl", "pl pm t perl", (r.POD, *SHELL)),
    Language("Shell", "sh bash zsh zsh-theme ksh dash fish bats", SHELL),
    Language("PowerShell", "ps1 psm1 psd1", (block("<#", "#>"), *SCRIPT)),
    Language(
        "Batch", "bat cmd", (*(line(mark, after_space=True) for mark in ("REM ", "rem ", "Rem ", "::")), r.DOUBLE)
    ),
    Language("Make", "mk mak am makefile gnumakefile", SCRIPT),
    Language("CMake", "cmake cmakelists.txt", (r.HASH, r.MULTILINE_DOUBLE)),
    Language("Autoconf", "ac m4", (line("dnl ", after_space=True), r.HASH, r.DOUBLE)),
    Language("Meson", "meson.build meson_options.txt", (r.LONG_SINGLE, *SCRIPT)),
    Language("Dockerfile", "dockerfile containerfile", SCRIPT),
    Language("Terraform", "tf hcl tfvars", (r.HERE_DOCUMENT, r.HASH, *C)),
    Language("Nix", "nix", (r.HASH, r.STARS, r.DOUBLE, block("''", "''", Span.STRING))),
    Language("R", "r", SCRIPT),
    Language("Julia", "jl", (block("#=", "=#"), r.LONG_DOC, line("#"), r.DOUBLE, r.CHARACTER)),
    Language("Elixir", "ex exs", (block('doc """', '"""', Span.DOC), r.LONG_STRING, *SCRIPT)),
    Language("Erlang", "erl hrl", (line("%"), r.DOUBLE)),
    Language("Nim", "nim nims", (r.LONG_STRING, line("#"), r.DOUBLE, r.CHARACTER)),
    Language("CoffeeScript", "coffee", (r.LONG_STRING, *SCRIPT)),
    Language("Tcl and Awk", "tcl awk exp", (r.HASH, r.DOUBLE)),
    Language("GraphQL", "graphql gql", (r.LONG_DOC, r.HASH, r.DOUBLE)),
    Language("Lua", "lua", (block("--[[", "]]"), block("[[", "]]", Span.STRING), *DASHES, r.SINGLE)),
    Language("Haskell", "hs elm purs cabal", (block("{-", "-}"), *DASHES, r.CHARACTER)),
    Language("Ada and VHDL", "adb ads vhd vhdl", DASHES),
    Language("SQL", "sql", (r.STARS, *DASHES, r.SINGLE)),
    Language("OCaml", "ml mli", ML),
    Language("F#", "fs fsi fsx", (r.SLASHES, r.LONG_STRING, *ML)),
    Language("Pascal", "pas dpr", (r.SLASHES, block("(*", "*)"), block("{", "}"), r.SINGLE)),
    Language("Lisp", "el lisp scm rkt", LISP),
    Language("Clojure", "clj cljs cljc edn", LISP),
    Language("Fortran", "f90 f95 f03 f08", (line("!"), *r.QUOTES)),
    Language(
        "Fixed-form Fortran",
        "f for f77",
        (
            *(Rule(r.at_line_start(mark) + r"[^\n]*+(?:\n[cC*][^\n]*+)*+", Span.COMMENT) for mark in "cC*"),
            line("!"),
            r.SINGLE,
        ),
    ),
    Language("Assembly", "s asm", (*r.C_COMMENTS, line("; "), line("# "), r.DOUBLE)),
    Language("Visual Basic", "vb vbs bas", (r.DOUBLE, line("'"))),
    Language("Vim script", "vim", (Rule(r.at_line_start('"') + r'[^\n]*+(?:\n"[^\n]*+)*+', Span.COMMENT), *r.QUOTES)),
    Language("TeX package", "sty cls dtx", (line("%", after_space=True),)),
    Language("YAML", "yml yaml cff", (r.HASH, r.DOUBLE), Span.STRING),
    Language("TOML", "toml", (r.LONG_STRING, r.LONG_SINGLE, *SCRIPT)),
    Language("Settings", "ini cfg conf properties env gitignore editorconfig", (r.HASH, line("; ", after_space=True))),
    Language("JSON", "json jsonc json5 jsonl", (*r.C_COMMENTS, r.DOUBLE)),
    Language("Table", "csv tsv dat", (r.HASH,)),
    Language("Patch", "patch diff rej", (r.ADDED_LINES,), Span.DATA),
    Language("Translations", "po pot", (r.block("msgstr", "\n\n", Span.DATA), r.HASH, r.DOUBLE)),
    DATA,
)
BY_NAME = {name: language for language in LANGUAGES for name in language.names.split()}
DUMP_FORMATS = ("JSON", "XML", "YAML", "Table", "SQL")  # a huge file in one of these was written by a program
TEMPLATE_SUFFIXES = (".in", ".tmpl", ".tpl", ".j2", ".src", ".dist")


def language_of(filename: str | None, text: str = "") -> Language:
    """The file's type by its name, or else by the program that its first line calls. No name means prose."""
    if filename is None:
        return TEXT
    *folders, written = filename.replace("\\", "/").split("/")
    name = written.lower()
    parts = (name.rpartition(".")[0] if name.endswith(TEMPLATE_SUFFIXES) else name).split(".")
    names = [".".join(parts[-2:]), parts[-1]]
    if len(parts) == 1 and BY_NAME.get(name) is DATA:  # a file called `lock` or `map` has no suffix
        names = []
    if text.startswith("#!"):
        command = (word.rpartition("/")[2].rstrip("0123456789.") for word in text[2:100].partition("\n")[0].split())
        programs = [word for word in command if word != "env" and BY_NAME.get(word) is not DATA]
        names = names + programs if len(parts) > 1 else programs + names
    if parts[0] in DOCUMENTS.split() and written.startswith((parts[0].upper(), "ChangeLog")):
        names.append("txt")
    is_for_a_tool = text.startswith("#!") or name.startswith("_") or name.endswith("file")  # _redirects, Doxyfile
    if len(parts) == 1 and not is_for_a_tool and not DOCUMENT_FOLDERS.isdisjoint(folders[-2:]):
        names.append("txt")
    return next((BY_NAME[name] for name in names if name in BY_NAME), UNKNOWN)


def is_checked(filename: str | None) -> bool:
    """Whether files of this name can hold anything to check."""
    return language_of(filename) is not DATA
