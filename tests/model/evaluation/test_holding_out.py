import json
import shutil

import pytest
from click.testing import CliRunner

from typomine.commands.learning.evaluate import evaluate
from typomine.commands.learning.harvest import harvest
from typomine.model.detector import SHIPPED
from typomine.model.evaluation.splits import NEWEST_HELD_OUT
from typomine.model.record import RECORD_FILE, write_record


@pytest.fixture
def figures(make_fixed, tmp_path):
    """Of a model that held out the newer of a repository's two fixes."""
    repository = make_fixed()
    repository.commit("Add notes", {"b.md": "It is in the the folder of the server.\n"})
    repository.commit("Fix a typo", {"b.md": "It is in the folder of the server.\n"})
    CliRunner().invoke(harvest, [str(repository.path), "--out", str(tmp_path / "harvest")], catch_exceptions=False)
    shutil.copytree(SHIPPED, tmp_path / "model")
    write_record(tmp_path / "model" / RECORD_FILE, ["project"], **{NEWEST_HELD_OUT: 0.5})

    def measure(*options):
        folders = (f"--{option}={tmp_path / name}" for option, name in [("data", "harvest"), ("model", "model")])
        CliRunner().invoke(evaluate, [*folders, f"--out={tmp_path}", "--no-peers", *options], catch_exceptions=False)
        return json.loads((tmp_path / "evaluation.json").read_text())

    return measure


def test_a_model_is_measured_on_the_fixes_that_it_held_out(figures):
    held_out = figures("--against", "shipped")
    assert (held_out["repositories_are"], list(held_out["comparison"])) == ("newest held out", ["repeat", "all"])
    assert held_out["checkers"]["typomine"]["kinds"]["all"]["fixes"] == 1
    whole = figures("--newest", "1")
    assert (whole["repositories_are"], whole["checkers"]["typomine"]["kinds"]["all"]["fixes"]) == (
        "seen in training",
        2,
    )
