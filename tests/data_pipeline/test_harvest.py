import json
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from typomine.commands.learning.harvest import harvest
from typomine.data_pipeline.harvest import PARTS, harvest_all, harvest_source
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
    make_repository("wordless").commit("Start", {"a.py": "1\n"})
    repository.git("clone", "-q", "--bare", ".", tmp_path / "bare.git")
    (tmp_path / "fix.patch").write_text(repository.git("format-patch", "-1", "--stdout"))
    (tmp_path / "list").write_text(
        f"empty\nclean\nwordless\nbare.git\nabsent\nfix.patch\n{make_fixed('remote').path.as_uri()}\n"
    )
    untouched = stamps(repository.path)
    result = CliRunner().invoke(
        harvest, [str(repository.path), str(tmp_path / "list"), "--out", str(out), "--workers", "1"]
    )
    assert "2 of 8 sources failed" in str(result.exception)
    assert "4 pairs" in result.stdout and "empty: failed: it has no readable commits" in result.stderr
    assert stamps(repository.path) == untouched

    datasets = pytest.importorskip("datasets")
    rows, text, words = (
        datasets.load_dataset(str(out), part, split="train", cache_dir=str(tmp_path / "cache")) for part in PARTS
    )
    assert "Nothing is wrong here." in text["text"] and b"receive" in words["word"]
    assert [(row["repository"], row["wrong"], row["right"]) for row in rows] == [
        (name, "recieve", "receive") for name in ("bare", "fix.patch", "project", "remote")
    ]
    assert "We receive the data" in pq.read_table(out / "text/project.parquet")["text"][0].as_py()


def test_a_rerun_skips_what_is_done_and_follows_new_commits(make_fixed, tmp_path):
    repository, out = make_fixed(), tmp_path / "out"
    first = run(repository.path, out)
    done = stamps(out)
    again = run(repository.path, out)
    assert (again, again.reused, first.reused, stamps(out)) == (first, True, False, done)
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


def test_a_shallow_clone_is_reported_and_read_again_once_deepened(make_fixed, tmp_path):
    repository = make_fixed()
    repository.git("clone", "-q", "--depth=1", repository.path.as_uri(), tmp_path / "shallow")
    report = run(tmp_path / "shallow", tmp_path / "out")
    assert report.pairs == 0 and "shallow" in report.warnings[0]
    assert run(tmp_path / "shallow", tmp_path / "out").reused
    repository.git("-C", tmp_path / "shallow", "fetch", "-q", "--deepen=1")
    assert run(tmp_path / "shallow", tmp_path / "out").pairs == 1


def test_a_repaired_clone_is_read_again(make_fixed, tmp_path):
    repository = make_fixed()
    blob = repository.git("rev-parse", "HEAD~:a.py").strip()
    file = repository.path / ".git/objects" / blob[:2] / blob[2:]
    file.rename(tmp_path / "blob")
    assert run(repository.path, tmp_path / "out").pairs == 0
    (tmp_path / "blob").rename(file)
    assert run(repository.path, tmp_path / "out").pairs == 1


def test_a_url_is_followed_and_keeps_its_harvest_when_it_fails(make_fixed, tmp_path):
    repository, out = make_fixed(), tmp_path / "out"
    url = repository.path.as_uri()
    assert [run(url, out).reused for _ in range(2)] == [False, True]
    head = repository.commit("More", {"b.md": "More.\n"})
    assert run(url, out).revision == head
    shutil.rmtree(repository.path)
    assert run(f"{url}@{head[:8]}", out).reused
    [(_, error)] = harvest_all(parse_sources([url]), out)
    assert f"of {head[:10]}, is kept" in str(error) and (out / "pairs/project.parquet").exists()


@pytest.mark.parametrize("name", [*(f"{part}/project.parquet" for part in PARTS), "reports/project.json"])
def test_damaged_output_is_made_again(name, make_fixed, tmp_path):
    repository, file = make_fixed(), tmp_path / "out" / name
    run(repository.path, tmp_path / "out")
    whole = file.read_bytes()
    for damaged in (whole[:-9], whole.replace(b"PAR1", b"PAR2", 1).replace(b'"nonword": 1', b'"nonword": 7'), None):
        file.write_bytes(damaged) if damaged else file.unlink()
        assert not run(repository.path, tmp_path / "out").reused
        assert file.read_bytes() == whole


@pytest.mark.parametrize("name", ["pairs/project.parquet", "reports/project.json"])
def test_a_file_that_is_not_the_harvests_is_kept(name, make_fixed, tmp_path):
    files = tmp_path / "out" / name, tmp_path / "out/README.md"
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text('{"mine": 1}')
    with pytest.raises(TypomineError, match="is in the way"):
        run(make_fixed().path, tmp_path / "out")
    assert [file.read_text() for file in files] == ['{"mine": 1}'] * 2


def test_a_harvest_of_the_first_release_is_reused_unless_it_is_damaged(tmp_path):
    out = shutil.copytree(Path(__file__).parents[1] / "stored/format-1/harvest", tmp_path / "out")
    revision = json.loads((out / "reports/sample.json").read_text())["revision"]
    source, stored = f"{tmp_path.as_uri()}/gone/sample@{revision}", stamps(out / "reports")
    report = run(source, out)
    assert (report.reused, report.pairs, stamps(out / "reports")) == (True, 3, stored)
    (out / "text/sample.parquet").write_bytes(b"PAR1")
    with pytest.raises(TypomineError, match="cannot clone"):
        run(source, out)


def test_urls_are_read_from_existing_clones_under_their_own_names(make_fixed, tmp_path):
    make_fixed().git("clone", "-q", "--bare", ".", tmp_path / "clones/me+one/repo")
    make_fixed("clones/me+two")
    run(tmp_path / "clones/me+one/repo", tmp_path / "out")
    urls = [f"https://127.0.0.1/me/{name}.git" for name in ("one", "two")]
    one, two = (harvest_source(source, tmp_path / "out") for source in parse_sources(urls, tmp_path / "clones"))
    assert (one.reused, two.source, two.pairs) == (True, urls[1], 1)
    assert sorted(path.stem for path in (tmp_path / "out/reports").iterdir()) == ["me+one", "me+two"]


def test_sha256_names(make_repository, tmp_path):
    repository = make_repository("project", "--object-format=sha256")
    repository.commit("Start", {"a.md": "We recieve it.\n", "b.md": "It is a seperate file.\n"})
    fix = repository.commit("Fix a typo", {"a.md": "We receive it.\n"})
    repository.commit("Fix a typo", {"b.md": "It is a separate file.\n"})
    repository.git("revert", "--no-edit", "HEAD")
    (tmp_path / "log.patch").write_text(repository.git("log", "-p"))
    for number, source in enumerate([repository.path, repository.path.as_uri(), tmp_path / "log.patch"]):
        run(source, tmp_path / f"out{number}")
        [pair] = pq.read_table(tmp_path / f"out{number}/pairs").to_pylist()
        assert (pair["wrong"], pair["commit"], pair["silent"]) == ("recieve", fix, False)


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
    with pytest.raises(TypomineError, match="format version 99"):
        run(repository.path, tmp_path / "out")
