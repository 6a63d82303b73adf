import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from safetensors.torch import load_file

from typomine.data_pipeline.pairs import Pair, as_parquet, table_of
from typomine.model.checker import Checker
from typomine.model.detector import SHIPPED
from typomine.model.network.torch_runtime import TorchRuntime, load_network
from typomine.model.tables.lexicon import Fact, Lexicon, is_suspect
from typomine.model.training.data.confusions import WordPair
from typomine.model.training.data.labelled import Origin
from typomine.model.training.data.own_words import TAUGHT, allowed_sites, with_own_words
from typomine.spans.corpus import corpus_of
from typomine.spans.kinds import Span
from typomine.spans.reading import read
from typomine.spans.spellings import keys_of, spell
from typomine.spans.usage import Count, usage_from_rows

OWN = "The zorblaxer receives the request of each client.\n\nEvery server creates more than one zorblaxer.\n"


@pytest.fixture
def recipe(model, tmp_path):
    (tmp_path / "adapt.toml").write_text(f"extends = 'adapt'\nbase = '{model}'\nadapt.steps = 30\nadapt.batch = 8")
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


def test_a_wrong_valid_word_is_taught_and_its_right_uses_stay_quiet(typomine, harvest_of, tmp_path):
    things = ["index", "table", "queue", "journal", "ledger", "cache", "registry", "catalogue"]
    right = [f"Each {thing} is split into a shard for every node." for thing in things]
    right += [f"The router sends the write to the shard that holds the {thing}." for thing in things]
    right += [f"We chart the growth of the {thing}, and the chart is shown on the dashboard." for thing in things]
    wrong = [text.replace("shard", "chart") if number % 3 == 0 else text for number, text in enumerate(right)]
    own, adapted = harvest_of("\n\n".join(wrong) + "\n", "\n\n".join(right) + "\n"), tmp_path / "adapted"
    # The miner keeps only near words, and the shipped table has nearly all of those.
    taught = [
        {"wrong": "chart", "right": "shard", "before": text, "offset": text.index("chart")} for text in wrong[:16:3]
    ]
    alike = {"kind": "realword", "span": "doc", "after": "", "repository": "mine", "commit": "0", "path": "notes.md"}
    pairs = [Pair(**row, **alike, silent=False) for row in taught]
    (own / "pairs" / "mine.parquet").write_bytes(as_parquet(table_of(pairs)))
    (tmp_path / "brief.toml").write_text("extends = 'adapt'\nadapt.steps = 150\nadapt.batch = 6")
    result = typomine("train", "--data", own, "--recipe", tmp_path / "brief.toml", "--out", adapted)
    assert "Held-out" not in result.out

    def found(model, text):
        return [(each.word, each.suggestions[0]) for each in Checker(model).check(text)]

    new = "The proxy sends the request to the chart that holds the record."
    assert (found(None, new), found(adapted, new)) == ([], [("chart", "shard")])
    assert found(adapted, "The latency is plotted, and the chart is shown on the front page.") == []
    assert found(adapted, "We will recieve more then one answer.") == [("recieve", "receive"), ("then", "than")]
    before, after = (load_file(each / "model.safetensors") for each in (SHIPPED, adapted))
    assert not before["hole.weight"].equal(after["hole.weight"])


def test_the_anchor_holds_the_logits_near_the_base(typomine, model, recipe, harvest, logits_by, tmp_path):
    def drift(anchor):
        (tmp_path / "held.toml").write_text(f"extends = '{recipe}'\nanchor = {anchor}\nadapt.learning_rate = 3e-3")
        typomine("train", "--data", harvest, "--recipe", tmp_path / "held.toml", "--out", tmp_path / "held")
        before, after = (logits_by(TorchRuntime(load_network(each)))["gate"] for each in (model, tmp_path / "held"))
        return np.abs(after - before).mean()

    assert 0 < drift(30) < drift(0) / 3


def test_the_projects_allowed_words_are_learned(typomine, harvest_of, tmp_path):
    own, text = harvest_of(OWN), "We will recieve the data from the server."
    (tmp_path / "mine" / "typomine.toml").write_text("words = ['recieve']")
    typomine("train", "--data", own, "--recipe", "adapt", "--out", tmp_path / "adapted")
    assert (len(Checker().check(text)), Checker(tmp_path / "adapted").check(text)) == (1, [])


def test_the_sites_inside_an_allowed_phrase_count_as_right():
    corpus, _ = corpus_of(read(["Use less then the rest, but then the others."], [Span.DOC]))
    corpus, (position, width, _), origin = allowed_sites(corpus, ["less then the", "word", "not there"])
    sites = list(zip(corpus.spellings[corpus.words[position]].tolist(), width.tolist(), strict=True))
    assert sites == [(b"less", 1), (b"then", 0), (b"then", 1), (b"the", 0), (b"the", 1)]
    assert set(origin.tolist()) == {Origin.JUDGED_RIGHT}


def test_a_model_of_format_1_learns_the_users_misspellings(typomine, harvest_of, tmp_path):
    base = shutil.copytree(Path(__file__).parents[2] / "stored" / "format-1" / "model", tmp_path / "base")
    own = harvest_of(OWN.replace("zorblaxer", "zorblxer", 1), OWN)
    typomine("train", "--data", own, "--recipe", "adapt", "--from", base, "--out", tmp_path / "adapted")
    found = Checker(tmp_path / "adapted").check("The previous zorblxer updates the buffer of each thread.")
    assert [(each.word, each.suggestions[0]) for each in found] == [("zorblxer", "zorblaxer")]


def test_the_base_is_never_overwritten(typomine, model, recipe, harvest):
    assert "being adapted" in typomine("train", "--data", harvest, "--recipe", recipe, "--out", model, code=2).err


def test_only_words_that_a_project_uses_all_over_become_its_own(model):
    words = spell(["zorblaxer", "quuxifier", "frobnicator", "the"])
    counts = np.zeros((4, len(Count)), np.int32)
    counts[:, Count.TIMES], counts[:, Count.FILES] = [99, 99, 4, 99], [9, 1, 4, 9]
    base = Lexicon.load(model)
    fixes = {WordPair("zorblaxer", "zorblaxter", "nonword"), WordPair("frobnicator", "frobnicater", "nonword")}
    lexicon = with_own_words(base, Counter(fixes), [usage_from_rows(words, counts)])
    facts = lexicon.facts_of(keys_of(words))
    assert is_suspect(facts).tolist() == [False, True, True, False]
    assert facts[:, Fact.FIXED].tolist() == [0, 0, TAUGHT, 0]
    assert set(lexicon.targets) - set(base.targets) == {b"zorblaxer", b"zorblaxter", b"frobnicater"}
    assert len(lexicon.confusion_keys) == len(base.confusion_keys) + 2
    assert (lexicon.facts_of(keys_of(base.targets)) == base.facts_of(keys_of(base.targets))).all()
