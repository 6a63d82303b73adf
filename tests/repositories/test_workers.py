import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, os, signal, time
from typomine import TypomineError
from typomine.repositories.workers import in_parallel

multiprocessing.set_start_method({method!r})
parent = os.getpid()
{body}
"""
methods = pytest.mark.parametrize("method", ["spawn", *(["fork"] if sys.platform == "linux" else [])])


@pytest.fixture
def script(tmp_path):
    """A user's program, without the `__main__` guard that the standard library's `spawn` asks for."""

    def command(method, body):
        (tmp_path / "program.py").write_text(SCRIPT.format(method=method, body=body))
        return [sys.executable, tmp_path / "program.py"]

    return command


@methods
def test_long_work_runs_in_other_processes_and_the_script_runs_once(script, method):
    body = "print(list(in_parallel(lambda number: (number, os.getpid() != parent), range(3), 2, seconds=60)))"
    run = subprocess.run(script(method, body), capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.stderr) == ("[(0, True), (1, True), (2, True)]\n", "")


def test_new_interpreters_import_nothing_from_the_scanned_folder(script, tmp_path):
    (scanned := tmp_path / "scanned").mkdir()
    for name in ("loky", "pickle", "threading", "multiprocessing"):
        (scanned / f"{name}.py").write_text("open('imported', 'w').close()")
    body = "print(list(in_parallel(abs, [-1, -2], 2, seconds=60)))"
    run = subprocess.run(script("spawn", body), capture_output=True, text=True, cwd=scanned, timeout=120)
    assert (run.stdout, run.stderr, (scanned / "imported").exists()) == ("[1, 2]\n", "", False)


def test_short_work_starts_no_new_interpreter(script):
    body = "print(list(in_parallel(lambda _: os.getpid() == parent, [1, 2], 2, seconds=1)))"
    assert subprocess.run(script("spawn", body), capture_output=True, text=True).stdout == "[True, True]\n"


@methods
def test_a_killed_worker_is_an_error(script, method):
    body = "list(in_parallel(lambda _: os.kill(os.getpid(), signal.SIGKILL), [1, 2], 2, seconds=60))"
    run = subprocess.run(script(method, body), capture_output=True, text=True, timeout=120)
    assert "TypomineError: a worker was killed" in run.stderr


@methods
def test_workers_end_with_a_killed_parent(script, method):
    body = "list(in_parallel(lambda _: (os.write(1, b'working\\n'), time.sleep(90)), [1, 2], 2, seconds=60))"
    with subprocess.Popen(script(method, body), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        assert parent.stdout.readline() == b"working\n"
        parent.kill()
        parent.communicate(timeout=60)  # the pipe closes only once no worker holds it
