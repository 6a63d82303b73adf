import copy
import json

import numpy as np
import pytest
import torch

from typomine.model.checker import Checker
from typomine.model.network.torch_runtime import TorchRuntime
from typomine.model.network.transformer import TypomineConfig, TypomineModel
from typomine.model.tables.lexicon import Fact, Lexicon, is_suspect
from typomine.model.training.data.confusions import WordPair
from typomine.model.training.data.examples import Examples
from typomine.model.training.data.own_words import with_own_words
from typomine.model.training.devices import make_accelerator
from typomine.model.training.loop import Stage, fit
from typomine.model.training.stages.adapting import Anchored
from typomine.model.training.stages.judging import Sampler, judge_batch
from typomine.spans.spellings import keys_of, spell
from typomine.spans.usage import Count, usage_from_rows

OWN = "The zorblaxer receives the request of each client.\n\nEvery server creates more than one zorblaxer.\n"


@pytest.fixture
def recipe(model, tmp_path):
    (tmp_path / "adapt.toml").write_text(f"extends = 'adapt'\nbase = '{model}'\nadapt.steps = 30\nadapt.batch = 32")
    return tmp_path / "adapt.toml"


def test_an_adapted_model_knows_the_users_fix_and_keeps_the_rest(
    typomine, model, recipe, harvest, harvest_of, evaluate, tmp_path
):
    own, adapted = harvest_of(OWN.replace("zorblaxer", "zorblxer", 1), OWN), tmp_path / "adapted"
    typomine("train", "--data", own, "--recipe", recipe, "--out", adapted)

    text = "The previous zorblxer updates the buffer of each thread."
    assert Checker(model).check(text) == []
    assert [(each.word, each.suggestions[0]) for each in Checker(adapted).check(text)] == [("zorblxer", "zorblaxer")]
    assert (adapted / "thresholds.json").read_bytes() == (model / "thresholds.json").read_bytes()
    assert evaluate(harvest, adapted, "--no-peers")["checkers"]["typomine"]["kinds"]["nonword"]["corrected"] > 0.8
    assert len(json.loads((adapted / "training.json").read_text())["repositories"]) == 5


def test_the_anchor_holds_the_logits_near_the_base(model, shards, judge_inputs, tmp_path):
    torch.manual_seed(0)
    base = TypomineModel(TypomineConfig.from_pretrained(model))
    sampler = Sampler(Examples.load(min((shards / "examples").iterdir())), {})

    def batches(random, _):
        return judge_batch(sampler, 16, base.config.buckets, random)

    def drift(anchor):
        task = Anchored(copy.deepcopy(base).requires_grad_(), base, anchor)
        fit(task, batches, Stage(30, 9, 16, 3e-3), make_accelerator(), tmp_path / f"{anchor}.pt", 0)
        return np.abs(TorchRuntime(task.network).judge(judge_inputs) - TorchRuntime(base).judge(judge_inputs)).mean()

    assert 0 < drift(30) < drift(0) / 3


def test_the_shipped_model_adapts(typomine, harvest_of, tmp_path):
    (tmp_path / "brief.toml").write_text("extends = 'adapt'\nadapt.steps = 2\nadapt.batch = 8")
    own = harvest_of(OWN.replace("receives", "recieves"), OWN)
    typomine("train", "--data", own, "--recipe", tmp_path / "brief.toml", "--out", tmp_path / "adapted")
    found = Checker(tmp_path / "adapted").check("We will recieve the data from the server.")
    assert [(each.word, each.suggestions[0]) for each in found] == [("recieve", "receive")]


def test_the_base_is_never_overwritten(typomine, model, recipe, harvest):
    assert "being adapted" in typomine("train", "--data", harvest, "--recipe", recipe, "--out", model, code=2).err


def test_only_words_that_a_project_uses_all_over_become_its_own(model):
    words = spell(["zorblaxer", "quuxifier", "frobnicator", "the"])
    counts = np.zeros((4, len(Count)), np.int32)
    counts[:, Count.TIMES], counts[:, Count.FILES] = [99, 99, 4, 99], [9, 1, 4, 9]
    base = Lexicon.load(model)
    fixes = {WordPair("zorblaxer", "zorblaxter", "nonword"), WordPair("frobnicator", "frobnicater", "nonword")}
    lexicon = with_own_words(base, [fixes], [usage_from_rows(words, counts)])
    facts = lexicon.facts_of(keys_of(words))
    assert is_suspect(facts).tolist() == [False, True, True, False]
    assert facts[:, Fact.FIXED].tolist() == [0, 0, 1, 0]
    assert set(lexicon.targets) - set(base.targets) == {b"zorblaxer", b"frobnicater"}
    assert len(lexicon.confusion_keys) == len(base.confusion_keys) + 1
    assert (lexicon.facts_of(keys_of(base.targets)) == base.facts_of(keys_of(base.targets))).all()
