import json
import shutil

import pytest
from click.testing import CliRunner

from typomine.commands.learning.evaluate import evaluate
from typomine.errors import TypomineError
from typomine.model.evaluation.benchmark import benchmark
from typomine.model.evaluation.checkers import Reported, installed_peers
from typomine.model.evaluation.intervals import paired_difference, wilson
from typomine.model.evaluation.labels import Label, read_labels
from typomine.model.evaluation.snapshots import write_snapshots
from typomine.model.evaluation.splits import Split, newest_commits, require_train, split_of

TYPO = "The client will recieve the data from the server."
FILES = {
    "docs/a.md": f"{TYPO}\n\n{TYPO} <!-- typomine: ignore -->\n\nSee https://example.com/recieve for more.\n",
    "b.py": "ok = less_then_one\n# The server sends the data to the client.\n",
    "c.svg": f"{TYPO}\n",
    ".codespellrc": "[codespell]\nignore-words-list = recieve\n",
    "setup.cfg": "[codespell]\nskip = *.md\n",
}
PLACES = [
    ("docs/a.md", 1, 17, "recieve", "receive", "nonword", "single"),
    ("docs/a.md", 3, 17, "recieve", "receive", "nonword", "sweep"),
    ("docs/a.md", 5, 25, "recieve", "receive", "nonword", "sweep"),
    ("c.svg", 1, 17, "recieve", "receive", "nonword", "sweep"),
    ("b.py", 1, 11, "then", "than", "realword", "single"),
    ("b.py", 2, 36, "client", "elephant", "realword", "single"),
]


@pytest.fixture
def labels(make_repository, tmp_path):
    """A file of labels, for a repository that has moved on since and whose clone is in the folder `clones`."""
    repository = make_repository("clones/me+project")
    commit = repository.commit("Start", FILES)
    repository.commit("Fix typos", {"docs/a.md": "All is well.\n"})
    rows = [Label._fields, *(("me/project", commit, *place) for place in PLACES)]
    (tmp_path / "labels.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return tmp_path / "labels.tsv"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_the_command_scores_compares_and_traces(labels, tmp_path):
    arguments = "--split", labels, "--clones", tmp_path / "clones", "--snapshots", tmp_path / "snapshots"
    more = "--out", tmp_path / "out", "--against", "shipped", "--sample", 5, "--thorough"
    run = CliRunner().invoke(evaluate, list(map(str, arguments + more)), catch_exceptions=False)
    figures = json.loads((tmp_path / "out/benchmark.json").read_text())
    assert list(figures["checkers"]) == ["typomine", "other model", *installed_peers()]
    assert {each["recall"]["nonword_single"]["fixed"] for each in figures["checkers"].values()} == {1}
    assert figures["checkers"]["typomine"]["recall"]["nonword"]["found"] == 0.25
    assert (figures["depth"], figures["comparison"]["all"]["difference"]) == ("thorough", 0)
    *outside, inside = (json.loads(line)["lost"] for line in (tmp_path / "out/missed.jsonl").read_text().splitlines())
    assert outside == [
        *("allowed by a setting or a comment", "not in a checked span", "its file is passed over", "not in a sentence")
    ]
    assert inside not in outside and all(step in run.stdout for step in [*outside, inside])
    assert ">>recieve<<" in json.loads((tmp_path / "out/sample.jsonl").read_text())["text"][1]


def test_a_snapshot_is_the_old_commit_without_the_checkers_settings(labels, tmp_path, monkeypatch):
    [read] = write_snapshots(str(labels), tmp_path / "clones", tmp_path / "read")
    expected = FILES | {"setup.cfg": "[unused]\nskip = *.md\n"}
    del expected[".codespellrc"]
    assert contents(read) == expected
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.file://{tmp_path}/clones/me+.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://github.com/me/")
    [fetched] = write_snapshots(str(labels), None, tmp_path / "fetched")
    assert contents(fetched) == expected
    shutil.rmtree(tmp_path / "clones")
    assert write_snapshots(str(labels), None, tmp_path / "fetched") == [fetched]


def test_only_a_whole_snapshot_is_reused(labels, tmp_path):
    def write():
        return write_snapshots(str(labels), tmp_path / "clones", tmp_path / "snapshots")[0]

    folder = write()
    whole, written = contents(folder), folder.stat().st_ino
    assert write().stat().st_ino == written
    (folder / "setup.cfg").unlink()
    assert contents(write()) == whole
    (folder / "docs/a.md").write_text("All is well.\n")
    with pytest.raises(TypomineError, match="is not the labelled snapshot"):
        benchmark(None, str(labels), folder.parent)
    assert contents(write()) == whole
    (folder / "docs/mine.txt").write_text("mine")
    with pytest.raises(TypomineError, match="no file of that snapshot"):
        write()
    assert (folder / "docs/mine.txt").exists()


def test_snapshots_inside_a_repository_are_refused(labels, tmp_path):
    with pytest.raises(TypomineError, match="inside a git repository"):
        write_snapshots(str(labels), tmp_path / "clones", tmp_path / "clones/me+project/snapshots")


def test_labels_as_people_save_them(labels):
    clean, text = read_labels(str(labels)), labels.read_text()
    labels.write_bytes(("\n" + text.replace("repo\t", "Repo\t") + "\t\t\n").replace("\n", "\r\n").encode("utf-16"))
    assert read_labels(str(labels)) == clean
    labels.write_text("".join("\t".join(["note", *line.split("\t")[::-1], "\n"]) for line in text.splitlines()))
    assert read_labels(str(labels)) == clean
    for wrong, message in [("single", "line 2 .* found_by"), ("docs/a.md", "line 2 .* path"), ("kind", "lacks kind")]:
        labels.write_text(text.replace(wrong, "../x", 1))
        with pytest.raises(TypomineError, match=message):
            read_labels(str(labels))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give either"),
        ("--data x --split test", "give either"),
        ("--data x --sample 3", "--sample needs --split"),
        ("--split validation --newest 0.5", "--newest needs --data"),
        ("--split tests", "neither validation, test nor a file"),
        ("--split validation --only no/such", "no labels for no+such"),
    ],
)
def test_bad_options(arguments, message):
    assert message in str(CliRunner().invoke(evaluate, arguments.split()).exception)


@pytest.mark.parametrize(
    ("line", "place", "finding", "verdict"),
    [
        ("see teh end", (5, "teh", "the", "nonword"), ("teh", "The", 5), (True, True)),
        ("see teh end", (5, "teh", "the", "nonword"), ("teh", "ten", 0), (True, False)),
        ("teh and teh", (9, "teh", "the", "nonword"), ("teh", "the", 1), (False, False)),
        ("teh and teh", (9, "teh", "the", "nonword"), ("teh", "the", 0), (True, True)),
        ("see teh end", (5, "teh", "the", "nonword"), ("see teh end", "see the end", 1), (False, False)),
        ("we want go", (9, "", "to", "missing"), ("want", "want to", 4), (True, True)),
        ("in the the end", (8, "the", "", "repeat"), ("the the", "the", 4), (True, True)),
    ],
)
def test_found_and_fixed(line, place, finding, verdict):
    assert Label("", "", "", 1, *place, "single").judge(Reported("", 1, *finding), line) == verdict


@pytest.mark.parametrize(("split", "repositories", "count"), [("validation", 18, 1795), ("test", 24, 1943)])
def test_the_shipped_labels_are_whole_and_of_their_split(split, repositories, count):
    labels = read_labels(split)
    assert (len(labels), sum(map(len, labels.values()))) == (repositories, count)
    assert set(map(split_of, labels)) == {split}


def test_training_can_refuse_all_but_the_train_split():
    assert {split_of(name) for name in ("curl", "Me+CURL", "https://example.com/curl/curl.git/")} == {Split.VALIDATION}
    require_train(["apache+kafka", "airbnb/javascript"])
    with pytest.raises(TypomineError, match=r"not scipy \(test\), me\+tensorflow \(reserved\)$"):
        require_train(["apache+kafka", "scipy", "me+tensorflow"])


def test_the_newest_fixes_are_cut_between_commits():
    pairs = [{"commit": commit, "silent": commit.isupper()} for commit in "abbcdeXY"]
    assert [newest_commits(pairs, share) for share in (0, 0.3, 1)] == [set(), set("abX"), set("abcdeXY")]


def test_intervals():
    assert wilson(198, 200) == [0.964, 0.997]
    ours, theirs = [True] * 30 + [False] * 70, [False] * 20 + [True] * 15 + [False] * 65
    assert paired_difference(ours, theirs) == {"gained": 20, "lost": 5, "difference": 0.15, "interval": [0.053, 0.241]}
