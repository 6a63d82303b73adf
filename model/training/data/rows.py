"""Batches of sentences for the transformer: clean prose with made-up mistakes, and labelled sites."""

from typing import NamedTuple

import numpy as np

from typomine.model.candidates.in_context import FILLERS, IMPOSSIBLE, JOIN, Options, options_at
from typomine.model.network.characters import pieces_of
from typomine.model.network.inputs import Inputs, distinct_styles
from typomine.model.tables.lexicon import Lexicon
from typomine.model.training.data.labelled import Labelled, Origin, joined
from typomine.model.training.data.noise import Mistakes, Noise
from typomine.spans.arrays import Indices
from typomine.spans.corpus import BREAK_STYLE, Corpus, excerpts
from typomine.spans.spellings import keys_of

ROW = 64  # words
SHORTEST, LONGEST = 8, 80  # words of an excerpt; a scan also cuts paragraphs, so training must
# What a site's target is, where it is not the column of the right option.
STANDS, ANY_MISTAKE, NO_MISTAKE, IGNORED, NEARBY = -1, -2, -3, -4, -5
NEAR = 3  # words; a mistake this close may be what makes a site look wrong


class Sentences(NamedTuple):
    """Whole rows of words, with the sites that are known in them."""

    labelled: Labelled
    first_drawn: int  # before this position, only the labelled sites are known; from it on, the other words stand


def drawn(corpus: Corpus, noise: Noise, words: int, given: Labelled | None, random: np.random.Generator) -> Sentences:
    """The given sites, and then random excerpts with noise, packed into rows without padding."""
    first_drawn = len(given.corpus.words) if given else 0
    size = -(-(first_drawn + words) // ROW) * ROW
    lengths = random.integers(SHORTEST, LONGEST, (size - first_drawn) // SHORTEST + 2)
    lengths = lengths[: np.searchsorted(np.cumsum(lengths), 1.05 * (size - first_drawn) + ROW) + 1]
    starts = random.integers(len(corpus.words), size=len(lengths))
    noisy, mistakes = noise.applied(excerpts(corpus, starts, starts + lengths)[0], random)
    made = Labelled(noisy, mistakes, np.full(len(mistakes.position), Origin.SYNTHETIC, np.uint8))
    (spellings, stream, style), sites, origin = joined([given, made]) if given else made
    stream, style = np.resize(stream, size), np.resize(style, (size, style.shape[1]))
    stream[-1], style[-1] = 0, BREAK_STYLE
    inside = sites.position < size - 2
    kept = Mistakes(sites.position[inside], sites.width[inside], sites.right[inside])
    return Sentences(Labelled(Corpus(spellings, stream, style), kept, origin[inside]), first_drawn)


def row_inputs(lexicon: Lexicon, corpus: Corpus, buckets: int) -> tuple[Inputs, Options]:
    """What the transformer reads, and the options at every position."""
    options = options_at(lexicon, corpus, np.arange(len(corpus.words)))
    styles, row_styles = distinct_styles(corpus.style)
    indices = {
        "pieces": pieces_of(options.spellings, buckets),
        "rows": corpus.words.reshape(-1, ROW),
        "row_styles": row_styles.reshape(-1, ROW),
        "confusions": options.confusions,
        "joined": options.joined,
        "fillers": options.fillers,
    }
    priors = {"word_priors": options.word_priors, "filler_priors": options.filler_priors, "has_gap": options.has_gap}
    return {name: array.astype(np.int32) for name, array in indices.items()} | priors | {"styles": styles}, options


def columns_of(sites: Mistakes, options: Options, at: Indices) -> Indices:
    """The option that mends each site, or -1. `at` is each one's row of `options`."""
    (_, width, right), keys = sites, keys_of(options.spellings)
    proposed = [
        options.confusions[options.written[at]],
        0 * at,
        options.joined[at],
        np.tile(options.fillers, (len(at), 1)),
    ]
    priors = np.hstack(
        [options.word_priors[at], np.where(options.has_gap[at, None], options.filler_priors, IMPOSSIBLE)]
    )
    columns = np.arange(priors.shape[1])
    widths = 1 + (columns == JOIN) - (columns >= FILLERS)
    mends = (keys[np.column_stack(proposed)] == keys_of(right)[:, None]) & (priors < IMPOSSIBLE)
    mends &= widths == width[:, None]
    found: Indices = np.where(mends.any(1), mends.argmax(1), -1)
    return found


def targets_of(sentences: Sentences, options: Options) -> Inputs:
    """For each position, [words, 2]: the target of its word and of the gap before it, and where each comes from."""
    labelled, size = sentences.labelled, len(options.written)
    targets, origins = np.full((size, 2), STANDS, np.int8), np.full((size, 2), Origin.UNLABELLED, np.uint8)
    targets[: sentences.first_drawn] = IGNORED
    columns, is_gap, origin = (
        columns_of(labelled.sites, options, labelled.sites.position),
        labelled.sites.width == 0,
        labelled.origin,
    )
    near = labelled.sites.position[origin < Origin.JUDGED_RIGHT, None] + np.arange(-NEAR, NEAR + 1)
    targets[near.clip(0, size - 1)] = NEARBY
    target = np.select(
        [origin == Origin.JUDGED_RIGHT, origin == Origin.JUDGED_WRONG, columns < 0],
        [NO_MISTAKE, ANY_MISTAKE, NEARBY],
        columns - FILLERS * is_gap,
    )
    where = labelled.sites.position, is_gap.astype(np.intp)
    targets[where], origins[where] = target, origin
    return {"targets": targets, "origins": origins}


def teachable(labelled: Labelled, lexicon: Lexicon) -> Indices:
    """The sites with a verdict, and those whose fix is among their options."""
    options = options_at(lexicon, labelled.corpus, labelled.sites.position)
    columns = columns_of(labelled.sites, options, np.arange(len(labelled.origin)))
    return np.flatnonzero((columns >= 0) | (labelled.origin != Origin.FIXED))
