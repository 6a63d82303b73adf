"""Model-labelled verdicts on standing sites that a first model flagged: a teacher's clean-up and hard negatives."""

import numpy as np

from typomine.model.training.examples import Examples, Source
from typomine.model.training.recipe import RECIPES
from typomine.spans.spellings import find

REVIEWS = RECIPES / "reviews.tsv"  # a site's key in hex, and 1 for a mistake or 0 for none


def reviewed(examples: Examples) -> Examples:
    """The same examples, with each standing site that has a verdict marked by it."""
    verdicts = sorted((int(key, 16), int(wrong)) for key, wrong in map(str.split, REVIEWS.read_text().splitlines()))
    keys, is_wrong = np.array([key for key, _ in verdicts], np.uint64), np.array([0, *(w for _, w in verdicts)])
    row = find(keys, examples.site_keys())
    verdict = np.where(is_wrong[row + 1], Source.REVIEWED_WRONG, Source.REVIEWED_RIGHT)
    applies = (row >= 0) & (examples.source == Source.STANDING)
    return examples._replace(source=np.where(applies, verdict, examples.source).astype(np.uint8))
