import json

import numpy as np
import pytest

from typomine.model.checker import Checker
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.training import calibration
from typomine.model.training.calibration import fitted_line
from typomine.model.training.data.labelled import Origin

TEXT = "The previous server recieves the request of each client."


def sites(count, slope, intercept):
    random = np.random.default_rng(0)
    odds = random.uniform(-3, 12, count)
    return random, odds, random.random(count) < 1 / (1 + np.exp(-(slope * odds + intercept)))


def test_verdicts_give_the_true_line():
    _, odds, is_wrong = sites(4000, 0.5, -2)
    line = fitted_line(odds, np.where(is_wrong, Origin.JUDGED_WRONG, Origin.JUDGED_RIGHT))
    assert line == pytest.approx([0.5, -2], rel=0.1)


def test_fixes_and_text_that_stands_give_it_although_some_of_that_text_is_wrong():
    random, odds, is_wrong = sites(200_000, 1.2, -3)
    line = fitted_line(odds, np.where(is_wrong & (random.random(len(odds)) < 0.4), Origin.FIXED, Origin.UNLABELLED))
    assert line == pytest.approx([1.2, -3 + np.log(0.6)], rel=0.05)  # of the text that stands, with its fixes made


def test_with_too_few_held_out_fixes_a_model_says_so_and_fixes_nothing(typomine, shards, model, tmp_path):
    result = typomine(
        "train", "--data", shards, "--recipe", "tiny", "--from", model, "--calibrate-only", "--out", tmp_path / "m"
    )
    assert "--fix will not trust it" in result.out
    assert json.loads((model / "training.json").read_text())["held_out"]["calibrated"] is False
    assert [finding.sure for finding in Checker(model).check(TEXT)] == [False]


def test_with_enough_it_is_trusted_and_keeps_its_weights(typomine, harvest, model, tmp_path, monkeypatch):
    monkeypatch.setattr(calibration, "FEWEST_SITES", 0)
    options = "--recipe", "tiny", "--held-out-share", 0.2, "--from", model, "--calibrate-only"
    assert "by alarms" in typomine("train", "--data", harvest, *options, "--out", tmp_path / "m").out
    before, after = Thresholds.load(model), Thresholds.load(tmp_path / "m")
    assert json.loads((tmp_path / "m" / "training.json").read_text())["held_out"]["misspellings"] > 20
    assert after.sure_confidence < 1 < before.sure_confidence
    assert (tmp_path / "m" / "model.safetensors").read_bytes() == (model / "model.safetensors").read_bytes()


def test_a_model_is_not_calibrated_on_what_it_learned(typomine, harvest, model, tmp_path):
    options = "--recipe", "tiny", "--held-out-share", 0.6, "--from", model, "--calibrate-only"
    assert "learned from" in typomine("train", "--data", harvest, *options, "--out", tmp_path / "m", code=2).err
