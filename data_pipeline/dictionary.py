"""General English, from the SCOWL word lists (see english/NOTICE)."""

import lzma
from functools import cache
from importlib.resources import files

# SCOWL's sizes run from 10 (the commonest words) to 95 (anything ever listed).
ORDINARY = 60


@cache
def levels() -> dict[str, int]:
    """The smallest list that holds each lower-cased word, in any dialect. Names and abbreviations add 100."""
    rows = lzma.decompress(files("typomine.data_pipeline").joinpath("english/levels.txt.xz").read_bytes())
    return {word: int(level) for word, level in map(str.split, rows.decode().splitlines())}


def is_english(word: str) -> bool:
    """Whether a spell checker's usual dictionary lists it, as a word, a name or an abbreviation."""
    return levels().get(word.lower().removesuffix("'s"), 99) % 100 <= ORDINARY
