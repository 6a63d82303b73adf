"""The files that `.gitattributes` marks as vendored or generated, as GitHub's Linguist reads it."""

import re
from typing import NamedTuple

from typomine.scan.results import Skip
from typomine.scan.settings.globs import GitignoreGlobs
from typomine.scan.settings.patterns import RegexQuota

_REASONS = {"linguist-vendored": Skip.VENDORED, "linguist-generated": Skip.GENERATED}
_LINE = re.compile(r'^[ \t]*(?:"((?:\\.|[^"\\\n])*+)"|([^\s#!]\S*+))[ \t](.*)', re.MULTILINE)


class Attribute(NamedTuple):
    """What one `.gitattributes` says about one attribute."""

    reason: Skip
    globs: GitignoreGlobs  # to be asked only about files: unlike in `.gitignore`, no pattern covers a folder's content
    unsets: bool  # whether it takes the attribute from some files


def read_attributes(text: str, base: str, quota: RegexQuota) -> tuple[Attribute, ...]:
    globs: dict[Skip, list[str]] = {}
    for quoted, plain, attributes in _LINE.findall(text) if "linguist-" in text else ():
        for attribute in attributes.split():
            name, _, value = attribute.lstrip("-!").partition("=")
            if reason := _REASONS.get(name):
                unset = attribute[0] in "-!" or value == "false"
                globs.setdefault(reason, []).append("!" * unset + (quoted or plain))
    return tuple(
        Attribute(reason, GitignoreGlobs(lines, base, ".gitattributes", quota), any(line[:1] == "!" for line in lines))
        for reason, lines in globs.items()
    )


def marks(attributes: tuple[Attribute, ...], path: str, name: str) -> dict[Skip, bool]:
    """Each attribute that is set or unset for a file. Later `attributes` are from nearer folders, and win."""
    said = ((reason, globs.excludes(path, name, False)) for reason, globs, _ in attributes)
    return {reason: is_set for reason, is_set in said if is_set is not None}
