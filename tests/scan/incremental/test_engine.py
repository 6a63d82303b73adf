from concurrent import futures

import pytest

from typomine import Checker
from typomine.model import detector, reader
from typomine.model.findings import Depth
from typomine.model.format_1 import judge
from typomine.repositories import workers
from typomine.scan.incremental import judging
from typomine.scan.incremental import survey as engine_survey
from typomine.scan.incremental.engine import Engine, EngineOptions, Strictness, check_files
from typomine.scan.incremental.reader import FileReader
from typomine.scan.incremental.tree import Tree
from typomine.scan.options import ScanOptions
from typomine.scan.scanning import scan_paths

TYPO = "The server will recieve the message before it closes the connection.\n"


@pytest.mark.parametrize(("workers", "batch_bytes"), [(1, 1), (2, 700), (3, 3000), (2, 10**6)])
def test_findings_are_the_same_for_any_workers_and_batches(tree, monkeypatch, workers, batch_bytes):
    tree.add(30)
    expected = tree.check(cache=False)
    assert [result.path for result in expected] == sorted(result.path for result in expected) != []
    monkeypatch.setattr(engine_survey, "BATCH_BYTES", batch_bytes)
    monkeypatch.setattr(judging, "WORDS_PER_CALL", workers)
    assert tree.check(cache=False, workers=workers) == expected


@pytest.mark.parametrize("positions", [7, 50])
def test_a_long_text_judged_in_pieces_gets_the_same_findings(tree, monkeypatch, positions):
    checker, text = Checker(), tree.text("txt", 25).decode() + tree.text("md", 5).decode()
    expected = checker.check(text, min_confidence=0)
    for module in (reader, judge):
        monkeypatch.setattr(module, "POSITIONS_PER_STEP", positions)
    monkeypatch.setattr(checker.detector.runtime, "rows_per_call", positions)
    monkeypatch.setattr(detector, "WORDS_PER_CALL", 2)
    assert checker.check(text, min_confidence=0) == expected != []


def test_a_program_with_threads_gets_the_same_findings(tree):
    tree.add(20)
    with futures.ThreadPoolExecutor(1) as pool:
        in_thread = pool.submit(tree.check, cache=False, workers=2).result()
    assert in_thread == tree.check(cache=False) != []


def test_a_tree_of_one_file_gets_the_findings_of_the_library(tree):
    checker, path = Checker(), tree.folder / "a.c"
    for sentences in (3, 30, 300):
        path.write_bytes(tree.text("c", sentences) + b"/* aB1cD2eF3gH4iJ5kL6mN7oP8wihtQr9sT1uV2 */")
        [result] = tree.check(cache=False)
        assert result.findings == checker.check(path.read_bytes().decode(), str(path), min_confidence=0)


def test_binary_and_empty_files_pass_and_unreadable_ones_are_named(tree):
    (tree.folder / "binary").write_bytes(b"\0" + TYPO.encode())
    (tree.folder / "empty").touch()
    (tree.folder / "gone").symlink_to("nowhere")
    for _ in ("uncached", "cached"):
        assert tree.check() == [(str(tree.folder / "gone"), [], "no such file or directory", None)]
    assert check_files([], EngineOptions()) == []


@pytest.mark.parametrize("removed", [False, True])
def test_a_file_that_changes_between_the_passes_is_judged_as_it_is_now(tree, removed):
    path = tree.folder / "a.md"
    path.write_text(TYPO)

    counted = Tree(Engine(EngineOptions()), FileReader(), [str(path)], "tree")
    path.unlink() if removed else path.write_text("A new first line.\n\n" + TYPO)
    [result] = counted.check([str(path)], Strictness(0, Depth.QUICK), "tree")
    assert [(finding.line, finding.word) for finding in result.findings] == ([] if removed else [(3, "recieve")])
    assert (result.problem is not None) == removed
    path.write_text(TYPO)
    assert tree.check(quick=True)[0].findings[0].line == 1


def test_progress_rises_to_the_number_of_files(tree):
    tree.add(20)
    seen = []
    scan_paths([str(tree.folder)], ScanOptions(EngineOptions(workers=1)), lambda *call: seen.append(call))
    assert seen == sorted(seen)
    assert seen[-1] == (20, 20)


def test_workers_that_are_not_forked_give_the_same_findings(tree, monkeypatch):
    tree.add(20)
    expected = tree.check(cache=False)
    monkeypatch.setattr(workers, "_can_fork", lambda: False)
    monkeypatch.setattr(workers, "WORTH_SPAWNING", 0)
    monkeypatch.setattr(judging, "WORDS_PER_CALL", 3)
    monkeypatch.setattr(judging.Judge, "_judge", None)  # so that only a new interpreter can run it
    assert tree.check(cache=False, workers=2) == expected != []
