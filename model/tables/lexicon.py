"""What training counted about words, phrases and fixes. The network weighs it; it decides nothing by itself."""

from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from pathlib import Path

import numpy as np

from typomine.model.tables.edits import Neighbours
from typomine.model.tables.index import KeyIndex, short
from typomine.spans.arrays import Bytes, Counts, Keys, Mask, ShortKeys, Spellings

TABLES_FILE, PHRASES_FILE, NEIGHBOURS_FILE = "lexicon.npz", "phrases.npy", "neighbours.npy"
PRIOR_SCALE = 8
MOST_CONFUSIONS, MOST_FILLERS = 12, 32  # rows of the confusion table for one written word, and for a gap
WIDESPREAD = 12  # in `steps`: about 45 repositories


class Fact(IntEnum):
    """The columns of `Lexicon.facts`. Counts are in `steps`."""

    LISTED = 0
    REPOSITORIES = 1
    PLAIN_REPOSITORIES = 2  # those that use it in lower case between spaces
    IN_PROSE = 3
    FIXED = 4  # repositories that corrected it as a misspelling
    RESTORED = 5  # repositories that corrected something to it


class Listed(IntEnum):
    """How general dictionaries list a word."""

    NOT = 0
    RARE_NAME = 1
    NAME = 2
    OBSCURE = 3
    RARE = 4
    ORDINARY = 5
    KNOWN = 6
    EVERYDAY = 7
    BASIC = 8


def is_suspect(facts: Bytes) -> Mask:
    """Whether a word may be a misspelling. The others can only be wrong in their context."""
    established = (facts[..., Fact.PLAIN_REPOSITORIES] >= WIDESPREAD) & (facts[..., Fact.FIXED] <= 1)
    suspect: Mask = (facts[..., Fact.LISTED] < Listed.ORDINARY) & ~established
    return suspect


@dataclass(frozen=True)
class Lexicon:
    word_steps: ShortKeys  # the differences between sorted short keys, which compress better than the keys
    facts: Bytes  # one row for each word, and a last row of zeros for any other
    targets: Spellings  # words that may be suggested in any repository
    # The confusion sets, as four columns with a row for each pair of written and meant words.
    confusion_keys: ShortKeys  # sorted short keys of none, one or two written words
    confusion_rights: Spellings  # what may have been meant instead: none, one or two words
    confusion_fixes: Bytes  # repositories that made this fix, in `steps`
    confusion_priors: Bytes  # minus the logarithm of the chance of this slip, times PRIOR_SCALE
    edits: Bytes  # how often people make each edit, in `steps`
    prose_words: Counts  # how many words the phrases were counted in
    phrases: ShortKeys  # the hash table of phrases.py

    @cached_property
    def words(self) -> KeyIndex:
        return KeyIndex(np.cumsum(self.word_steps, dtype=np.uint32))

    @cached_property
    def confusions(self) -> KeyIndex:
        return KeyIndex(self.confusion_keys)

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.targets)

    def facts_of(self, keys: Keys) -> Bytes:
        return self.facts.take(self.words.find(short(keys)), axis=0)

    def save(self, folder: Path) -> None:
        tables = {_stored_name(field.name): getattr(self, field.name) for field in fields(self)}
        np.save(folder / PHRASES_FILE, tables.pop("phrases"))
        np.save(folder / NEIGHBOURS_FILE, self.neighbours.table)  # building it would slow every start
        np.savez_compressed(folder / TABLES_FILE, **tables)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        with np.load(folder / TABLES_FILE) as tables:
            stored = {field.name: tables[_stored_name(field.name)] for field in fields(cls) if field.name != "phrases"}
        lexicon = cls(**stored, phrases=np.asarray(np.load(folder / PHRASES_FILE, mmap_mode="r")))
        table = np.asarray(np.load(file, mmap_mode="r")) if (file := folder / NEIGHBOURS_FILE).exists() else None
        vars(lexicon)["neighbours"] = Neighbours(lexicon.targets, table=table)
        return lexicon


def _stored_name(field: str) -> str:
    """What lexicon.npz calls a table."""
    return field.replace("confusion_", "swap_")
