"""The allowances in the settings of typos. Its other keys are passed over."""

import fnmatch
import re
from collections.abc import Callable, Iterator

from typomine.scan.settings.folder import SettingsFolder, Table
from typomine.scan.settings.patterns import from_rust
from typomine.scan.settings.rules import Allowance, Settings

_OWN_FILES = ("typos.toml", "_typos.toml", ".typos.toml")
FILES = (*_OWN_FILES, "Cargo.toml", "pyproject.toml")
_PLACES = (  # typos reads the first of these that exists
    *((name,) for name in _OWN_FILES),
    ("Cargo.toml", "workspace", "metadata", "typos"),
    ("Cargo.toml", "package", "metadata", "typos"),
    ("pyproject.toml", "tool", "typos"),
)
# `[type.NAME]` covers `*.NAME`, and for these common names of typos also:
_TYPE_GLOBS = {
    "asciidoc": "*.adoc *.asc",
    "asm": "*.s *.S",
    "c": "*.h *.H *.C",
    "cert": "*.crt *.cer *.pem *.key",
    "cmake": "CMakeLists.txt",
    "config": "*.cfg *.ini",
    "cpp": "*.cc *.cxx *.h *.hh *.hpp *.hxx *.inl",
    "csharp": "*.cs",
    "cuda": "*.cu *.cuh",
    "cython": "*.pyx *.pxd *.pxi",
    "diff": "*.patch",
    "docker": "*Dockerfile*",
    "elixir": "*.ex *.exs *.eex *.heex",
    "erlang": "*.erl *.hrl",
    "fortran": "*.[fF] *.[fF]77 *.[fF]9[05]",
    "go": "go.mod go.work",
    "html": "*.htm",
    "js": "*.cjs *.mjs *.jsx *.vue",
    "jupyter": "*.ipynb",
    "kotlin": "*.kt *.kts",
    "lock": "go.sum package-lock.json pnpm-lock.yaml",
    "make": "*.mk *.mak [Mm]akefile Makefile.*",
    "man": "*.[0-9]",
    "md": "*.markdown *.mdx",
    "minified": "*.min.js *.min.css *.min.html",
    "ocaml": "*.ml *.mli",
    "perl": "*.pl *.pm *.t",
    "protobuf": "*.proto",
    "py": "*.pyi pyproject.toml",
    "r": "*.R *.Rmd",
    "ruby": "*.rb *.rake *.gemspec Gemfile Rakefile",
    "rust": "*.rs Cargo.toml",
    "sh": "*.bash *.ksh",
    "solidity": "*.sol",
    "tex": "*.bib *.cls *.sty",
    "ts": "*.tsx *.cts *.mts",
    "vimscript": "*.vim",
    "yaml": "*.yml",
}


def read(folder: SettingsFolder) -> Iterator[Settings]:
    table = next(filter(None, (folder.table(*place) for place in _PLACES)), None)
    if table is None:
        return
    files, types = table.child("files"), table.child("type")
    settings = Settings(
        excludes=files.globs("extend-exclude"),
        allowances=(_allowance(table.child("default"), bool),),
        word_lists=frozenset(map(folder.path, _OWN_FILES)),
        hidden=files.flag("ignore-hidden") is False,
    )
    yield settings.extended(_for_type(name, types.child(name)) for name in types.values)


def _for_type(name: str, table: Table) -> Settings:
    globs = [f"*.{name}", *_TYPE_GLOBS.get(name, "").split(), *table.strings("extend-glob")]
    if table.flag("check-file") is False:
        # Not the folders of such a name: only files have a type.
        return Settings(excludes=Table({"globs": [*globs, "!*/"]}, table.origin, table.folder).globs("globs"))
    return Settings(allowances=(_allowance(table, re.compile("|".join(map(fnmatch.translate, globs))).match),))


def _allowance(table: Table, applies_to: Callable[[str], object]) -> Allowance:
    words = {wrong.lower(): right for wrong, right in _pairs(table.child("extend-words"))}
    return Allowance(
        applies_to=applies_to,
        words=table.words(wrong for wrong, right in words.items() if wrong == right.lower() and " " not in wrong),
        corrections={wrong: right for wrong, right in words.items() if re.fullmatch(r"[\w' -]+", right)},
        identifiers=frozenset(wrong for wrong, right in _pairs(table.child("extend-identifiers")) if wrong == right),
        word_patterns=table.patterns("extend-ignore-words-re", from_rust),
        identifier_patterns=table.patterns("extend-ignore-identifiers-re", from_rust),
        text_patterns=table.patterns("extend-ignore-re", from_rust),
    )


def _pairs(table: Table) -> list[tuple[str, str]]:
    return [(key, table.string(key)) for key in table.values]
