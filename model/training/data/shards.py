"""A harvest as the compact files that training reads. Each step is skipped where its files exist."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from typomine.data_pipeline.dataset import Harvested
from typomine.errors import TypomineError
from typomine.model.tables.lexicon import TABLES_FILE, Lexicon, is_suspect
from typomine.model.training.data.confusions import WordPair
from typomine.model.training.data.counting import CountedRepository, HarvestCounts
from typomine.model.training.data.examples import merged
from typomine.model.training.data.labelled import Labelled, Located, joined, located
from typomine.model.training.data.prose import held_out_keys, write_shards
from typomine.model.training.data.sites import examples_of
from typomine.model.training.data.slips import Slips
from typomine.model.training.data.storage import save_arrays
from typomine.model.training.data.tally import FOLDS
from typomine.model.training.recipe import Recipe
from typomine.repositories.workers import cores, in_parallel
from typomine.repositories.writing import replacing_file
from typomine.spans.arrays import Keys
from typomine.spans.corpus import corpus_of, join, paragraph_keys
from typomine.spans.kinds import Span
from typomine.spans.reading import read

FEWEST_WORDS = 50
WORDS_A_WORKER = 5_000_000  # with fewer, starting one takes longer than it saves
MOST_HELD_OUT_WORDS = 700_000  # of text that stands; the transformer reads them all to calibrate
NOTHING: Keys = np.zeros(0, np.uint64)

tqdm.monitor_interval = 0  # its thread would keep workers from being forked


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


def in_context(known: Located, lexicon: Lexicon) -> Labelled:
    """The labelled sites that are not about a word's spelling."""
    is_rare = is_suspect(lexicon.facts_of(known.reading.words.keys[known.words]))
    return known.labelled.take(np.flatnonzero(~is_rare | (known.labelled.sites.width != 1)))


def prepare(
    repositories: Sequence[Harvested],
    held_out_trees: Sequence[Path],
    recipe: Recipe,
    work: Path,
    held_out_repositories: Sequence[Harvested] = (),
) -> None:
    """Fill `work` with lexicon/, and with corpus/, labelled/ and examples/, which have a shard for each repository."""
    if (work / "lexicon" / TABLES_FILE).exists():
        return
    repositories = list(filter(has_text, repositories))
    for part in ("corpus", "labelled", "examples", "lexicon"):
        (work / part).mkdir(parents=True, exist_ok=True)
    if not (work / "unseen.npy").exists():
        keys = unseen_keys(held_out_trees, held_out_repositories)
        write_shards(tqdm(repositories, "corpus", disable=None), keys, recipe.words_per_repository, work / "corpus")
        with replacing_file(work / "unseen.npy") as file:
            np.save(file, keys)
    unseen = np.load(work / "unseen.npy")

    counted = [
        CountedRepository(fold_of(each), each.usage, work / "corpus" / f"{each.name}.npz", fixes_of(each))
        for each in repositories
    ]
    counts = HarvestCounts(counted, recipe.phrase_buckets, work) if counted else None
    if not counts or counts.words.sum() < FEWEST_WORDS:
        raise TypomineError(
            f"the harvest has {counts.words.sum() if counts else 0} words of English prose, and a new model needs at "
            f"least {FEWEST_WORDS}; harvest more repositories, or fine-tune the shipped model with --recipe adapt"
        )
    slips = Slips(fix for each in counted for fix in each.fixes)

    def prepare_fold(fold: int) -> None:
        own = [each for each in repositories if fold_of(each) == fold]
        if waiting := [each for each in own if not (work / "examples" / f"{each.name}.npz").exists()]:
            lexicon = counts.lexicon(without_fold=fold)
            for each in waiting:
                known = located(each.pairs() + each.verdicts(), unseen)
                in_context(known, lexicon).save(work / "labelled" / f"{each.name}.npz")
                examples = examples_of(each, known, lexicon, slips, unseen, recipe.seed)
                examples.save(work / "examples" / f"{each.name}.npz")

    workers = min(cores(), int(counts.words.sum()) // WORDS_A_WORKER)
    list(tqdm(in_parallel(prepare_fold, range(FOLDS), workers), "examples", FOLDS, disable=None))
    counts.lexicon().save(work / "lexicon")


def prepare_held_out(repositories: Sequence[Harvested], lexicon: Lexicon, seed: int, folder: Path) -> None:
    """What a model is calibrated on: the fixes and verdicts of other repositories, and a sample of their text."""
    if not (repositories := list(filter(has_text, repositories))):
        return
    standing, labelled, examples, random = [], [], [], np.random.default_rng(seed)
    for each in repositories:
        known, reading = located(each.pairs() + each.verdicts(), NOTHING), read(*each.paragraphs())
        share = MOST_HELD_OUT_WORDS / len(repositories) / len(reading)
        standing.append(corpus_of(reading, random.random(reading.paragraph[-1]) < share)[0])
        labelled.append(in_context(known, lexicon))
        examples.append(examples_of(each, known, lexicon, None, NOTHING, seed))
    folder.mkdir(parents=True, exist_ok=True)
    save_arrays(folder / "standing.npz", join(standing))
    joined(labelled).save(folder / "labelled.npz")
    merged(examples).save(folder / "examples.npz")
