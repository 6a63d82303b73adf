import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest

from typomine.model.detector import SHIPPED
from typomine.repositories.jobs.resuming import ResumableRun
from typomine.repositories.sources import parse_sources
from typomine.scan.batch import BatchJob, Outcome
from typomine.scan.batch_summary import write_summary
from typomine.scan.options import ScanOptions
from typomine.scan.reports.formats import Format

ONE = "The client will recieve the data from the server.\n"


def summary():
    return {entry["name"]: entry for entry in json.loads(Path("out/summary.json").read_text())["repositories"]}


def paths_in(name):
    return [json.loads(line)["path"] for line in Path(f"out/results/{name}.jsonl").read_text().splitlines()]


def test_a_failure_stops_nothing_else_and_a_rerun_does_only_what_is_left(project, make_project, typomine):
    folder, cloned, broken = map(make_project, ["folder", "cloned", "broken"])
    folder.write({"docs/a.md": ONE})
    cloned.commit({"b.md": ONE, "skipped.md": ONE, ".codespellrc": "[codespell]\nskip = skipped.md"})
    broken.write({"c.md": ONE, "typomine.toml": "["})
    project.write({"list.txt": f"../folder\n{cloned.path.as_uri()}\n../broken\n../missing\n"})

    assert typomine("batch", "list.txt", "--out", "out", "--workers", "1").code == 2
    assert (paths_in("folder"), paths_in("cloned")) == (["docs/a.md"], ["b.md"])
    assert summary()["broken"]["error"].startswith("typomine.toml is not valid TOML")
    assert "is not a folder" in summary()["missing"]["error"]

    broken.write({"typomine.toml": ""})
    make_project("missing")
    assert typomine("batch", "list.txt", "--out", "out", "--workers", "1").code == 1
    assert [entry["findings"] for entry in summary().values()] == [1, 1, 1, 0]
    assert [name for name, entry in summary().items() if entry["reused"]] == ["cloned", "folder"]
    assert summary()["cloned"]["commit"] == cloned.git("rev-parse", "HEAD").decode().strip()

    folder.write({"new.md": ONE})

    typomine("batch", "../folder", "--out", "out", "--exclude", "/docs")
    assert paths_in("folder") == ["new.md"]


def test_whatever_changes_a_result_has_it_made_again(project, typomine, tmp_path):
    project.commit({"a.md": ONE})
    model = shutil.copytree(SHIPPED, tmp_path / "model")

    def reused():
        run = typomine("batch", ".", "--out", "out", "--model", model)
        assert run.code == 1 and paths_in("project") == ["a.md"] * Path("a.md").read_text().count("recieve")
        assert ("reused" in run.err) == ("reused" in run.out) == summary()["project"]["reused"]
        return summary()["project"]["reused"]

    assert [reused(), reused()] == [False, True]
    for file, text in [("a.md", ONE * 2), ("out/results/project.jsonl", ""), ("out/done/project.json", "{")]:
        Path(file).write_text(text)
        assert not reused()
    (model / "thresholds.json").write_text((model / "thresholds.json").read_text() + "\n")
    assert not reused()

    project.write({"typomine.toml": "["})
    assert typomine("batch", ".", "--out", "out").code == 2
    assert list(Path("out/results").iterdir()) == []


def test_a_commits_result_does_not_pass_for_its_edited_folder(project, make_project, typomine):
    folder = make_project("folder")
    folder.commit({"a.md": "All is well.\n"})
    folder.write({"a.md": ONE})
    pinned = f"../folder@{folder.git('rev-parse', 'HEAD').decode().strip()}"
    assert [typomine("batch", source, "--out", "out").code for source in (pinned, "../folder", pinned)] == [0, 1, 0]


@pytest.mark.parametrize("name", ["summary.json", "index.html", "results/folder.html", "done/folder.json"])
def test_a_file_that_is_not_the_batchs_is_kept(name, project, make_project, typomine):
    make_project("folder")
    project.write({f"out/{name}": '{"mine": 1}'})
    run = typomine("batch", "../folder", "--out", "out", "--format", "html")
    assert (run.code, Path("out", name).read_text()) == (2, '{"mine": 1}')
    assert f"{name} is in the way" in run.err


def test_the_table_and_the_index_put_the_worst_first(project, make_project, typomine):
    make_project("few").commit({"a.py": f"# {ONE}", "vendor/b.md": ONE})
    make_project("many").write({"a.py": f"# {ONE}x = '{ONE.strip()}'\n", "big.md": "All is well.\n" * 1_400_000})
    project.write({"list": "../few\n../many\n../<b>gone\n"})
    run = typomine("batch", "list", "--out", "out", "--format", "html", "--patches", "--workers", "1")
    assert [line.split() for line in run.out.splitlines()[1:5]] == [
        ["repository", "findings", "nonword", "fixable", "not", "checked", "commit"],
        ["b-gone", "failed", "-", "-", "-", "-"],
        ["many", "2", "2", "1", "1", "-"],
        ["few", "1", "1", "1", "0", summary()["few"]["commit"][:10]],
    ]
    assert "passed over: 1 vendored" in run.err
    index = Path("out/index.html").read_text()
    links = re.findall('href="(.*?)"', index)
    assert links == ["results/many.html", "patches/many.patch", "results/few.html", "patches/few.patch"]
    assert all(Path("out", link).is_file() for link in links) and "<b>" not in index

    assert typomine("batch", "../many", "../few", "--out", "out", "--vendored", "--workers", "1").code == 2
    assert paths_in("few") == ["a.py", "vendor/b.md"]
    assert not [*Path("out").rglob("*.html"), *Path("out").rglob("*.patch")]


def test_git_applies_the_patch_and_gets_what_fix_gives(project, make_project, typomine):
    files = {"a b/é.md": ONE, "crlf.md": f"\ufeffA title\r\n\r\n{ONE.strip()}", "c.py": f"# {ONE}x = '{ONE.strip()}'\n"}
    patched, fixed = map(make_project, ["patched", "fixed"])
    patched.commit(files | {"wide.md": ONE.encode("utf-16")})
    fixed.commit(files)
    typomine("batch", patched.path.as_uri(), "--out", "out", "--patches")
    patched.git("apply", project.path / "out/patches/patched.patch")
    typomine("scan", fixed.path, "--fix")
    for name, text in files.items():
        assert (patched.path / name).read_bytes() == (fixed.path / name).read_bytes() != text.encode()


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_missing_blob_costs_only_its_file(algorithm, project, make_project, typomine):
    repository = make_project("holed")
    repository.git("init", "-q", f"--object-format={algorithm}")
    repository.commit({"a.md": ONE, "b.md": f"Also.\n{ONE}"})

    def without(name):
        blob = repository.git("rev-parse", f"HEAD:{name}").decode().strip()
        (repository.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
        return typomine("batch", "../holed/.git", "--out", "out")

    run = without("b.md")
    assert (run.code, paths_in("holed")) == (1, ["a.md"])
    assert "b.md: not checked" in run.err and "1 file not checked" in run.out
    run = without("a.md")
    assert run.code == 2 and "lacks the content of every file" in run.err


def test_nothing_outside_a_repository_is_read_and_nothing_in_it_runs(project, make_project, typomine):
    project.write({"words": "recieve\n", "secret.md": ONE, "typomine.toml": 'words = ["recieve"]'})
    hostile = make_project("project/hostile")
    hostile.write({"a.md": ONE, ".codespellrc": "[codespell]\nignore-words = ../words"})
    (hostile.path / "link.md").symlink_to("../secret.md")
    (hostile.path / "up").symlink_to("..")
    hooked = make_project("hooked")
    hooked.commit({"a.md": ONE, ".gitattributes": "* filter=mine"})
    for key in ("core.fsmonitor", "filter.mine.smudge", "filter.mine.clean"):
        hooked.git("config", key, f"touch {project.path}/ran")
    pinned = f"../hooked@{hooked.git('rev-parse', 'HEAD').decode().strip()}"

    assert typomine("batch", "hostile", "../hooked", pinned, "--out", "out", "--workers", "1").code == 1
    assert [paths_in(name) for name in summary()] == [["a.md"]] * 3
    assert "outside the project" in summary()["hostile"]["notes"][0]
    assert not Path("ran").exists()


def test_results_of_another_version_are_refused(project, make_project, typomine):
    make_project("folder")
    project.write({"out/done/folder.json": '{"version": 9}'})
    run = typomine("batch", "../folder", "--out", "out")
    assert run.code == 2
    assert "format version 9" in run.err


def test_a_cluster_that_loses_a_worker_gives_the_results_of_a_local_run(project, make_project):
    distributed = pytest.importorskip("distributed")
    for number in range(8):
        make_project(f"r{number}").commit({f"{number}.md": ONE})
    sources = parse_sources((project.path.parent / f"r{number}").as_uri() for number in range(8))

    def run(name, scheduler=None, victim=None):
        job = BatchJob(Path(name), ScanOptions(), Format.JSON)
        outcomes = []
        for outcome in map(Outcome.of, ResumableRun(job, Path(name)).all(sources, 1, scheduler)):
            outcomes.append(outcome)
            if victim and len(outcomes) == 1:
                os.kill(victim, signal.SIGKILL)
        write_summary(job, outcomes)
        return {path.relative_to(name): path.read_bytes() for path in Path(name).rglob("*.json*")}

    local = run("out")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert run("cluster", cluster.scheduler_address, cluster.workers[0].pid) == local
    assert [entry["findings"] for entry in summary().values()] == [1] * 8
