import dataclasses
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import typomine
from typomine.model.decisions.thresholds import Thresholds
from typomine.model.detector import SHIPPED
from typomine.scan.incremental import cache, reader
from typomine.scan.incremental.engine import EngineOptions, check_files

TYPO = "The server will recieve the message before it closes the connection.\n"


def entries():
    return sorted(cache.cache_folder().glob("*.entry"))


def edit(tree):
    path = Path(tree.random.choice(tree.paths))
    match tree.random.choice(["add", "remove", "rename", "rewrite", "append", "touch", "binary", "flood"]):
        case "add":
            tree.add()
        case "remove":
            path.unlink()
        case "rename":
            path.rename(path.with_suffix(tree.random.choice([".py", ".md", ".c"])))
        case "rewrite":
            path.write_bytes(tree.text(path.suffix[1:], 4))
        case "append":
            path.write_bytes(path.read_bytes() + tree.text(path.suffix[1:], 1))
        case "touch":
            path.touch()
        case "binary":
            path.write_bytes(b"\0" + path.read_bytes())
        case "flood":
            path.write_bytes(tree.text(path.suffix[1:], tree.random.choice([40, 200])))


@pytest.mark.parametrize("seed", range(4))
def test_a_cached_scan_equals_an_uncached_one_after_any_edits(tree, seed):
    tree.random.seed(seed)
    tree.add(25)
    for _ in range(10):
        assert tree.check(quick=seed % 2 == 1) == tree.check(quick=seed % 2 == 1, cache=False) != []
        for _ in range(tree.random.randint(1, 3)):
            edit(tree)


@pytest.mark.parametrize("word", ["recieve", "receive"])
def test_a_file_is_judged_again_when_others_use_its_word_or_the_correction(tree, judged, word):
    (tree.folder / "a.md").write_text(TYPO + "Nothing else is wrong here.\n" * 60)
    (tree.folder / "b.md").write_text("Nothing is wrong here.\n" * 60)
    tree.check()
    judged.clear()
    (tree.folder / "c.md").write_text(f"We {word} it.\n" * 2)
    cached = tree.check()
    assert [Path(path).name for path in judged] == ["a.md", "c.md"]
    assert cached == tree.check(cache=False)


def test_unchanged_files_are_not_read_and_touched_ones_are_not_judged(tree, judged, monkeypatch):
    monkeypatch.setattr(reader, "SETTLED_NS", -(10**9))
    tree.add(10)
    expected = tree.check()
    judged.clear()
    os.utime(tree.paths[0], (1, 1))
    assert tree.check() == expected
    assert judged == []
    monkeypatch.setattr(reader, "read_bytes", None)
    assert tree.check() == expected


def test_an_edit_that_keeps_size_and_times_is_seen_while_the_file_is_fresh(tree, monkeypatch):
    path = tree.folder / "a.md"
    path.write_text(TYPO)
    status, stat = path.stat(), os.stat
    monkeypatch.setattr(os, "stat", lambda name, **options: status if name == str(path) else stat(name, **options))
    monkeypatch.setattr(time, "time_ns", lambda: status.st_ctime_ns + 10**9)
    assert tree.check(quick=True)
    path.write_text(TYPO.replace("recieve", "receive"))
    assert tree.check(quick=True) == []


def test_other_options_and_another_model_get_their_own_findings(tree, tmp_path):
    tree.add(10)
    model = shutil.copytree(SHIPPED, tmp_path / "model")
    for options in ({}, {"quick": True}, {"min_confidence": 0.9}):
        assert tree.check(model=model, **options) == tree.check(cache=False, **options)
    before = tree.check(model=model)
    dataclasses.replace(Thresholds.load(model), word_floor=99).save(model)
    assert before != tree.check(model=model) == tree.check(model=model, cache=False)
    assert tree.check(model=model, quick=True) == []


def test_changed_code_empties_the_cache(tree, judged, tmp_path, monkeypatch):
    tree.add(3)
    monkeypatch.setattr(cache, "_PACKAGE", tmp_path)
    (tmp_path / "spans/syntax").mkdir(parents=True)
    for code in ("old", "old", "new"):
        (tmp_path / "spans/syntax/layout.py").write_text(code)
        tree.check()
    assert judged == 2 * tree.paths


def test_changed_settings_apply_to_a_cached_scan(tree):
    (tree.folder / "a.md").write_text(TYPO)
    assert [finding.word for finding in typomine.scan(tree.folder, quick=True, min_confidence=0)] == ["recieve"]
    assert len(entries()) == 2
    (tree.folder / ".codespellrc").write_text("[codespell]\nignore-words-list = recieve\n")
    assert typomine.scan(tree.folder, quick=True, min_confidence=0) == []


@pytest.mark.parametrize("which", [0, 1])
def test_a_damaged_entry_is_replaced(tree, judged, which):
    tree.add(6)
    expected = tree.check()
    entry = entries()[which]
    whole = entry.read_bytes()
    positions = tree.random.sample(range(len(whole)), 8)
    for damaged in (*(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in positions), b"", whole[:-30]):
        entry.write_bytes(damaged)
        assert tree.check() == expected
    judged.clear()
    assert tree.check() == expected
    assert judged == []


def test_a_scan_that_ends_while_writing_leaves_the_old_entry(tree, monkeypatch):
    tree.add(6)
    tree.check()
    before = [entry.read_bytes() for entry in entries()]

    def interrupted(file, *_):
        file.write(b"PK")
        raise KeyboardInterrupt

    tree.add()
    monkeypatch.setattr(cache, "write_record", interrupted)
    with pytest.raises(KeyboardInterrupt):
        tree.check()
    assert [path.read_bytes() for path in sorted(cache.cache_folder().glob("[!.]*"))] == before


def test_concurrent_scans_of_different_files_share_an_entry_safely(tree):
    tree.add(12)
    lists = [tree.paths[first:] for first in range(4)]
    expected = [check_files(paths, EngineOptions(workers=1)) for paths in lists]
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda paths: check_files(paths, EngineOptions(workers=1), name="tree"), 3 * lists)
        assert list(found) == 3 * expected


def test_the_least_recently_used_entries_and_abandoned_files_are_removed(tree, monkeypatch):
    tree.add(3)
    tree.check()
    used, other = entries()
    for age, name in enumerate(["writing.typomine-part", "recent.entry", "old.zip", "killed.typomine-part"], 1):
        used.with_name(name).write_bytes(bytes(10))
        os.utime(used.with_name(name), (0, time.time() - 1000 * age))
    os.utime(used, (0, 0))
    tree.check()
    monkeypatch.setattr(cache, "MOST_ENTRIES", 4)
    tree.check(quick=True)
    names = {path.name for path in cache.cache_folder().iterdir()}
    assert names >= {used.name, other.name, "writing.typomine-part", "recent.entry"}
    assert names.isdisjoint({"old.zip", "killed.typomine-part"})
    monkeypatch.setattr(cache, "MOST_BYTES", 5)
    assert tree.check(min_confidence=0.001)
    assert not any(entry.stat().st_size for entry in entries())


def test_a_cache_folder_that_cannot_be_made_is_no_error(tree, tmp_path):
    tree.add(3)
    (tmp_path / "cache").write_text("a file")
    assert tree.check() == tree.check(cache=False) != []


def test_nothing_is_stored_without_the_cache_or_for_named_files_outside_a_repository(tree):
    tree.add(3)
    typomine.scan(tree.folder, cache=False)
    typomine.scan(*tree.paths)
    assert entries() == []
