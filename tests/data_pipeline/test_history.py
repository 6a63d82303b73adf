import pytest

from typomine.data_pipeline.history import commits as history


def test_the_paragraph_comes_from_the_whole_file(repository):
    text = 'def f():\n    """One\n    two\n    three\n    four\n    five is recieved.\n\n    Other.\n    """\n'
    repository.commit("Start", {"a.py": text})
    commit = repository.commit("Fix typo", {"a.py": text.replace("recieved", "received")})
    [pair] = repository.pairs()
    assert (pair.span, pair.commit, pair.path) == ("doc", commit, "a.py")
    assert "One\n    two" in pair.before and "Other" not in pair.before


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf# we recieve it\r\nx = 1\r\n",
        b"# caf\xe9\n\n# we recieve it",
        b"x = '\r\x0c'\n\n\n# we recieve it\n",
    ],
)
def test_line_ends_and_encodings(repository, text):
    repository.commit("Start", {'odd "name".py': text})
    repository.commit("Fix typo", {'odd "name".py': text.replace(b"recieve", b"receive")})
    [pair] = repository.pairs()
    assert (pair.before.strip("# \n"), pair.path) == ("we recieve it", 'odd "name".py')


def test_silent_commits_are_read_on_request_and_the_most_promising_first(repository):
    repository.commit("Start", {"a.md": "the specfied size\n", "b.md": "a seperate file\n"})
    repository.commit("Tweak the docs", {"a.md": "the specified size\n"})
    repository.commit("Add a feature", {"b.md": "a separate file\n"})
    assert repository.pairs() == []
    assert [pair.wrong for pair in repository.pairs(silent=1)] == ["specfied"]
    assert [(pair.wrong, pair.silent) for pair in repository.pairs(silent=9)] == [
        ("seperate", True),
        ("specfied", True),
    ]


def test_a_reverted_commit_gives_nothing(make_fixed):
    repository = make_fixed()
    repository.git("revert", "--no-edit", "HEAD")
    assert repository.pairs() == []
    assert repository.dropped["reverted"] >= 1


@pytest.mark.parametrize("size", [1, 7, 41, 42, 43, 65, 66, 1000])
def test_diffs_are_told_apart_wherever_the_stream_is_cut(size):
    diffs = [("a" * 40, b"\ndiff --git a b\n+" + b"d" * 40), ("b" * 64, b""), ("c" * 40, b"\ndiff --git c d\n")]
    output = b"\n".join(commit.encode() + diff for commit, diff in diffs)
    assert list(history._split(output[at : at + size] for at in range(0, len(output), size))) == diffs


def test_a_fix_is_placed_after_characters_of_several_bytes(repository):
    text = "# 日本語 😀 é\nx = 1\ny = 2\nz = 3\n# we recieve it\n"
    repository.commit("Start", {"a.py": text})
    repository.commit("Fix typo", {"a.py": text.replace("recieve", "receive")})
    [pair] = repository.pairs()
    assert (pair.before, pair.offset) == ("# we recieve it", 5)


def test_a_missing_blob_costs_only_its_file(repository):
    for name, wrong, right in (("1", "recieve", "receive"), ("2", "acheive", "achieve"), ("3", "beleive", "believe")):
        repository.commit("Start", {f"{name}{x}.md": f"we {wrong} {x} thing\n" for x in ("one", "some")})
        repository.commit("Fix typo", {f"{name}{x}.md": f"we {right} {x} thing\n" for x in ("one", "some")})
    blob = repository.git("rev-parse", "HEAD:2one.md").strip()
    (repository.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert [pair.path for pair in repository.pairs()] == ["3one.md", "3some.md", "2some.md", "1one.md", "1some.md"]
    assert +repository.dropped == {"missing blob": 1}
