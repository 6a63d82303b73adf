"""A harvest as the compact files that training reads. Each step is skipped where its files exist."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from typomine.data_pipeline.dataset import Harvested
from typomine.errors import TypomineError
from typomine.model.tables.lexicon import TABLES_FILE, Lexicon
from typomine.model.training.data.confusions import WordPair
from typomine.model.training.data.counting import FOLDS, CountedRepository, HarvestCounts
from typomine.model.training.data.noise import Slips
from typomine.model.training.data.prose import held_out_keys, load_corpus, write_shards
from typomine.model.training.data.sites import examples_of
from typomine.model.training.recipe import Recipe
from typomine.repositories.writing import replacing_file
from typomine.spans.arrays import Keys
from typomine.spans.corpus import paragraph_keys
from typomine.spans.kinds import Span
from typomine.spans.reading import read

FEWEST_WORDS = 50


def fold_of(repository: Harvested) -> int:
    return zlib.crc32(repository.name.encode()) % FOLDS


def fixes_of(repository: Harvested) -> set[WordPair]:
    return {WordPair(pair["wrong"].lower(), pair["right"].lower(), pair["kind"]) for pair in repository.pairs()}


def has_text(repository: Harvested) -> bool:
    return any(character.isalpha() for text in repository.paragraphs()[0] for character in text)


def unseen_keys(trees: Sequence[Path], repositories: Sequence[Harvested]) -> Keys:
    """The paragraphs that a model will be measured on, which vendored copies and forks would otherwise leak."""
    keys = [held_out_keys(trees)]
    for repository in repositories:
        texts = repository.paragraphs()[0] + [pair["before"] for pair in repository.pairs()]
        if texts and len(reading := read(texts, [Span.DOC] * len(texts))):
            keys.append(paragraph_keys(reading))
    return np.unique(np.concatenate(keys))


def prepare(
    repositories: Sequence[Harvested],
    held_out_trees: Sequence[Path],
    recipe: Recipe,
    work: Path,
    held_out_repositories: Sequence[Harvested] = (),
) -> None:
    """Fill `work` with corpus/ and examples/, one shard for each repository, and lexicon/."""
    repositories = list(filter(has_text, repositories))
    for part in ("corpus", "examples", "lexicon"):
        (work / part).mkdir(parents=True, exist_ok=True)
    if not (work / "held_out.npy").exists():
        with replacing_file(work / "held_out.npy") as file:
            np.save(file, unseen_keys(held_out_trees, held_out_repositories))
    held_out = np.load(work / "held_out.npy")
    waiting = [each for each in repositories if not (work / "examples" / f"{each.name}.npz").exists()]
    if not waiting and (work / "lexicon" / TABLES_FILE).exists():
        return

    write_shards(tqdm(repositories, "corpus", disable=None), held_out, recipe.words_per_repository, work / "corpus")
    counted = [
        CountedRepository(
            fold_of(each), each.usage(), load_corpus(work / "corpus" / f"{each.name}.npz"), fixes_of(each)
        )
        for each in repositories
    ]
    if (words := sum(np.count_nonzero(each.corpus.words) for each in counted)) < FEWEST_WORDS:
        raise TypomineError(
            f"the harvest has {words} words of English prose, and a new model needs at least {FEWEST_WORDS}; "
            "harvest more repositories, or fine-tune the shipped model with --recipe adapt"
        )
    counts, slips = HarvestCounts(counted), Slips(fix for each in counted for fix in each.fixes)
    counts.lexicon(recipe.phrase_buckets).save(work / "lexicon")
    lexicons: dict[int, Lexicon] = {}
    for repository in tqdm(sorted(waiting, key=fold_of), "examples", disable=None):
        if (fold := fold_of(repository)) not in lexicons:
            lexicons = {fold: counts.lexicon(recipe.phrase_buckets, without_fold=fold)}
        examples = examples_of(repository, lexicons[fold], slips, held_out, recipe.seed)
        examples.save(work / "examples" / f"{repository.name}.npz")
