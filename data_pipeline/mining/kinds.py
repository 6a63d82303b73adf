"""Whether an edit can be a typo fix, of which kind, and how much its commit must say for it."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from typomine.data_pipeline.dictionary import ORDINARY, is_english, levels
from typomine.data_pipeline.mining import word_relations as related
from typomine.data_pipeline.mining.alignment import Edit, Side

_WORD = re.compile(r"[a-z]+(?:'[a-z]+)?")
# Spaces, or one line break with the comment markers after it.
_SPACE = re.compile(r"[ \t]+|[ \t]*\n[ \t]*(?:(?:[#*;%>!]+|/[/!]+|--+|dnl)[ \t]*)?")
_PUNCTUATION = re.compile(r"[,.:?()\[\]{}='\"`]")


class Support(IntEnum):
    """What a commit says for its edits being fixes."""

    NONE = 0
    FOCUSED = 1  # it changes little else
    STATED = 2  # its message speaks of typos


class Classified(NamedTuple):
    kind: str
    needs: Support


class Fix(NamedTuple):
    edit: Edit
    kind: str
    needs: Support
    wrong: str
    right: str
    start: int  # of `wrong` in the old side


def judge(edit: Edit) -> Fix | str:
    """The fix that an edit may be, or the reason why it is none."""
    removed, added = edit.removed, edit.added
    if len(removed) + len(added) > 3 or not all(map(_WORD.fullmatch, removed + added)):
        return "rewording"
    match removed, added:
        case [wrong], [right]:
            return _replacement(edit, wrong, right)
        case [word], []:
            return _deletion(edit, word)
        case [], [word]:
            return _insertion(edit, word)
    return _spacing(edit) if "".join(removed) == "".join(added) else "rewording"


def _fix(edit: Edit, kind: str, needs: Support) -> Fix:
    wrong, right = edit.old.written(edit.first, edit.stop), edit.new.written(edit.new_first, edit.new_stop)
    return Fix(edit, kind, needs, wrong, right, edit.old.offsets(edit.first)[0])


def _replacement(edit: Edit, wrong: str, right: str) -> Fix | str:
    written = edit.old.written(edit.first, edit.stop)
    # Names and abbreviations are listed too, but `ot` and `fo` in a sentence are not those.
    listed = levels().get(wrong.removesuffix("'s"), 99) <= ORDINARY or (is_english(wrong) and not written.islower())
    classified = _realword(wrong, right) if listed else _nonword(wrong, right)
    if isinstance(classified, str):
        return classified
    both = (edit.old, edit.first), (edit.new, edit.new_first)
    if any(_touches_other_alphabet(*word) for word in both):
        return "other language"
    if listed or len(wrong) < 3:
        if not all(_stands_alone(*word) or _ends_compound(*word) for word in both):
            return "rename"
        if not _same_punctuation(edit) or (wrong != "a" and len(wrong) == 1 and len(right) == 1):
            return "rewording"
    return _fix(edit, *classified)


@lru_cache(maxsize=2**16)
def _nonword(wrong: str, right: str) -> Classified | str:
    distance, size = OSA.distance(wrong, right), max(len(wrong), len(right))
    ordinary = levels().get(right.removesuffix("'s"), 99) <= ORDINARY
    allowed = 1 + (size > 4) + (size > 8 and ordinary)
    if distance > allowed or (not ordinary and min(len(wrong), len(right)) < 4):
        return "rename"
    if related.dialects(wrong, right):
        return "dialect"
    if related.opposites(wrong, right) and levels().get(wrong):
        return "rename"
    if wrong.removesuffix("s") == right.removesuffix("s") and not ordinary:
        return "rename"
    if distance > 1 and (right.startswith(wrong) or wrong.endswith(right) or right.endswith(wrong)) and size < 9:
        return "rename"  # an abbreviation written out, or a prefix
    # Names differ at their ends (`xrange`, `printk`), and a slip seldom makes a word that some list holds.
    at_end = right in (wrong[1:], wrong[:-1]) or wrong in (right[1:], right[:-1]) or wrong[0] != right[0]
    plain = ordinary and wrong not in levels() and (distance == 1 or (distance == 2 and size > 7))
    if plain and len(wrong) > (7 if at_end else 4):
        return Classified("nonword", Support.NONE)
    return Classified("nonword", Support.FOCUSED if plain else Support.STATED)


@lru_cache(maxsize=2**16)
def _realword(wrong: str, right: str) -> Classified | str:
    if related.same_grammar_group(wrong, right):
        return Classified("realword", Support.NONE)
    distance, size = OSA.distance(wrong, right), min(len(wrong), len(right))
    inflected = related.inflections(wrong, right)
    swapped = related.interchangeable(wrong, right)
    if not (inflected or swapped or distance <= 1 + (size > 4 or sorted(wrong) == sorted(right))):
        return "rewording"
    if not is_english(right):
        return "rename"
    if related.dialects(wrong, right):
        return "dialect"
    if related.opposites(wrong, right):
        return "rewording"
    if inflected or (distance == 1 and not swapped and (size > 4 or right in related.FUNCTION_WORDS)):
        return Classified("realword", Support.FOCUSED)
    return Classified("realword", Support.STATED)


def _deletion(edit: Edit, word: str) -> Fix | str:
    old, index = edit.old, edit.first
    for first in (index - 1, index):
        doubled = first >= 0 and old.words[first : first + 2] == [word, word] and _SPACE.fullmatch(old.gap(first + 1))
        if doubled and _stands_alone(old, first) and _stands_alone(old, first + 1):
            wrong, right = old.written(first, first + 2), old.written(first, first + 1)
            return Fix(edit, "repeat", Support.NONE, wrong, right, old.offsets(first)[0])
    if word not in related.GLUE_WORDS or not _between_words(old, index) or not _same_punctuation(edit):
        return "rewording"
    return _fix(edit, "extra", Support.FOCUSED)


def _insertion(edit: Edit, word: str) -> Fix | str:
    if word not in related.GLUE_WORDS or not _between_words(edit.new, edit.new_first) or not _same_punctuation(edit):
        return "rewording"
    if not _SPACE.fullmatch(edit.old.gap(edit.first)) and not edit.old.gap(edit.first).endswith(" "):
        return "rewording"
    return _fix(edit, "missing", Support.FOCUSED)


def _spacing(edit: Edit) -> Fix | str:
    split = len(edit.added) == 2
    two, index = (edit.new, edit.new_first) if split else (edit.old, edit.first)
    one, at = (edit.old, edit.first) if split else (edit.new, edit.new_first)
    if two.gap(index + 1) != " " or not _stands_alone(one, at):
        return "case or punctuation"
    parts, whole = two.words[index : index + 2], one.words[at]
    if not (all(map(is_english, parts)) if split else whole in levels()):
        return "rename"
    # Where both forms are words (`file name`, `setup`), the change is often one of taste.
    impossible = whole not in levels() and not related.FUNCTION_WORDS.isdisjoint(parts)
    return _fix(edit, "spacing", Support.FOCUSED if impossible or not all(map(is_english, parts)) else Support.STATED)


def _between_words(side: Side, index: int) -> bool:
    """Whether a lower-case word is inside a sentence, with the next word straight after it."""
    return (
        0 < index < len(side.words) - 1
        and side.written(index, index + 1).islower()
        and _stands_alone(side, index)
        and _SPACE.fullmatch(side.gap(index + 1)) is not None
    )


def _stands_alone(side: Side, index: int) -> bool:
    """Whether it is a word of a sentence, and not part of a name, a path or quoted code."""
    start, end = side.offsets(index)
    before, after = side.text[max(0, start - 1) : start], side.text[end : end + 2]
    return before in ' \t\n"(*#[' and (after[:1] in ' \t\n")*]' or (after[0] in ".,;:!?" and not after[1:].isalnum()))


def _ends_compound(side: Side, index: int) -> bool:
    """Whether it is the second half of a pair such as `well-known`."""
    return index > 0 and side.gap(index) == "-" and side.gap(index - 1) == side.gap(index + 1) == " "


def _same_punctuation(edit: Edit) -> bool:
    def marks(side: Side, first: int, stop: int) -> list[str]:
        return _PUNCTUATION.findall("".join(side.gap(index) for index in range(first, stop + 1)))

    old, new = marks(edit.old, edit.first, edit.stop), marks(edit.new, edit.new_first, edit.new_stop)
    return old == new or [*old, "."] == new


def _touches_other_alphabet(side: Side, index: int) -> bool:
    if side.text.isascii():
        return False
    start, end = side.offsets(index)
    return any(not c.isascii() and (c.isalpha() or c == "\ufffd") for c in side.text[max(0, start - 1) : end + 1])
