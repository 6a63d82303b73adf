"""One harvested repository as examples of misspellings, found by the same code that finds them in a scan."""

import numpy as np

from typomine.data_pipeline.dataset import Harvested
from typomine.model.candidates.evidence import WINDOW, Surroundings
from typomine.model.candidates.misspellings import at_positions, propose_spellings, suspects
from typomine.model.candidates.proposals import Proposals, concatenate
from typomine.model.reader import MISSPELLING_REACH
from typomine.model.tables.lexicon import Fact, Lexicon, Listed, is_suspect
from typomine.model.tables.vocabulary import Vocabulary
from typomine.model.training.data.examples import Examples, merged
from typomine.model.training.data.labelled import Labelled, Located, Origin
from typomine.model.training.data.noise import Mistakes
from typomine.model.training.data.slips import Slips
from typomine.spans.arrays import Counts, Indices, Keys, Spellings, distinct, find, rank_in_run
from typomine.spans.corpus import Corpus, corpus_of, paragraph_keys
from typomine.spans.kinds import Span
from typomine.spans.reading import Reading, Style, read
from typomine.spans.spellings import keys_of, lengths_of
from typomine.spans.usage import Count, FileUsage, Usage, manners, merge

SITES_PER_WORD = 2
MOST_STANDING_WORDS = 6000  # of one repository; nearly all are easy
WORDS_PER_MISSPELLING = 1200
WORDS_AT_ONCE = 4000
SCOPE_CHANCES = (0.7, 0.1, 0.2)  # that a word is seen with its whole tree, with a folder, or with its file alone


def _answered(labelled: Labelled, proposals: Proposals, lexicon: Lexicon) -> Examples:
    """The proposals at some of the labelled sites, with their evidence completed."""
    site = np.searchsorted(labelled.sites.position, proposals.position)
    correct = proposals.right == labelled.sites.right[site]
    examples = Examples(labelled.corpus, proposals, labelled.origin[site], correct).trimmed(WINDOW)
    Surroundings(lexicon, examples.corpus).add_evidence(examples.proposals)
    return examples.trimmed(MISSPELLING_REACH)


def _alike(corpus: Corpus, positions: Indices, right: Spellings, origin: Origin) -> Labelled:
    count = len(positions)
    return Labelled(corpus, Mistakes(positions, np.ones(count, np.int8), right), np.full(count, origin, np.uint8))


def _usage_of(reading: Reading, words: Indices, spellings: Spellings, times: Counts) -> Usage:
    counts = np.repeat(times[:, None], len(Count), axis=1).astype(np.int32)
    for column, chosen in manners(reading.words, words).items():
        counts[:, column] *= chosen
    counts[:, Count.FILES] -= times // 3  # some copies share a file
    return Usage(keys_of(spellings), spellings, counts)


def _scoped(usage: Usage, chances: tuple[float, ...], random: np.random.Generator) -> tuple[Vocabulary, Indices]:
    """The tree, a folder of it and a file of it as three scopes, and for each word the scope it is judged in."""
    counts = usage.counts.clip(0, usage.counts[:, Count.TIMES, None])
    files = counts[:, Count.FILES].clip(1)
    scope_of_word = random.choice(3, len(files), p=chances)
    shares = (1.0, np.exp(random.uniform(-5, -1.5)), np.exp(random.uniform(-4, 0)) / files.max(initial=1))
    parts, own = [], []
    for scope, share in enumerate(shares):
        kept = random.binomial(files - (scope_of_word == scope), share)
        kept += scope_of_word == scope
        rows = np.flatnonzero(kept)
        scaled = np.floor(counts[rows] * (kept / files)[rows, None] + random.random((len(rows), 1))).astype(np.int32)
        scaled[:, [Count.FILES, Count.TIMES]] = scaled[:, [Count.FILES, Count.TIMES]].clip(1)
        parts.append(FileUsage(np.full(len(rows), scope, np.int32), usage.keys[rows], usage.spellings[rows], scaled))
        own.append(random.binomial(counts[:, Count.TIMES], share).sum())
    vocabulary = Vocabulary(FileUsage(*map(np.concatenate, zip(*parts, strict=True))), np.array(own))
    return vocabulary, vocabulary.rows_of(usage.keys, scope_of_word)


def _a_few_of_each(keys: Indices, random: np.random.Generator) -> Indices:
    shuffled = random.permutation(len(keys))
    order = shuffled[np.argsort(keys[shuffled], kind="stable")]
    return np.sort(order[rank_in_run(keys[order]) < SITES_PER_WORD])


def _misspellable(corpus: Corpus, lexicon: Lexicon, count: int, random: np.random.Generator) -> Indices:
    """Positions to misspell. People slip more in long words, and far less than in proportion to a word's use."""
    facts, uses = lexicon.facts_of(keys_of(corpus.spellings)), np.bincount(corpus.words)
    lengths = lengths_of(corpus.spellings)
    sound = (facts[:, Fact.LISTED] >= Listed.KNOWN) | ((uses >= 8) & (lengths > 5) & (facts[:, Fact.FIXED] == 0))
    rates = (sound * (lengths > 2) * (lengths < 20) * np.minimum(lengths, 9) ** 2 / uses**0.35)[corpus.words]
    rates *= np.where(corpus.style[:, Style.SPAN] == Span.CODE, 0.5, 1)
    return np.unique(random.choice(len(rates), count, p=rates / rates.sum())) if rates.any() else np.zeros(0, int)


def examples_of(
    repository: Harvested, known: Located, lexicon: Lexicon, slips: Slips | None, held_out: Keys, seed: int
) -> Examples:
    """Without `slips`, the examples are for measuring: none is made up, and each word is seen with its whole tree."""
    random = np.random.default_rng([seed, *repository.name.encode()])
    reading = read(*repository.paragraphs())
    corpus, origins = corpus_of(reading, find(held_out, paragraph_keys(reading)) < 0)
    positions: Indices = np.zeros(0, np.intp)
    meant = typed = corpus.spellings[:0]
    if slips:
        positions = _misspellable(corpus, lexicon, len(corpus.words) // WORDS_PER_MISSPELLING + 20, random)
        meant = corpus.spellings[corpus.words[positions]]
        typed = slips.misspell(meant, random)
        changed = (typed != meant) & (typed != b"")
        positions, meant, typed = positions[changed], meant[changed], typed[changed]

    # The tree's counts are taken as if its misspellings were still in it.
    real, wrong = known.labelled, known.reading.words.spellings[known.words]
    is_single = (real.sites.width == 1) & is_suspect(lexicon.facts_of(keys_of(wrong)))
    is_fix = real.origin == Origin.FIXED
    fixed = np.flatnonzero(is_single & is_fix & (real.sites.right != b""))
    usage = merge(
        [
            repository.usage(),
            _usage_of(reading, origins[positions], typed, random.zipf(3, len(positions)).clip(max=50)),
            _usage_of(reading, origins[positions], meant, np.full(len(positions), -1)),
            _usage_of(known.reading, known.words[fixed], wrong[fixed], known.copies[fixed]),
            _usage_of(known.reading, known.words[fixed], real.sites.right[fixed], np.full(len(fixed), -1)),
        ]
    )
    vocabulary, rows = _scoped(usage, SCOPE_CHANCES if slips else (1, 0, 0), random)
    rows = np.append(np.where(np.isin(rows, suspects(lexicon, vocabulary)), rows, -1), [-1])

    def examples(labelled: Labelled, at: Indices) -> Examples:
        words = rows[find(usage.keys, keys_of(labelled.corpus.spellings[labelled.corpus.words[at]]))]
        at, words = at[words >= 0], words[words >= 0]
        few, asked = _a_few_of_each(words, random), np.unique(words)
        batches = np.split(asked, range(WORDS_AT_ONCE, len(asked), WORDS_AT_ONCE)) if len(asked) else []
        proposals = concatenate([propose_spellings(lexicon, vocabulary, batch) for batch in batches])
        return _answered(labelled, at_positions(proposals, words[few], at[few]), lexicon)

    keys = keys_of(corpus.spellings)
    rare = random.permutation(np.flatnonzero(rows[find(usage.keys, keys)] >= 0))[:MOST_STANDING_WORDS]
    standing = np.flatnonzero(np.isin(np.arange(len(keys)), rare).take(corpus.words))
    stream = np.concatenate([corpus.spellings, typed])
    first, renumbered = distinct(keys_of(stream))
    words = renumbered[corpus.words]
    words[positions] = renumbered[len(keys) :]
    misspelled = Corpus(stream[first], words.astype(np.int32), corpus.style)
    return merged(
        [
            examples(_alike(corpus, standing, corpus.spellings[0 * standing], Origin.UNLABELLED), standing),
            examples(_alike(misspelled, positions, meant, Origin.SYNTHETIC), positions),
            examples(real, real.sites.position[np.union1d(fixed, np.flatnonzero(is_single & ~is_fix))]),
        ]
    )
