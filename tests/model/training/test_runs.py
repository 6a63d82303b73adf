import json
import shutil

import pytest
from safetensors.torch import load_file

from typomine.data_pipeline.dataset import sources_of
from typomine.data_pipeline.verdicts import Verdict, import_verdicts
from typomine.model.training import loop, preparing, schedule
from typomine.model.training.budget import TimeBudget, fitted_to
from typomine.model.training.data.selection import readable_repositories, select
from typomine.model.training.feed import feed
from typomine.model.training.recipe import Stage
from typomine.model.training.stages import new_model
from typomine.repositories.clones import current_commit

PROSE = (
    "The server will receive the data from the client and write it to the disk. If the connection is lost, it tries "
    "again after a short while.\n\nAll of the files are kept in one folder, which can be changed in the settings. When "
    "the disk is full, the oldest of them are removed so that there is room for new ones.\n"
)
MISSPELLED = PROSE.replace("receive", "recieve")


def curves(model):
    points = map(json.loads, (model / "curves.jsonl").read_text().splitlines())
    return [(point["stage"], point["step"], point["loss"]) for point in points]


def test_an_interrupted_run_resumes_exactly(typomine, shards, quick, tmp_path, monkeypatch):
    train = "train", "--data", shards, "--recipe", quick, "--out"
    typomine(*train, tmp_path / "unbroken")
    steps = []

    def interrupted_once(batches, coming, *others):
        for step, batch in zip(coming, feed(batches, coming, *others), strict=True):
            steps.append(step)
            if step == 13 and steps.count(13) == 1:  # in the judge, which has dropout, and between points of its curve
                raise KeyboardInterrupt
            yield batch

    monkeypatch.setattr(loop, "feed", interrupted_once)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    typomine(*train, tmp_path / "broken", code=130)
    assert not (tmp_path / "broken").exists()
    before = len(steps)
    assert "Resuming" in typomine(*train, tmp_path / "broken").out
    assert steps[before:] == [*range(13, 26), *range(4)]
    assert curves(tmp_path / "broken") == curves(tmp_path / "unbroken")
    assert len({(tmp_path / name / "model.safetensors").read_bytes() for name in ("broken", "unbroken")}) == 1


def test_other_data_or_another_recipe_starts_afresh(typomine, harvest_of, quick, tmp_path):
    def train(recipe):
        out = typomine("train", "--data", data, "--recipe", recipe, "--out", tmp_path / "model").out
        return "Resuming" in out, len(list((tmp_path / "model.work").glob("shards-*")))

    data = harvest_of(MISSPELLED, PROSE)
    (tmp_path / "other.toml").write_text(f"extends = '{quick}'\n[judge]\nsteps = 3")
    assert train(quick) == (False, 1)
    (tmp_path / "model" / "README.md").write_text("My notes")
    assert train(tmp_path / "other.toml") == (False, 1)
    harvest_of(PROSE.replace("disk", "drive"), name="second")
    assert train(tmp_path / "other.toml") == (False, 2)
    assert (tmp_path / "model" / "README.md").read_text() == "My notes"


def test_a_failed_save_leaves_the_old_model(typomine, shards, model, quick, tmp_path, monkeypatch):
    def disk_full(self, folder):
        (folder / "thresholds.json").write_text("half")
        raise OSError("No space left on device")

    shutil.copytree(model, tmp_path / "model")
    monkeypatch.setattr(new_model.NewModel, "save", disk_full)
    assert "No space" in typomine("train", "--data", shards, "--recipe", quick, "--out", tmp_path / "model", code=2).err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model", "model.work"]
    assert all(file.read_bytes() == (tmp_path / "model" / file.name).read_bytes() for file in model.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "mine"], "is not a model"),
        (["--out", "mine/thesis.txt"], "is not a model"),
        (["--out", "mine", "--prepare-only"], "is not a folder of shards"),
        (["--out", "mine/thesis.txt/model"], "cannot write"),
        (["--work", "model/work"], "outside"),
        (["--data", "mine"], "holds no harvest"),
        (["--recipe", "cpu"], "was prepared with"),
        (["--held-out", "mine"], "already prepared"),
        (["--max-minutes", "0"], "above 0"),
        (["--max-minutes", "nan"], "above 0"),
        (["--held-out-share", "1"], "below 1"),
    ],
)
def test_bad_options_fail_before_training(options, message, typomine, shards, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "thesis.txt").write_text("Mine")
    assert message in typomine("train", "--data", shards, "--recipe", "tiny", "--out", "model", *options, code=2).err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["mine", "thesis.txt"]


@pytest.mark.parametrize(("versions", "as_patch"), [([PROSE], False), ([MISSPELLED, PROSE], True)])
def test_a_harvest_without_pairs_or_without_text_gives_a_model(
    versions, as_patch, typomine, harvest_of, quick, tmp_path
):
    data = harvest_of(*(text.replace("\n\n", " ") for text in versions), as_patch=as_patch)
    typomine("train", "--data", data, "--recipe", quick, "--out", tmp_path / "model")
    assert {stage for stage, _, _ in curves(tmp_path / "model")} == {"screen", "cloze", "judge", "gate"}


@pytest.mark.parametrize("text", ["1 2 3\n", "We receive it here.\n"])
def test_too_little_prose_is_a_clear_error(text, typomine, harvest_of, tmp_path):
    assert (
        "words of English prose" in typomine("train", "--data", harvest_of(text), "--out", tmp_path / "m", code=2).err
    )


def test_a_held_out_tree_is_not_learned(typomine, harvest_of, tmp_path):
    options = "--out", tmp_path / "model", "--held-out", tmp_path / "mine"
    assert "has 0 words" in typomine("train", "--data", harvest_of(PROSE), *options, code=2).err


def test_the_time_limit_ends_stages_that_would_run_for_long(typomine, shards, tmp_path, monkeypatch):
    monkeypatch.setattr(new_model, "fitted_to", lambda stage, *_: stage)
    (tmp_path / "long.toml").write_text('extends = "tiny"\n[cloze]\nsteps = 1_000_000')
    typomine(
        "train", "--data", shards, "--recipe", tmp_path / "long.toml", "--out", tmp_path / "m", "--max-minutes", 0.02
    )
    assert {stage for stage, _, _ in curves(tmp_path / "m")} == {"screen", "cloze", "judge", "gate"}
    assert max(float(file.read_text()) for file in (tmp_path / "m.work").rglob("*.minutes")) <= 0.02


@pytest.mark.parametrize(("used", "first", "second"), [(0, 7.125, 9.5), (5.5, 3, 4), (9, 1.875, 0.625)])
def test_time_spent_before_a_stage_comes_out_of_it(used, first, second, monkeypatch):
    monkeypatch.setattr(TimeBudget, "minutes_used", used)
    stages = {"first": Stage(9, 30, 1, 1), "second": Stage(9, 10, 1, 1)}
    assert [TimeBudget(10, 0).minutes_for(name, stages) for name in stages] == pytest.approx([first, second])
    assert TimeBudget(None, 0).minutes_for("first", stages) == 30


def test_a_small_harvest_gets_fewer_steps_and_then_smaller_batches():
    stages = (fitted_to(Stage(5000, 1, 100, 1), size) for size in (10, 1000, 10_000, 10**9))
    assert [(stage.steps, stage.batch) for stage in stages] == [(300, 32), (300, 40), (1200, 100), (5000, 100)]


def test_a_short_limit_prepares_only_part_of_a_harvest(harvest):
    assert list(map(len, select(readable_repositories(harvest), 0.2, 1))) == [1, 1, 3]
    assert list(map(len, select(readable_repositories(harvest), 0.1, 10**9))) == [5, 0, 0]


def test_changed_code_or_verdicts_prepare_again(typomine, harvest_of, quick, tmp_path, monkeypatch):
    def prepare():
        typomine("train", "--data", data, "--recipe", quick, "--out", tmp_path / "shards", "--prepare-only")
        return json.loads((tmp_path / "shards" / "shards.json").read_text())["key"]

    data, code = harvest_of(MISSPELLED, PROSE), tmp_path / "code.py"
    monkeypatch.setattr(preparing, "code_in", lambda *_: [code])
    code.write_text("A = 1")
    keys = [prepare(), prepare()]
    code.write_text("A = 2")
    keys.append(prepare())
    [source] = sources_of(data)
    verdict = Verdict("mine", current_commit(source), "notes.md", 1, 5, "server", "sever", "right", "model")
    assert import_verdicts([verdict], [source], data) == 1
    assert keys[0] == keys[1] and len({*keys, prepare()}) == 3


def test_training_goes_on_from_a_models_weights(typomine, shards, model, tmp_path):
    (tmp_path / "gate.toml").write_text('extends = "tiny"\ncloze.steps = 0\njudge.steps = 0\ngate.steps = 3')
    typomine("train", "--data", shards, "--recipe", tmp_path / "gate.toml", "--from", model, "--out", tmp_path / "more")
    before, after = (load_file(each / "model.safetensors") for each in (model, tmp_path / "more"))
    assert {name.partition(".")[0] for name in before if not before[name].equal(after[name])} == {"gate"}
    runs = json.loads((tmp_path / "more" / "training.json").read_text())["runs"]
    assert [run["stages"]["gate"]["step"] for run in runs] == [60, 3]


def test_going_on_from_a_model_draws_other_batches_than_it_has_seen(typomine, shards, model, tmp_path, monkeypatch):
    seeds = []
    monkeypatch.setattr(schedule, "fit", lambda *arguments: seeds.append(arguments[-1]))
    (tmp_path / "gate.toml").write_text('extends = "tiny"\ncloze.steps = 0\njudge.steps = 0')
    for name, start in {"new": [], "more": ["--from", model]}.items():
        typomine("train", "--data", shards, "--recipe", tmp_path / "gate.toml", *start, "--out", tmp_path / name)
    assert seeds == [0, 1]
