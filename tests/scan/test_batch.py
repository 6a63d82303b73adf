import json
import os
import signal
from pathlib import Path

import pytest

from typomine.repositories.sources import parse_sources
from typomine.scan.batch import BatchScan
from typomine.scan.reports.formats import Format
from typomine.scan.scanning import ScanOptions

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

    folder.write({"new.md": ONE})
    broken.write({"typomine.toml": ""})
    make_project("missing")
    assert typomine("batch", "list.txt", "--out", "out", "--workers", "1").code == 1
    assert [entry["findings"] for entry in summary().values()] == [1, 1, 1, 0]

    typomine("batch", "../folder", "--out", "out", "--exclude", "/docs")
    assert paths_in("folder") == ["new.md"]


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
        batch = BatchScan(Path(name), ScanOptions(), Format.JSON)
        outcomes = []
        for outcome in batch.run(sources, 1, scheduler):
            outcomes.append(outcome)
            if victim and len(outcomes) == 1:
                os.kill(victim, signal.SIGKILL)
        batch.write_summary(outcomes)
        return {path.relative_to(name): path.read_bytes() for path in Path(name).rglob("*.json*")}

    local = run("out")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert run("cluster", cluster.scheduler_address, cluster.workers[0].pid) == local
    assert [entry["findings"] for entry in summary().values()] == [1] * 8
