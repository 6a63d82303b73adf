"""A lexicon that also knows a user's own words and the fixes of their history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from typomine.model.candidates.evidence import first_and_last
from typomine.model.candidates.misspellings import OFTEN
from typomine.model.tables.index import short, steps
from typomine.model.tables.lexicon import MOST_CONFUSIONS, MOST_FILLERS, Fact, Lexicon, Listed, is_suspect
from typomine.model.tables.vocabulary import OWN_WORD_LETTERS
from typomine.model.training.data.confusions import WordPair, is_proposable, priors_of
from typomine.model.training.data.labelled import Labelled, Origin
from typomine.model.training.data.noise import Mistakes, phrase_keys
from typomine.spans.arrays import Bytes, Indices, Spellings, combine, distinct, find, rank_in_run
from typomine.spans.corpus import Corpus
from typomine.spans.spellings import LONGEST, keys_of, lengths_of, letters_of, spell
from typomine.spans.usage import Count, Usage, merge
from typomine.spans.words import FOREIGN, SPACE, split_words

FEWEST_FILES = 3
TAUGHT = 8  # in `steps`: a fix of the user's own counts as if about a dozen repositories had made it
HIGHEST_RATE, USUAL_USES = 0.05, 100  # a slip's rate is its fixes over the uses of the word meant, and this many more
SITES_A_PHRASE = 20


def with_own_words(
    lexicon: Lexicon, made: Counter[WordPair], usages: Sequence[Usage], allowed: Sequence[str] = ()
) -> Lexicon:
    """`made` counts each fix of the history, and `allowed` holds the words and phrases of the project's settings."""
    usage, words = merge(usages), spell(word for word in allowed if word.isascii() and word.isalpha())
    often = (steps(usage.counts[:, Count.TIMES]) >= OFTEN) & (usage.counts[:, Count.FILES] >= FEWEST_FILES)
    own = usage.spellings[often & (lexicon.facts_of(usage.keys)[:, Fact.FIXED] == 0)]
    own = np.concatenate([own, words])
    own = own[is_suspect(lexicon.facts_of(keys_of(own)))]
    # Listed, these are valid also in a lone sentence, and are then judged by their context like any other word.
    lexicon = _at_least(lexicon, own, Fact.LISTED, Listed.ORDINARY)

    accepted = {word.lower() for word in allowed}
    lexicon = _with_rows(lexicon, np.flatnonzero(~np.isin(lexicon.confusion_keys, short(keys_of(words)))))
    fixes = [fix for fix in made if is_proposable(fix) and fix.wrong not in accepted]
    wrong, right = spell(fix.wrong for fix in fixes), spell(fix.right for fix in fixes)
    is_misspelling = is_suspect(lexicon.facts_of(keys_of(wrong))) & (first_and_last(wrong)[0] == wrong) & (wrong != b"")
    lexicon = _at_least(lexicon, wrong[is_misspelling], Fact.FIXED, TAUGHT)
    lexicon = _with_targets(_at_least(lexicon, right[is_misspelling], Fact.RESTORED, TAUGHT), np.append(own, right))

    times = np.append(usage.counts[:, Count.TIMES], [0])
    uses = np.where(right == b"", times.sum(), times[find(usage.keys, keys_of(first_and_last(right)[0]))])
    rates = np.minimum(np.array([made[fix] - 0.7 for fix in fixes]) / (uses + USUAL_USES), HIGHEST_RATE)
    return _with_confusions(lexicon, wrong, right, priors_of(rates))


def allowed_sites(corpus: Corpus, allowed: Sequence[str]) -> Labelled:
    """The words and gaps inside the uses of allowed phrases, as sites that are right."""
    keys, sites = keys_of(corpus.spellings)[corpus.words], [np.zeros(0, np.intp)]
    for phrase in allowed:
        if len(wanted := split_words([phrase]).keys) > 1:
            starts = np.flatnonzero(keys[: -len(wanted)] == wanted[0])
            inside = starts[:, None] + np.arange(len(wanted))
            inside = inside[(keys[inside] == wanted).all(1)][:SITES_A_PHRASE]
            sites += [2 * inside.ravel() + 1, 2 * inside[:, 1:].ravel()]
    position, width = np.divmod(np.unique(np.concatenate(sites)), 2)
    mistakes = Mistakes(position, width.astype(np.int8), corpus.spellings[0 * position])
    return Labelled(corpus, mistakes, np.full(len(position), Origin.JUDGED_RIGHT, np.uint8)).take(
        np.arange(len(position))
    )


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


def _with_confusions(lexicon: Lexicon, wrong: Spellings, right: Spellings, priors: Bytes) -> Lexicon:
    """A taught row goes before the base's rows for its word, and keeps the likelier of the two priors."""
    keys = np.append(short(phrase_keys(wrong)), lexicon.confusion_keys)
    rights, priors = np.append(right, lexicon.confusion_rights), np.append(priors, lexicon.confusion_priors)
    fixes = np.append(np.full(len(wrong), TAUGHT, np.uint8), lexicon.confusion_fixes)
    first, same = distinct(combine(keys_of(rights), keys.astype(np.uint64)))
    np.minimum.at(priors, first[same], priors.copy())
    np.maximum.at(fixes, first[same], fixes.copy())
    kept = first[np.lexsort((priors[first], first >= len(wrong), keys[first]))]
    kept = kept[rank_in_run(keys[kept]) < np.where(keys[kept] == 0, MOST_FILLERS, MOST_CONFUSIONS)]
    both = replace(
        lexicon, confusion_keys=keys, confusion_rights=rights, confusion_fixes=fixes, confusion_priors=priors
    )
    return _with_rows(both, kept)


def _with_rows(lexicon: Lexicon, rows: Indices) -> Lexicon:
    """Only those rows of the confusion table."""
    return replace(
        lexicon, **{name: table[rows] for name, table in vars(lexicon).items() if name.startswith("confusion_")}
    )
