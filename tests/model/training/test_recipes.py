import re

import pytest

from typomine.errors import TypomineError
from typomine.model.training.recipe import RECIPES, Adaptation, load_recipe


@pytest.mark.parametrize("name", sorted(path.stem for path in RECIPES.glob("*.toml")))
def test_the_shipped_recipes_load(name):
    assert isinstance(load_recipe(name), Adaptation) == (name == "adapt")


def test_a_recipe_changes_only_what_it_names(tmp_path):
    (tmp_path / "mine.toml").write_bytes(b'\xef\xbb\xbfextends = "cpu"\r\n[cloze]\r\nsteps = 7\r\n')
    mine, cpu = load_recipe(str(tmp_path / "mine.toml")), load_recipe("cpu")
    assert (mine.stages["cloze"].steps, mine.stages["cloze"].batch) == (7, cpu.stages["cloze"].batch)
    assert mine.stages["judge"] == cpu.stages["judge"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a [cloze] table"),
        ("seed = = 1", "line 1"),
        ("extends = 'nope'", "no recipe 'nope'"),
        ("extends = 'bad.toml'", "in a circle"),
        ("extends = 'cpu'\nsed = 1", "unknown key sed"),
        ("extends = 'cpu'\nseed = -1", "seed must be at least 0"),
        ("extends = 'cpu'\nmin_confidence.repeat = 60", "at most 1"),
        ("extends = 'cpu'\njudge = 3", "needs a [judge] table"),
        ("extends = 'cpu'\nnetwork = 3", "network must be a table"),
        ("extends = 'cpu'\ncloze.steps = 'many'", "cloze.steps must be a whole number"),
        ("extends = 'cpu'\ncloze.batch = 1.5", "cloze.batch must be a whole number"),
        ("extends = 'cpu'\ncloze.minutes = 0", "cloze.minutes must be above 0"),
        ("extends = 'cpu'\ncloze.learning_rate = nan", "must be a number"),
        ("extends = 'cpu'\nnetwork.layers = 2", "unknown key network.layers"),
        ("extends = 'cpu'\nnetwork.num_attention_heads = 7", "multiple of"),
        ("extends = 'cpu'\ncalibration.repeat = 1", "calibration.repeat must be two numbers"),
        ("seed = 0\nanchor = 1\n[adapt]\nsteps = 1", "adapt.minutes is missing"),
    ],
)
def test_a_bad_recipe_says_what_is_wrong(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(TypomineError, match=re.escape(message)):
        load_recipe(str(tmp_path / "bad.toml"))


def test_an_unknown_name_lists_the_recipes():
    with pytest.raises(TypomineError, match="adapt, cpu, gpu, tiny"):
        load_recipe("best")


def test_a_run_that_diverges_writes_no_model(typomine, shards, quick, tmp_path):
    (tmp_path / "wild.toml").write_text(f"extends = '{quick}'\ncloze.learning_rate = 1e30")
    result = typomine("train", "--data", shards, "--recipe", tmp_path / "wild.toml", "--out", tmp_path / "m", code=2)
    assert "diverged" in result.err
    assert not (tmp_path / "m").exists()
