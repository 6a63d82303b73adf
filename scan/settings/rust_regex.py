"""Patterns of Rust's regex crate, which typos uses, in the syntax of version 1 of Python's `regex`."""

import re
from dataclasses import dataclass, field

_ESCAPE = (
    r"\\(?:[xuU]\{\s*(?P<code>[0-9A-Fa-f]{1,8})\s*\}|(?P<property>[pP])(?:\{(?P<name>[^}]*)\}|(?P<letter>\w))"
    r"|x[0-9A-Fa-f]{2}|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|b\{(?:start|end)(?:-half)?\}|.)"
)
_TOKEN = re.compile(
    rf"{_ESCAPE}|(?P<open>\((?:\?P?<[^\W\d][^>]*>|\?(?P<flags>[imsRUux-]*)(?P<end>[:)]))?)"
    r"|(?P<repeat>[*+?]|\{\s*\d+\s*(?:,\s*\d*\s*)?\})(?P<lazy>\??)|(?P<set>\[\^?\]?)|.",
    re.DOTALL,
)
_TOKEN_IN_SET = re.compile(rf"{_ESCAPE}|\[:\^?[a-z]+:\]|(?P<set>\[\^?\]?)|.", re.DOTALL)
_BLANK = re.compile(r"(?:\s|#[^\n]*)*")
_ASSERTIONS = {
    r"\z": r"\Z",
    r"\<": r"\m",
    r"\>": r"\M",
    r"\b{start}": r"\m",
    r"\b{end}": r"\M",
    r"\b{start-half}": r"(?<!\w)",
    r"\b{end-half}": r"(?!\w)",
}


@dataclass
class _Group:
    flags: frozenset[str]
    pieces: list[str] = field(default_factory=list)
    repeated: bool = False  # the last piece ends in a count


def from_rust(source: str) -> str:
    """What is not valid in Rust is passed on as it is, for `regex` to explain."""
    groups = [_Group(frozenset())]
    at = 0
    while token := _next(_TOKEN, source, at, groups[-1].flags):
        group, at = groups[-1], token.end()
        if token["repeat"] and group.pieces:
            # In Rust a second count repeats the first; here it would be an error, or make the first possessive.
            atom = f"(?:{group.pieces[-1]})" if group.repeated else group.pieces[-1]
            lazy = bool(token["lazy"]) != ("U" in group.flags)
            group.pieces[-1] = atom + "".join(token["repeat"].split()) + "?" * lazy
        elif token["open"]:
            on, _, off = (token["flags"] or "").partition("-")
            flags = (group.flags | set(on)) - set(off)
            if token["end"] == ")":
                group.flags = flags
            else:
                groups.append(_Group(flags))
        elif token[0] == ")" and len(groups) > 1:
            groups.pop()
            groups[-1].pieces.append(f"(?:{''.join(group.pieces)})")
        elif token["set"]:
            written, at = _set(source, token.start(), group.flags)
            group.pieces.append(_cased(written, group.flags))
        else:
            group.pieces.append(_atom(token, group.flags))
        groups[-1].repeated = bool(token["repeat"])
    return "(".join("".join(group.pieces) for group in groups)


def _next(tokens: re.Pattern[str], source: str, at: int, flags: frozenset[str]) -> re.Match[str] | None:
    blank = _BLANK.match(source, at) if "x" in flags else None
    return tokens.match(source, blank.end() if blank else at)


def _atom(token: re.Match[str], flags: frozenset[str]) -> str:
    match token[0]:
        case "^":
            return "(?m:^)" if "m" in flags else r"(?:\A)"
        case "$":
            return "(?m:$)" if "m" in flags else r"(?:\Z)"
        case ".":
            return "(?s:.)" if "s" in flags else "."
        case "|" | ")" | "\\":
            return token[0]
        case written if written in _ASSERTIONS:
            return f"(?:{_ASSERTIONS[written]})"
    return _cased(_escape(token), flags)


def _cased(written: str, flags: frozenset[str]) -> str:
    return f"(?i:{written})" if "i" in flags else written


def _escape(token: re.Match[str]) -> str:
    if token["code"]:
        return rf"\U{token['code']:0>8}"
    if token["property"]:
        name = token["name"] or token["letter"] or ""
        sign = token["property"].swapcase() if "!=" in name else token["property"]
        return rf"\{sign}{{{name.replace('!=', '=')}}}"
    return token[0]


def _set(source: str, at: int, flags: frozenset[str]) -> tuple[str, int]:
    """The character class that starts at `at`, and where it ends."""
    pieces, depth = [], 0
    while token := _next(_TOKEN_IN_SET, source, at, flags):
        at = token.end()
        # `||` would be an operator here, and a bare parenthesis would mislead the estimate of the pattern's size.
        pieces.append("\\" + token[0] if token[0] in "|()" else _escape(token))
        depth += bool(token["set"]) - (token[0] == "]")
        if not depth:
            break
    return "".join(pieces), at
