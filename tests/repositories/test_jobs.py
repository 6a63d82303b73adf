import operator
import os
import signal
import subprocess
import sys
import time
from functools import partial

import psutil
import pyarrow.parquet as pq
import pytest

from typomine.data_pipeline.harvest import harvest_all
from typomine.errors import TypomineError
from typomine.repositories.jobs.pools import run_jobs
from typomine.repositories.sources import parse_sources


def test_an_error_or_a_dead_process_fails_only_its_own_job():
    items = [partial(int, "1"), partial(os._exit, 1), partial(int, "x"), partial(int, "4"), partial(int, "5")]
    results = dict(run_jobs(operator.call, items, workers=2, scheduler=None))
    one, died, failed, four, five = (results[item] for item in items)
    assert (one, four, five) == (1, 4, 5)
    assert "died" in str(died) and isinstance(failed, ValueError)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_run_that_is_ended_takes_its_workers_and_their_programs_and_files(how, tmp_path):
    ready, scratch = tmp_path / "ready", tmp_path / "scratch"
    scratch.mkdir()
    (tmp_path / "ssh").write_text(f"#!/bin/sh\necho > {ready}\nexec sleep 90\n")  # a server that never answers
    (tmp_path / "ssh").chmod(0o755)
    settings = {"GIT_SSH_COMMAND": str(tmp_path / "ssh"), "GIT_SSH_VARIANT": "simple", "TMPDIR": str(scratch)}
    command = [sys.executable, "-m", "typomine", "harvest", "git@127.0.0.1:a/b@1234567", "--out", tmp_path / "out"]
    with subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.DEVNULL) as run:
        wait_until(ready.exists)
        started = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(how)
    wait_until(lambda: all(map(has_ended, started)))
    assert len(started) >= 3 and list(scratch.iterdir()) == []


def wait_until(holds):
    deadline = time.monotonic() + 50
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE  # in a container, nothing may wait for an orphan
    except psutil.NoSuchProcess:
        return True


def test_a_bad_scheduler_address():
    pytest.importorskip("distributed")
    with pytest.raises(TypomineError, match="cannot connect"):
        list(run_jobs(abs, [1], workers=None, scheduler="nonsense://127.0.0.1:1"))


def test_a_cluster_that_loses_a_worker_gives_the_local_result(make_fixed, tmp_path):
    distributed = pytest.importorskip("distributed")
    sources = parse_sources([str(make_fixed(f"project{n}").path) for n in range(12)])
    local = dict(harvest_all(sources, tmp_path / "local", workers=1))
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "n_workers": 2, "threads_per_worker": 1}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        pids = client.run(os.getpid)
        results = harvest_all(sources, tmp_path / "cluster", scheduler=cluster.scheduler_address)
        first = next(results)
        tasks = client.processing()
        os.kill(pids[max(tasks, key=lambda worker: len(tasks[worker]))], signal.SIGKILL)
        assert dict([first, *results]) == local
    assert [report.pairs for report in local.values()] == [1] * 12
    for folder in ("pairs", "text", "words"):
        for source in sources:
            one, other = (tmp_path / run / folder / f"{source.name}.parquet" for run in ("local", "cluster"))
            assert pq.read_table(one).equals(pq.read_table(other))
