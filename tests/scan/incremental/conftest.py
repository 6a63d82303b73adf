import random

import pytest

from typomine.model import checker
from typomine.model.detector import Detector
from typomine.repositories import workers
from typomine.scan.incremental import survey as engine_survey
from typomine.scan.incremental.engine import EngineOptions, check_files
from typomine.scan.incremental.judging import Judge

SENTENCES = (
    "The server will {} the message before it closes the connection.",
    "This function returns the {} of the first element in the list.",
    "Call {} again if the the request has failed.",
    "It is better {} then the old one, and its easy to use.",
    "We want go back to the {} when their is an error.",
)
# Misspellings beside their corrections, and a project's own words beside their slips, so that usage matters.
WORDS = (
    *("recieve", "receive", "lenght", "length", "seperate", "separate", "teh", "becuase", "because", "thnig", "thing"),
    *("zorblaxify", "zorblaxfy", "Quandrolith", "Quandrolth", "parseQuandrolith", "cfg", "wiht", "callbackfor", "café"),
)
FRAMES = {"md": "{}\n\n", "py": "# {}\nvalue = 1\n", "c": "/* {} */\r\n", "txt": "{}\n"}


class RandomTree:
    def __init__(self, folder):
        self.folder = folder
        self.random = random.Random(0)

    @property
    def paths(self):
        return sorted(str(path) for path in self.folder.iterdir())

    def text(self, suffix, sentences):
        words = self.random.sample(WORDS, 3)
        filled = (self.random.choice(SENTENCES).format(self.random.choice(words)) for _ in range(sentences))
        return "".join(map(FRAMES[suffix].format, filled)).encode()

    def add(self, files=1):
        for suffix in self.random.choices(list(FRAMES), k=files):
            path = self.folder / f"{self.random.getrandbits(32):x}.{suffix}"
            path.write_bytes(self.text(suffix, self.random.randint(1, 8)))

    def check(self, **options):
        """With so low a confidence, any change in what the network is shown changes a finding."""
        return check_files(self.paths, EngineOptions(**{"workers": 1, "min_confidence": 0} | options), name="tree")


@pytest.fixture(scope="session")
def load_once():
    """Loading the shipped model would take longer than each of these scans."""
    shipped = Detector()
    return lambda folder, device: shipped if folder is None else Detector(folder, device)


@pytest.fixture
def tree(tmp_path, monkeypatch, load_once):
    monkeypatch.setattr(checker, "Detector", load_once)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(engine_survey, "BATCH_BYTES", 1000)
    monkeypatch.setattr(workers, "WORTH_SHARING", 0)
    (tmp_path / "tree").mkdir()
    return RandomTree(tmp_path / "tree")


@pytest.fixture
def judged(monkeypatch):
    """The paths that have been judged since the list was last cleared."""
    paths = []
    judge = Judge._judge

    def spy(self, jobs, flagged):
        paths.extend(job.file.path for job in jobs)
        return judge(self, jobs, flagged)

    monkeypatch.setattr(Judge, "_judge", spy)
    return paths
