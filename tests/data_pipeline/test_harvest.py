import json

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from typomine.commands.harvest import harvest
from typomine.data_pipeline.harvest import harvest_all, harvest_source
from typomine.errors import TypomineError
from typomine.repositories.sources import parse_sources


def run(source, out, silent=0):
    return harvest_source(*parse_sources([str(source)]), out, silent)


def stamps(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in [folder, *folder.rglob("*")]}


def test_every_kind_of_source_with_a_broken_one_among_them(make_fixed, make_repository, tmp_path):
    repository, out = make_fixed(), tmp_path / "out"
    make_repository("empty")
    make_repository("clean").commit("Start", {"a.md": "Nothing is wrong here.\n"})
    repository.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    (tmp_path / "fix.patch").write_text(repository.git("format-patch", "-1", "--stdout"))
    (tmp_path / "list").write_text(f"empty\nclean\nbare.git\nabsent\nfix.patch\n{make_fixed('remote').path.as_uri()}\n")
    untouched = stamps(repository.path)
    result = CliRunner().invoke(
        harvest, [str(repository.path), str(tmp_path / "list"), "--out", str(out), "--workers", "1"]
    )
    assert "2 of 7 sources failed" in str(result.exception)
    assert "4 pairs" in result.stdout and "empty: failed: it has no readable commits" in result.stderr
    assert stamps(repository.path) == untouched

    datasets = pytest.importorskip("datasets")
    rows = datasets.Dataset.from_parquet(str(out / "pairs/*"), cache_dir=str(tmp_path / "cache")).to_list()
    assert [(row["repository"], row["wrong"], row["right"]) for row in rows] == [
        (name, "recieve", "receive") for name in ("bare", "fix.patch", "project", "remote")
    ]
    assert "We receive the data" in pq.read_table(out / "text/project.parquet")["text"][0].as_py()


def test_a_rerun_skips_what_is_done_and_follows_new_commits(make_fixed, tmp_path):
    repository, out = make_fixed(), tmp_path / "out"
    first = run(repository.path, out)
    done = stamps(out)
    assert run(repository.path, out) == first and stamps(out) == done
    repository.commit("Start", {"b.md": "It is a seperate file.\n"})
    repository.commit("Tidy", {"b.md": "It is a separate file.\n"})
    assert run(repository.path, out).pairs == 1
    assert "b.md" in pq.read_table(out / "text/project.parquet")["path"].to_pylist()
    assert run(repository.path, out, silent=10).pairs == 2
    assert run(f"{repository.path}@{repository.head}", out, silent=10).pairs == 1


def test_a_later_source_of_the_same_name_overwrites_nothing(make_fixed, tmp_path):
    for repository in (make_fixed("one/project"), make_fixed("two/project", "acheive", "achieve")):
        list(harvest_all(parse_sources([str(repository.path)]), tmp_path / "out"))
    assert sorted(pq.read_table(tmp_path / "out/pairs")["wrong"].to_pylist()) == ["acheive", "recieve"]


def test_a_shallow_clone_is_reported(make_fixed, tmp_path):
    repository = make_fixed()
    repository.git("clone", "-q", "--depth=1", repository.path.as_uri(), tmp_path / "shallow")
    report = run(tmp_path / "shallow", tmp_path / "out")
    assert report.pairs == 0 and "shallow" in report.warnings[0]


def test_a_partial_clone_is_reported_and_nothing_is_fetched(make_fixed, tmp_path):
    repository = make_fixed()
    repository.git("config", "uploadpack.allowFilter", "true")
    repository.git("clone", "-q", "--bare", "--filter=blob:none", repository.path.as_uri(), tmp_path / "partial")
    untouched = stamps(tmp_path / "partial")
    assert "missing blobs skipped: 1" in run(tmp_path / "partial", tmp_path / "out").warnings
    assert stamps(tmp_path / "partial") == untouched


def test_an_unknown_format_is_refused(make_fixed, tmp_path):
    repository, report = make_fixed(), tmp_path / "out/reports/project.json"
    run(repository.path, tmp_path / "out")
    report.write_text(json.dumps(json.loads(report.read_text()) | {"format": 99}))
    with pytest.raises(TypomineError, match="format 99"):
        run(repository.path, tmp_path / "out")
