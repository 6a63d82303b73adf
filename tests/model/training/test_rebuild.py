import json
import subprocess

import pytest

from typomine.data_pipeline.verdicts import Verdict, write_verdicts
from typomine.model.evaluation.labels import Label
from typomine.model.evaluation.splits import Split, split_of


def name_in(split, number=0):
    return [name for name in (f"project{n}" for n in range(99)) if split_of(name) is split][number]


@pytest.fixture
def rebuild(typomine, harvest, quick, tmp_path):
    """The command, on copies of generated repositories that are named for their split."""
    clones, commits = tmp_path / "clones", {}
    names = [name_in(Split.TRAIN), name_in(Split.TRAIN, 1), name_in(Split.VALIDATION), name_in(Split.TEST)]
    for number, name in enumerate(names):
        subprocess.run(
            ["git", "clone", "-q", harvest.parent / "clones" / f"project{number}", clones / f"us+{name}"], check=True
        )
        commits[name] = subprocess.check_output(
            ["git", "-C", clones / f"us+{name}", "rev-parse", "HEAD~"], text=True
        ).strip()
    for split, name in zip(("validation", "test"), names[2:], strict=True):
        first = subprocess.check_output(
            ["git", "-C", clones / f"us+{name}", "show", "HEAD~:notes.md"], text=True
        ).split()[0]
        label = Label(f"us/{name}", commits[name], "notes.md", 1, 1, first, "x", "nonword", "single")
        (tmp_path / f"{split}.tsv").write_text(
            "".join("\t".join(map(str, row)) + "\n" for row in (Label._fields, label))
        )
    write_verdicts(
        [Verdict(f"us/{names[0]}", commits[names[0]], "notes.md", 1, 1, "", "", "right", "model")], tmp_path / "v.tsv"
    )

    def run(listed=names[:2], code=0):
        (tmp_path / "list.txt").write_text("".join(f"https://github.com/us/{name}\n" for name in listed))
        files = {"repositories": "list.txt", "verdicts": "v.tsv", "validation": "validation.tsv", "test": "test.tsv"}
        files |= {"clones": "clones", "work": "work", "out": "model"}
        return typomine(
            "rebuild", "--recipe", quick, *(f"--{key}={tmp_path / file}" for key, file in files.items()), code=code
        )

    return run


def test_one_command_gives_a_scored_model_and_a_rerun_resumes(rebuild, tmp_path):
    assert "Verdicts: 1" in rebuild().out
    record = json.loads((tmp_path / "model" / "training.json").read_text())
    assert record["repositories"] == sorted(f"us+{name_in(Split.TRAIN, number)}" for number in (0, 1))
    assert record["held_out"]["repositories"] == [f"us+{name_in(Split.VALIDATION)}"]
    assert list(record["runs"][0]["stages"]) == ["screen", "cloze", "judge", "gate"]
    assert "typomine" in json.loads((tmp_path / "work" / "figures" / "benchmark.json").read_text())["checkers"]
    assert "Resuming" in rebuild().out


def test_a_repository_of_another_split_is_refused(rebuild):
    assert "only repositories of the train split" in rebuild([name_in(Split.TEST)], code=2).err
