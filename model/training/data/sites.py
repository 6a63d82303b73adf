"""One harvested repository as examples, found by the same code that finds sites in a scan."""

from typing import Any

import numpy as np

from typomine.data_pipeline.dataset import SPAN_BY_LABEL, Harvested
from typomine.model.candidates.evidence import Surroundings
from typomine.model.candidates.in_context import propose_in_context
from typomine.model.candidates.misspellings import at_positions, propose_spellings, suspects
from typomine.model.candidates.proposals import Proposals
from typomine.model.tables.lexicon import Fact, Lexicon, Listed, is_suspect
from typomine.model.tables.vocabulary import Vocabulary
from typomine.model.training.data.examples import Examples, Origin, merged
from typomine.model.training.data.noise import Mistakes, Slips, confuse
from typomine.spans.arrays import Counts, Indices, Keys, Spellings, distinct, find, rank_in_run
from typomine.spans.corpus import Corpus, corpus_of, is_english_prose, paragraph_keys
from typomine.spans.kinds import Span
from typomine.spans.reading import Reading, Style, read
from typomine.spans.spellings import keys_of, lengths_of, spell
from typomine.spans.usage import Count, FileUsage, Usage, manners, merge

SITES_PER_WORD = 2
UNLABELLED_SHARE = 0.85  # of a repository's paragraphs, read for mistakes of context
NOISY_SHARE, WORDS_PER_MISTAKE = 0.15, 18
WORDS_PER_MISSPELLING = 1500
SCOPE_CHANCES = (0.65, 0.15, 0.2)  # that a word is seen with its whole tree, with a folder, or with its file alone


def _answered(corpus: Corpus, proposals: Proposals, mistakes: Mistakes, origin: Origin) -> Examples:
    """The proposals at the mistakes. A mistake of context teaches nothing unless its fix was proposed."""
    sites, wanted = 3 * proposals.position + proposals.width, 3 * mistakes.position + mistakes.width
    order = np.argsort(wanted)
    mistake = find(wanted[order], sites)
    proposals, mistake = proposals.take(np.flatnonzero(mistake >= 0)), order[mistake[mistake >= 0]]
    correct = proposals.right == mistakes.right[mistake]
    examples = Examples(corpus, proposals, np.full(len(correct), origin, np.uint8), correct)
    return examples.take(np.flatnonzero(np.isin(mistake, mistake[correct]) | proposals.is_of_misspelling))


def _unlabelled(corpus: Corpus, proposals: Proposals) -> Examples:
    rows = len(proposals.position)
    return Examples(corpus, proposals, np.full(rows, Origin.UNLABELLED, np.uint8), np.zeros(rows, bool))


def _completed(examples: Examples, lexicon: Lexicon) -> Examples:
    examples = examples.trimmed()
    Surroundings(lexicon, examples.corpus).add_evidence(examples.proposals)
    return examples


def _in_context(corpus: Corpus, lexicon: Lexicon) -> Proposals:
    return propose_in_context(Surroundings(lexicon, corpus))


def _real_mistakes(pairs: list[dict[str, Any]], held_out: Keys) -> tuple[Reading, Indices, Mistakes, Counts]:
    """The paragraphs of the pairs, the word at which each mistake is, the mistakes, and how often each was made."""
    reading = read([pair["before"] for pair in pairs], [SPAN_BY_LABEL[pair["span"]] for pair in pairs])
    offsets = reading.words.text_starts + np.array([pair["offset"] for pair in pairs], np.int64)
    is_repeat = np.array([pair["kind"] == "repeat" for pair in pairs], bool)
    words = find(reading.words.starts, offsets)
    usable = np.flatnonzero(words >= 0)
    usable = usable[find(held_out, paragraph_keys(reading)[reading.paragraph[words[usable]] - 1]) < 0]
    words = np.minimum(words + is_repeat, len(reading) - 1)[usable]
    widths = np.array([min(len(pair["wrong"].split()), 2) for pair in pairs], np.int8)
    right = spell("" if pair["kind"] == "repeat" else pair["right"] for pair in pairs)
    mistakes = Mistakes(words + reading.paragraph[words], np.where(is_repeat, 1, widths)[usable], right[usable])
    return reading, words, mistakes, np.array([1 + pair["copies"] for pair in pairs], np.int32)[usable]


def _usage_of(reading: Reading, words: Indices, spellings: Spellings, times: Counts) -> Usage:
    counts = np.repeat(times[:, None], len(Count), axis=1).astype(np.int32)
    for column, chosen in manners(reading.words, words).items():
        counts[:, column] *= chosen
    counts[:, Count.FILES] -= times // 3  # some copies share a file
    return Usage(keys_of(spellings), spellings, counts)


def _scoped(usage: Usage, random: np.random.Generator) -> tuple[Vocabulary, Indices]:
    """The tree, a folder of it and a file of it as three scopes, and for each word the scope it is judged in."""
    counts = usage.counts.clip(0, usage.counts[:, Count.TIMES, None])
    files = counts[:, Count.FILES].clip(1)
    scope_of_word = random.choice(3, len(files), p=SCOPE_CHANCES)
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
    """Places to misspell. People slip more in long words, and far less than in proportion to a word's use."""
    facts, uses = lexicon.facts_of(keys_of(corpus.spellings)), np.bincount(corpus.words)
    lengths = lengths_of(corpus.spellings)
    sound = (facts[:, Fact.LISTED] >= Listed.KNOWN) | ((uses >= 8) & (lengths > 5) & (facts[:, Fact.FIXED] == 0))
    rates = (sound * (lengths > 2) * (lengths < 20) * np.minimum(lengths, 9) ** 2 / uses**0.35)[corpus.words]
    rates *= np.where(corpus.style[:, Style.SPAN] == Span.CODE, 0.5, 1)
    return np.unique(random.choice(len(rates), count, p=rates / rates.sum())) if rates.any() else np.zeros(0, int)


def examples_of(repository: Harvested, lexicon: Lexicon, slips: Slips, held_out: Keys, seed: int) -> Examples:
    random = np.random.default_rng([seed, *repository.name.encode()])
    reading = read(*repository.paragraphs())
    allowed = find(held_out, paragraph_keys(reading)) < 0
    lots = random.random(len(allowed))
    fixed_reading, fixed_words, fixed, copies = _real_mistakes(repository.pairs(), held_out)
    fixed_corpus, _ = corpus_of(fixed_reading)

    sample, _ = corpus_of(reading, allowed & (lots < UNLABELLED_SHARE))
    clean, _ = corpus_of(reading, allowed & (lots > 1 - NOISY_SHARE) & is_english_prose(reading))
    noisy, synthetic = confuse(clean, lexicon, len(clean.words) // WORDS_PER_MISTAKE, random)
    parts = [
        _unlabelled(sample, _in_context(sample, lexicon)),
        _answered(noisy, _in_context(noisy, lexicon), synthetic, Origin.SYNTHETIC),
        _answered(fixed_corpus, _in_context(fixed_corpus, lexicon), fixed, Origin.FIXED),
    ]

    # The tree's counts are taken as if its misspellings were still in it.
    corpus, origins = corpus_of(reading, allowed)
    positions = _misspellable(corpus, lexicon, len(corpus.words) // WORDS_PER_MISSPELLING + 20, random)
    meant = corpus.spellings[corpus.words[positions]]
    typed = slips.misspell(meant, random)
    changed = (typed != meant) & (typed != b"")
    positions, meant, typed = positions[changed], meant[changed], typed[changed]
    once = np.ones(len(positions), np.int32)
    wrong = fixed_reading.words.spellings[fixed_words]
    single = np.flatnonzero((fixed.width == 1) & (fixed.right != b"") & is_suspect(lexicon.facts_of(keys_of(wrong))))
    usage = merge(
        [
            repository.usage(),
            _usage_of(reading, origins[positions], typed, random.zipf(3, len(positions)).clip(max=50)),
            _usage_of(reading, origins[positions], meant, -once),
            _usage_of(fixed_reading, fixed_words[single], wrong[single], copies[single]),
            _usage_of(fixed_reading, fixed_words[single], fixed.right[single], -np.ones(len(single), np.int32)),
        ]
    )
    vocabulary, rows = _scoped(usage, random)
    spellings = propose_spellings(lexicon, vocabulary, np.intersect1d(rows, suspects(lexicon, vocabulary)))

    def proposed(text: Corpus, at: Indices) -> Proposals:
        words = find(usage.keys, keys_of(text.spellings))[text.words[at]]
        at, words = at[words >= 0], words[words >= 0]
        few = _a_few_of_each(words, random)
        return at_positions(spellings, rows[words[few]], at[few])

    keys = keys_of(corpus.spellings)
    is_flagged = np.isin(np.append(rows, [-1])[find(usage.keys, keys)], spellings.position)
    stream = np.concatenate([corpus.spellings, typed])
    first, renumbered = distinct(keys_of(stream))
    words = renumbered[corpus.words]
    words[positions] = renumbered[len(keys) :]
    misspelled = Corpus(stream[first], words.astype(np.int32), corpus.style)
    parts += [
        _unlabelled(corpus, proposed(corpus, np.flatnonzero(is_flagged[corpus.words]))),
        _answered(misspelled, proposed(misspelled, positions), Mistakes(positions, once, meant), Origin.SYNTHETIC),
        _answered(fixed_corpus, proposed(fixed_corpus, fixed.position[single]), fixed, Origin.FIXED),
    ]
    return merged([_completed(part, lexicon) for part in parts])
