"""What a commit message says about its commit."""

import re
from functools import lru_cache

from typomine.repositories.git import OBJECT_NAME

# Git looks for these literals, which is twice as fast as for a pattern; the patterns then decide.
KEYWORDS = ("typo", "typpo", "tpyo", "spell", "gramm", "proof", "d word", "e word", "This reverts commit")

_TYPOS = re.compile(
    r"(?<![a-z])(typp?o|tpyo)s?(?![a-z])|spell|(?<![a-z])gramm[ae]|proof-?read|(doubled?|duplicated?|repeated) word",
    re.IGNORECASE,
)
_REVERTS = re.compile(f"This reverts commit ({OBJECT_NAME})")
_WORDING = re.compile(
    r"wording|english|copy-?edit|sentence|comment|readme|man ?page"
    r"|\b(java|r)?doc(s|strings?|umentation)?\b|\.(md|rst)\b",
    re.IGNORECASE,
)
_REPAIR = re.compile(r"\b(fix|correct|minor|small|tiny|nit|tweak|polish|cosmetic|clean|edit)", re.IGNORECASE)


@lru_cache(maxsize=4)  # each step asks again about the commit at hand
def mentions_typos(message: str) -> bool:
    return _TYPOS.search(message) is not None


def about_wording(subject: str) -> bool:
    return _WORDING.search(subject) is not None


def promise(subject: str) -> int:
    """A rank for how likely a commit that does not mention typos is to fix one."""
    return 2 * about_wording(subject) + (_REPAIR.search(subject) is not None)


def reverted_commits(message: str) -> list[str]:
    return _REVERTS.findall(message)
