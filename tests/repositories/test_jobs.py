import operator
import os
import signal
from functools import partial

import pyarrow.parquet as pq
import pytest

from typomine.data_pipeline.harvest import harvest_all
from typomine.errors import TypomineError
from typomine.repositories.jobs import run_jobs
from typomine.repositories.sources import parse_sources


def test_an_error_or_a_dead_process_fails_only_its_own_job():
    items = [partial(int, "1"), partial(os._exit, 1), partial(int, "x"), partial(int, "4"), partial(int, "5")]
    results = dict(run_jobs(operator.call, items, workers=2, scheduler=None))
    one, died, failed, four, five = (results[item] for item in items)
    assert (one, four, five) == (1, 4, 5)
    assert "died" in str(died) and isinstance(failed, ValueError)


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
