import base64
from collections import Counter

import pytest

from typomine.data_pipeline.history.patches import read_patches
from typomine.data_pipeline.mining.miner import mine
from typomine.repositories.sources import read_text

OLD = """Notes

- one item, with a - b + c in it
-- a line of dashes

The server will recieve a request and it is
a answer that it sends, in a seperate
thread.
- another item
+ and one more
"""
NEW = OLD.replace("recieve", "receive").replace("a answer", "an answer").replace("a seperate\n", "a\nseparate ")
EXPECTED = [("recieve", "receive"), ("a", "an"), ("seperate", "separate")]


@pytest.fixture
def fixed(repository):
    repository.commit("Start", {"notes é.md": OLD})
    repository.head = repository.commit("Fix typos", {"notes é.md": NEW})
    return repository


def pairs_of(text):
    return mine(read_patches(text), "patch", Counter())


def words(pairs):
    return [(pair.wrong, pair.right) for pair in pairs]


@pytest.mark.parametrize("command", ["format-patch -1 --stdout", "format-patch -1 --stdout --attach", "log -p", "show"])
def test_patches_with_a_message(fixed, command):
    pairs = pairs_of(fixed.git(*command.split()))
    assert words(pairs) == EXPECTED
    assert {(pair.commit, pair.path, pair.silent) for pair in pairs} == {(fixed.head, "notes é.md", False)}


def test_a_bare_diff_is_silent(fixed):
    pairs = pairs_of(fixed.git("diff", "HEAD~"))
    assert words(pairs) == EXPECTED
    assert {(pair.commit, pair.silent) for pair in pairs} == {("", True)}


def test_lost_line_breaks(fixed):
    assert words(pairs_of(" ".join(fixed.git("format-patch", "-1", "--stdout").split()))) == EXPECTED


def test_a_collapsed_patch_without_its_marks_is_not_taken_for_one_without_fixes():
    assert list(read_patches("--- a/x +++ b/x @@ -1 +1 @@ — teh end + the end")) == []


def test_no_break_spaces_from_a_web_page(fixed, tmp_path):
    (tmp_path / "a.patch").write_text(fixed.git("show").replace(" ", "\xa0"), encoding="utf-8")
    assert words(pairs_of(read_text(tmp_path / "a.patch"))) == EXPECTED


def test_a_mailbox_with_an_encoded_mail(fixed):
    body = base64.encodebytes(fixed.git("diff", "HEAD~").encode()).decode()
    fixed.commit("Spelling", {"b.txt": "a mispelled word\n"})
    second = fixed.commit("Spelling", {"b.txt": "a misspelled word\n"})
    mail = f"From a@example.com Mon Jan  1 00:00:00 2024\nSubject: typos\nContent-Transfer-Encoding: base64\n\n{body}\n"
    pairs = pairs_of(mail + fixed.git("format-patch", "-1", "--stdout"))
    assert words(pairs) == [*EXPECTED, ("mispelled", "misspelled")]
    assert [pair.commit for pair in pairs] == ["", "", "", second]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_patch_saved_by_a_windows_editor(fixed, tmp_path, encoding):
    patch = fixed.git("format-patch", "-1", "--stdout")
    (tmp_path / "a.patch").write_bytes(patch.replace("\n \n", "\n\n").replace("\n", "\r\n").encode(encoding))
    assert pairs_of(read_text(tmp_path / "a.patch")) == pairs_of(patch)
