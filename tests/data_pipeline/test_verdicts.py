import csv
import subprocess
import sys

import pytest

from typomine.data_pipeline.dataset import repositories_in
from typomine.data_pipeline.harvest import harvest_source
from typomine.data_pipeline.verdicts import Verdict, import_verdicts, read_verdicts, write_verdicts
from typomine.errors import TypomineError
from typomine.repositories.sources import parse_sources

LINE = "We will recieve the the data, and want use it."


def typomine(*arguments):
    return subprocess.run([sys.executable, "-m", "typomine", *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture
def harvested(repository, tmp_path):
    commit = repository.commit("Start", {"=a.md": f"# Title\r\n\r\n{LINE}\r\n"})
    [source] = parse_sources([str(repository.path)])
    harvest_source(source, tmp_path / "harvest")
    return source, commit, tmp_path / "harvest"


@pytest.mark.parametrize(
    ("word", "suggestion", "at", "wrong", "right"),
    [
        ("recieve", "receive", "recieve", "recieve", "receive"),
        ("the the", "the", "the data", "the", ""),
        ("want use", "want to use", "use it", "", "to"),
        ("and want", "want", "and want", "and", ""),
        ("data", "", "data", "data", ""),
    ],
)
def test_a_verdict_becomes_the_site_that_its_finding_is_about(harvested, word, suggestion, at, wrong, right):
    source, commit, harvest = harvested
    verdict = Verdict("project", commit, "=a.md", 3, LINE.index(word) + 1, word, suggestion, "mistake", "model")
    stale = [verdict._replace(line=9), verdict._replace(word="other"), verdict._replace(path="gone.md")]
    assert import_verdicts([verdict, *stale], [source], harvest) == 1
    [row] = repositories_in(harvest)[0].verdicts()
    assert (row["wrong"], row["right"], row["is_mistake"]) == (wrong, right, True)
    assert row["before"][row["offset"] :].startswith(at)


def test_findings_go_out_with_their_text_and_come_back_without(harvested, tmp_path):
    source, _, harvest = harvested
    table, kept = tmp_path / "table.tsv", tmp_path / "verdicts.tsv.gz"
    assert typomine("labels", "export", source.location, "--out", table).returncode == 0
    assert "exists" in typomine("labels", "export", source.location, "--out", table).stderr
    rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
    [row] = [row for row in rows if row["word"] == "recieve"]
    assert "will >>recieve<< the" in row["text"]
    assert row["path"] == "'=a.md"  # which a spreadsheet shows, and does not run

    row["verdict"] = " Mistake"
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([list(row), *(each.values() for each in rows), []])
    assert (
        "1 of them apply"
        in typomine("labels", "import", table, "--into", kept, "--labeller", "model", "--data", harvest).stdout
    )
    assert [verdict[2:] for verdict in read_verdicts(kept)] == [
        ("=a.md", 3, 9, "recieve", "receive", "mistake", "model")
    ]
    typomine("labels", "export", source.location, "--known", kept, "--out", tmp_path / "rest.tsv")
    assert ">>recieve" not in (tmp_path / "rest.tsv").read_text()


def test_a_later_verdict_replaces_an_earlier_one(tmp_path):
    first = Verdict("a/b", "0" * 40, "a.md", 1, 1, "'-x", 'say "y"', "right", "model")
    write_verdicts([first, first._replace(verdict="mistake")], tmp_path / "v.tsv")
    assert read_verdicts(tmp_path / "v.tsv") == [first._replace(verdict="mistake")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "must have the tab-separated columns"),
        ("\t".join(Verdict._fields) + "\na\tb\tc\t1\t1\tx\ty\tmaybe", "row 2"),
    ],
)
def test_a_bad_table_is_refused(text, cause, tmp_path):
    (tmp_path / "v.tsv").write_text(text)
    with pytest.raises(TypomineError, match=cause):
        read_verdicts(tmp_path / "v.tsv")
