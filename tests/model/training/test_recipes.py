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
        ("", "cloze: Field required"),
        ("seed = = 1", "line 1"),
        ("extends = 'nope'", "no recipe 'nope'"),
        ("extends = 'bad.toml'", "in a circle"),
        ("extends = 'cpu'\nsed = 1", "sed: Extra inputs are not permitted"),
        ("extends = 'cpu'\nseed = -1", "seed: Input should be greater than or equal to 0"),
        ("extends = 'cpu'\nmin_confidence.repeat = 60", "min_confidence.repeat: Input should be less than or equal"),
        ("extends = 'cpu'\njudge = 3", "judge: Input should be a dictionary"),
        ("extends = 'cpu'\ncloze.steps = '7'", "cloze.steps: Input should be a valid integer"),
        ("extends = 'cpu'\ncloze.batch = 1.5", "cloze.batch: Input should be a valid integer"),
        ("extends = 'cpu'\ncloze.rate = 1", "cloze.rate: Unexpected"),
        ("extends = 'cpu'\ncloze.minutes = 0", "cloze.minutes: Input should be greater than 0"),
        ("extends = 'cpu'\ncloze.learning_rate = inf", "cloze.learning_rate: Input should be a finite number"),
        ("extends = 'cpu'\nnetwork.layers = 2", "network.layers: Extra inputs"),
        ("extends = 'cpu'\nnetwork.num_attention_heads = 7", "multiple of"),
        ("seed = 0\nanchor = 1\n[adapt]\nsteps = 1", "adapt.minutes: Field required"),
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
