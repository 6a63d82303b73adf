"""A lexicon that also knows a user's own words and the fixes of their history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from typomine.model.candidates.misspellings import OFTEN
from typomine.model.tables.index import short, steps
from typomine.model.tables.lexicon import Fact, Lexicon, Listed, is_suspect
from typomine.model.tables.vocabulary import OWN_WORD_LETTERS
from typomine.model.training.data.confusions import WordPair, confusion_table
from typomine.spans.arrays import Spellings, combine, distinct, find
from typomine.spans.spellings import LONGEST, keys_of, lengths_of, letters_of, spell
from typomine.spans.usage import Count, Usage, merge
from typomine.spans.words import FOREIGN, SPACE

FEWEST_FILES = 3


def with_own_words(lexicon: Lexicon, fixes: Sequence[set[WordPair]], usages: Sequence[Usage]) -> Lexicon:
    """`fixes` and `usages` have one entry for each repository."""
    usage = merge(usages)
    often = (steps(usage.counts[:, Count.TIMES]) >= OFTEN) & (usage.counts[:, Count.FILES] >= FEWEST_FILES)
    # A word that the project uses all the time was changed for some other reason than its spelling.
    made = Counter(fix for each in fixes for fix in each if fix.kind in ("nonword", "spacing"))
    is_in_use = find(usage.keys[often], keys_of(spell(fix.wrong for fix in made))) >= 0
    made = Counter({fix: made[fix] for fix, in_use in zip(made, is_in_use, strict=True) if not in_use})
    wrong, right = spell(fix.wrong for fix in made), spell(fix.right for fix in made)

    # A scan of the whole tree takes these for the project's own. Listed, they stay so in a scan of one file.
    facts = lexicon.facts_of(usage.keys)
    own = usage.spellings[often & is_suspect(facts) & (facts[:, Fact.FIXED] == 0)]
    lexicon = _at_least(lexicon, own, Fact.LISTED, Listed.ORDINARY)
    lexicon = _at_least(_at_least(lexicon, wrong, Fact.FIXED, 1), right, Fact.RESTORED, 1)
    return _with_confusions(_with_targets(lexicon, np.concatenate([own, right])), made)


def _at_least(lexicon: Lexicon, spellings: Spellings, fact: Fact, value: int) -> Lexicon:
    added = short(keys_of(spellings))
    keys = np.union1d(lexicon.words.keys, added)
    facts = lexicon.facts[np.append(lexicon.words.find(keys), [-1])]
    rows = np.searchsorted(keys, added)
    facts[rows, fact] = np.maximum(facts[rows, fact], int(value))
    return replace(lexicon, word_steps=np.diff(keys, prepend=np.uint32(0)), facts=facts)


def _with_targets(lexicon: Lexicon, spellings: Spellings) -> Lexicon:
    letters, lengths = letters_of(spellings), lengths_of(spellings)
    fit = ((letters != FOREIGN) & (letters != SPACE)).all(1) & (lengths >= OWN_WORD_LETTERS) & (lengths < LONGEST)
    targets = np.concatenate([lexicon.targets, spellings[fit]])
    return replace(lexicon, targets=targets[distinct(keys_of(targets))[0]])


def _with_confusions(lexicon: Lexicon, made: Counter[WordPair]) -> Lexicon:
    if not made:
        return lexicon
    words = np.unique(spell(word for fix in made for word in fix.right.split()))
    uses = np.exp2(lexicon.facts_of(keys_of(words))[:, Fact.IN_PROSE] / 2).astype(np.int64)
    added = confusion_table(made, words, uses, np.ones(len(words), bool), int(lexicon.prose_words))
    known = lexicon.confusion_keys, lexicon.confusion_rights, lexicon.confusion_fixes, lexicon.confusion_priors
    keys, rights, counts, priors = (
        np.concatenate([old, new[added[2] > 0]]) for old, new in zip(known, added, strict=True)
    )
    # Each swap keeps its first row, which is the base's if it has one.
    names = combine(keys_of(rights), keys.astype(np.uint64))
    kept = np.sort(np.unique(names, return_index=True)[1])
    counts[np.isin(names, names[len(known[0]) :]) & (counts == 0)] = 1
    kept = kept[np.argsort(keys[kept], kind="stable")]
    return replace(
        lexicon,
        confusion_keys=keys[kept],
        confusion_rights=rights[kept],
        confusion_fixes=counts[kept],
        confusion_priors=priors[kept],
    )
