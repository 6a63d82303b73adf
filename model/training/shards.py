"""A harvest as the compact files that training reads. Each step is skipped where its files exist."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from typomine.data_pipeline.corpus import Corpus
from typomine.data_pipeline.harvested import Harvested
from typomine.data_pipeline.preparation import held_out_keys, write_shards
from typomine.model.lexicon import TABLES_FILE, Lexicon
from typomine.model.training.counting import FOLDS, Counts, Repository
from typomine.model.training.noise import Slips
from typomine.model.training.recipe import Recipe
from typomine.model.training.sites import examples_of
from typomine.model.training.swaps import Fix


def fold_of(repository: Harvested) -> int:
    return zlib.crc32(repository.name.encode()) % FOLDS


def fixes_of(repository: Harvested) -> set[Fix]:
    return {Fix(pair["wrong"].lower(), pair["right"].lower(), pair["kind"]) for pair in repository.pairs()}


def prepare(repositories: Sequence[Harvested], held_out_trees: Sequence[Path], recipe: Recipe, work: Path) -> None:
    """Fill `work` with corpus/ and examples/, one shard for each repository, and lexicon/."""
    for part in ("corpus", "examples", "lexicon"):
        (work / part).mkdir(parents=True, exist_ok=True)
    if not (work / "held_out.npy").exists():
        np.save(work / "held_out.npy", held_out_keys(held_out_trees))
    held_out = np.load(work / "held_out.npy")
    waiting = [each for each in repositories if not (work / "examples" / f"{each.name}.npz").exists()]
    if not waiting and (work / "lexicon" / TABLES_FILE).exists():
        return

    write_shards(tqdm(repositories, "corpus", disable=None), held_out, recipe.words_per_repository, work / "corpus")
    counted = [
        Repository(fold_of(each), each.usage(), Corpus.load(work / "corpus" / f"{each.name}.npz"), fixes_of(each))
        for each in repositories
    ]
    counts, slips = Counts(counted), Slips(fix for each in counted for fix in each.fixes)
    counts.lexicon(recipe.phrase_buckets).save(work / "lexicon")
    lexicons: dict[int, Lexicon] = {}
    for repository in tqdm(sorted(waiting, key=fold_of), "examples", disable=None):
        if (fold := fold_of(repository)) not in lexicons:
            lexicons = {fold: counts.lexicon(recipe.phrase_buckets, without_fold=fold)}
        examples = examples_of(repository, lexicons[fold], slips, held_out, recipe.seed)
        examples.save(work / "examples" / f"{repository.name}.npz")
