import contextlib
import io
import json
import os
import random
import subprocess
from typing import NamedTuple

import pytest

from typomine.commands.app import main

NOUNS = "server client request response buffer message connection handler directory package parameter function \
variable argument document database session channel process thread window station library network message column \
picture account history pattern element section version command problem"
VERBS = "receives creates updates removes returns handles contains requires provides validates prepares replaces"
ADJECTIVES = "previous current original optional internal external separate necessary temporary different available"
SHAPES = (
    "The {a} {n} {v} the {n} of each {n}.",
    "If the {n} is not {a}, then the {n} {v} it.",
    "This {n} is smaller than the {a} {n}.",
    "We use the {n} to check that the {n} is {a}.",
    "Every {n} {v} more than one {a} {n}.",
)
QUICK = 'extends = "tiny"\ncloze.steps = 4\nscreen.steps = 4\ngate.steps = 4\n[judge]\nsteps = 26\nbatch = 4\n'


def sentence(chance):
    choices = {"{n}": NOUNS, "{v}": VERBS, "{a}": ADJECTIVES}
    text = chance.choice(SHAPES)
    for slot, words in choices.items():
        while slot in text:
            text = text.replace(slot, chance.choice(words.split()), 1)
    return text


def with_typo(text, chance):
    if " than " in text and chance.random() < 0.4:
        return text.replace(" than ", " then ", 1)
    word = chance.choice([word for word in text.split() if len(word) > 5 and word.isalpha()])
    at = chance.randrange(2, len(word) - 2)
    this, following = word[at : at + 2]
    typed = word[:at] + chance.choice([following, this + this + following, following + this]) + word[at + 2 :]
    return text.replace(word, typed, 1)


def make_repository(path, *versions):
    """A repository in which each later version of notes.md is committed as a fix of typos."""
    path.mkdir(parents=True)
    git = ["git", "-C", path, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    for number, text in enumerate(versions):
        (path / "notes.md").write_text(text)
        for arguments in (["init"], ["add", "-A"], ["commit", "-m", "Fix typos" if number else "Start"]):
            subprocess.run(git + arguments, check=True, capture_output=True, env=environment)
    return path


def generated_repository(path):
    chance = random.Random(path.name)
    right = [f"{sentence(chance)} {sentence(chance)}" for _ in range(200)]
    wrong = [with_typo(text, chance) if number % 5 == 0 else text for number, text in enumerate(right)]
    return make_repository(path, "\n\n".join(wrong) + "\n", "\n\n".join(right) + "\n")


class Result(NamedTuple):
    code: int
    out: str
    err: str


def run(*arguments, code=0):
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    result = Result(ended.value.code or 0, out.buffer.getvalue().decode(), err.getvalue())
    assert result.code == code, result
    return result


@pytest.fixture(scope="session")
def typomine():
    return run


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("training")


@pytest.fixture(scope="session")
def harvest(home):
    repositories = [generated_repository(home / "clones" / f"project{number}") for number in range(5)]
    run("harvest", *repositories, "--out", home / "harvest", "--workers", 1)
    return home / "harvest"


@pytest.fixture
def harvest_of(tmp_path):
    """Harvest one repository with these versions of a file, in this process, which is quicker."""
    from typomine.data_pipeline.harvest import harvest_source
    from typomine.repositories.sources import parse_sources

    def make(*versions, name="mine", as_patch=False):
        source = make_repository(tmp_path / name, *versions)
        if as_patch:
            patch = subprocess.run(["git", "-C", source, "show"], check=True, capture_output=True).stdout
            (source := tmp_path / f"{name}.patch").write_bytes(patch)
        harvest_source(parse_sources([str(source)])[0], tmp_path / "own-harvest")
        return tmp_path / "own-harvest"

    return make


@pytest.fixture(scope="session")
def shards(home, harvest):
    options = "--recipe", "tiny", "--held-out-share", 0.2
    run("train", "--data", harvest, "--out", home / "shards", "--prepare-only", "--work", home / "work", *options)
    return home / "shards"


@pytest.fixture(scope="session")
def model(home, harvest, shards):
    """It shares the work folder of `shards`, so that the harvest is prepared once."""
    options = "--recipe", "tiny", "--held-out-share", 0.2
    run("train", "--data", harvest, "--out", home / "model", "--work", home / "work", *options)
    return home / "model"


@pytest.fixture(scope="session")
def quick(home):
    """A recipe of a few steps."""
    (home / "quick.toml").write_text(QUICK)
    return home / "quick.toml"


@pytest.fixture
def evaluate(tmp_path):
    def figures(data, model, *options):
        result = run("evaluate", "--data", data, "--model", model, "--out", tmp_path / "figures", *options)
        return json.loads((tmp_path / "figures" / "evaluation.json").read_text()) | {"printed": result.out}

    return figures


@pytest.fixture(scope="session")
def logits_by(shards, model):
    """What each part of the model says of held-out data, when a runtime runs it."""
    import numpy as np

    from typomine.model.detector import Detector
    from typomine.model.findings import Depth
    from typomine.model.network.runtime import screened
    from typomine.model.reader import TransformerReader
    from typomine.model.training.data.examples import Examples
    from typomine.model.training.data.labelled import Labelled

    detector, examples = Detector(model), Examples.load(shards / "misspellings.npz")
    corpus = Labelled.load(min((shards / "labelled").iterdir())).corpus

    def logits(runtime):
        reader = TransformerReader(runtime, detector.lexicon, detector.thresholds)
        return {
            "screen": screened(runtime, examples.proposals.evidence),
            "gate": reader.gate(corpus),
            "misspellings": reader.misspellings(examples.corpus, examples.proposals),
            "context": np.concatenate([part.logits for part in reader.in_context(corpus, Depth.THOROUGH, -np.inf)]),
        }

    return logits
