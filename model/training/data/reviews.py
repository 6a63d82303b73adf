"""Model-labelled verdicts on standing sites that a first model flagged: a teacher's clean-up and hard negatives."""

import numpy as np

from typomine.model.training.data.examples import Examples, Origin
from typomine.model.training.recipe import RECIPES
from typomine.spans.arrays import find

REVIEWS = RECIPES / "reviews.tsv"  # a site's key in hex, and 1 for a mistake or 0 for none


def reviewed(examples: Examples) -> Examples:
    """The same examples, with each standing site that has a verdict marked by it."""
    verdicts = sorted((int(key, 16), int(wrong)) for key, wrong in map(str.split, REVIEWS.read_text().splitlines()))
    keys, is_wrong = np.array([key for key, _ in verdicts], np.uint64), np.array([0, *(w for _, w in verdicts)])
    row = find(keys, examples.site_keys())
    verdict = np.where(is_wrong[row + 1], Origin.REVIEWED_WRONG, Origin.REVIEWED_RIGHT)
    applies = (row >= 0) & (examples.origin == Origin.UNLABELLED)
    return examples._replace(origin=np.where(applies, verdict, examples.origin).astype(np.uint8))
