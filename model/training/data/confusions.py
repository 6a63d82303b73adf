"""The table of what may have been meant: fixes that people made, widened to all inflections and near words."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations
from typing import NamedTuple

import numpy as np

from typomine.model.tables.edits import Neighbours, distances
from typomine.model.tables.index import short, steps
from typomine.model.tables.lexicon import MOST_CONFUSIONS, MOST_FILLERS, PRIOR_SCALE
from typomine.model.training.data.noise import phrase_keys
from typomine.spans.arrays import Bytes, Counts, Floats, Mask, ShortKeys, Spellings
from typomine.spans.spellings import LONGEST, spell

FEWEST_USES = 20  # of a word that is proposed although nobody was seen to mean it
FIXES_PER_SLIP = 0.7  # harvested fixes for each slip that the same prose still holds, roughly
INFLECTION_RATE, NEAR_WORD_RATE, JOIN_RATE = 4e-5, 4e-6, 2e-5
ENDINGS = (
    ("", "s", "es", "ed", "ing", "ly", "'s"),
    ("e", "es", "ed", "ing", "ely"),
    ("y", "ies", "ied", "ying"),
    ("ce", "t"),
)
IRREGULAR = (  # forms of one word that no ending above gives
    "be is are was were been being, have has had having, do does did done doing, go goes went gone going, "
    "become becomes became, begin begins began begun, bind binds bound, break breaks broke broken, "
    "bring brings brought, build builds built, buy buys bought, catch catches caught, choose chooses chose chosen, "
    "come comes came, deal deals dealt, draw draws drew drawn, drive drives drove driven, fall falls fell fallen, "
    "feed feeds fed, feel feels felt, find finds found, forbid forbids forbade forbidden, "
    "forget forgets forgot forgotten, freeze freezes froze frozen, get gets got gotten, give gives gave given, "
    "grow grows grew grown, hang hangs hung, hide hides hid hidden, hold holds held, keep keeps kept, "
    "know knows knew known, lay lays laid, lead leads led, leave leaves left, lose loses lost, make makes made, "
    "mean means meant, meet meets met, override overrides overrode overridden, "
    "overwrite overwrites overwrote overwritten, pay pays paid, prove proves proved proven, "
    "rebuild rebuilds rebuilt, rewrite rewrites rewrote rewritten, rise rises rose risen, run runs ran, "
    "say says said, see sees saw seen, send sends sent, show shows showed shown, speak speaks spoke spoken, "
    "spend spends spent, stand stands stood, steal steals stole stolen, stick sticks stuck, take takes took taken, "
    "teach teaches taught, tell tells told, think thinks thought, throw throws threw thrown, "
    "understand understands understood, wake wakes woke woken, write writes wrote written, "
    "this these, that those, don't doesn't, isn't aren't, wasn't weren't, hasn't haven't, "
    "analysis analyses, axis axes, basis bases, child children, criterion criteria, half halves, "
    "hypothesis hypotheses, index indices, leaf leaves, life lives, matrix matrices, parenthesis parentheses, "
    "phenomenon phenomena, vertex vertices"
)


class WordPair(NamedTuple):
    wrong: str
    right: str
    kind: str


def _inflections(word: str) -> Iterator[str]:
    for endings in ENDINGS:
        for stem in {word.removesuffix(ending) for ending in endings if word.endswith(ending)}:
            if len(stem) > 2:
                yield from (stem + ending for ending in endings)
                yield from (stem + stem[-1] + ending for ending in ("ed", "ing"))


def _unseen_rates(uses: Mapping[str, int]) -> dict[tuple[str, str], float]:
    """The chance of each slip between valid words, before any was seen."""
    valid, common = list(uses), [word for word, count in uses.items() if count >= FEWEST_USES]
    written, meant = spell(valid), spell(common)
    owner, near = Neighbours(meant).of(written)
    close = distances(written[owner], meant[near]) == 1
    rates = {(valid[a], common[b]): NEAR_WORD_RATE for a, b in zip(owner[close], near[close], strict=True)}
    for forms in map(str.split, IRREGULAR.split(",")):
        rates |= {pair: INFLECTION_RATE for pair in permutations(forms, 2) if all(form in uses for form in pair)}
    for word in common:
        rates |= {(other, word): INFLECTION_RATE for other in _inflections(word) if other != word and other in uses}
        for cut in range(2, len(word) - 1):
            if min(uses.get(word[:cut], 0), uses.get(word[cut:], 0)) >= FEWEST_USES:
                rates[f"{word[:cut]} {word[cut:]}", word] = JOIN_RATE
    return rates


def is_proposable(fix: WordPair) -> bool:
    """Whether the table can hold a fix. Repeats need no row, and a gap takes one word."""
    wrong, right, kind = fix
    fits = max(len(wrong), len(right)) < LONGEST and (wrong + right).isascii()
    return kind != "repeat" and fits and right.count(" ") <= bool(wrong)


def priors_of(rates: Floats) -> Bytes:
    priors: Bytes = np.rint(-PRIOR_SCALE * np.log(rates)).clip(0, 255).astype(np.uint8)
    return priors


def confusion_table(
    made: Mapping[WordPair, int], spellings: Spellings, prose_uses: Counts, is_valid: Mask, prose_words: int
) -> tuple[ShortKeys, Spellings, Bytes, Bytes]:
    """The lexicon's four confusion columns, from how many repositories made each fix."""
    valid = [word.decode("ascii", "replace") for word in spellings[is_valid].tolist()]
    uses = {word: count for word, count in zip(valid, prose_uses[is_valid].tolist(), strict=True) if word.isascii()}
    rates = _unseen_rates(uses)
    fixes: dict[tuple[str, str], int] = defaultdict(int)
    for fix, count in made.items():
        if is_proposable(fix):
            fixes[fix.wrong, fix.right] += count

    by_wrong: dict[str, list[tuple[float, str, int, float]]] = defaultdict(list)
    for wrong, right in sorted(rates.keys() | fixes.keys()):
        count = fixes.get((wrong, right), 0)
        meant = min(uses.get(word, 0) for word in right.split()) if right else prose_words
        meant = meant // (30 if " " in right else 1) + 200
        # A repository counts once however often it made a fix, so the common fixes are undercounted.
        slips = rates.get((wrong, right), 0) * meant + max(count - 0.7, 0) ** 1.3 / FIXES_PER_SLIP
        by_wrong[wrong].append((slips, right, count, min(slips / meant, 0.1)))
    rows = [
        (wrong, right, count, rate)
        for wrong, options in by_wrong.items()
        for _, right, count, rate in sorted(options, reverse=True)[: MOST_CONFUSIONS if wrong else MOST_FILLERS]
    ]
    keys = short(phrase_keys(spell(row[0] for row in rows)))
    order = np.argsort(keys, kind="stable")
    priors = priors_of(np.array([row[3] for row in rows]))
    counts = steps(np.array([row[2] for row in rows]))
    return keys[order], spell(row[1] for row in rows)[order], counts[order], priors[order]
