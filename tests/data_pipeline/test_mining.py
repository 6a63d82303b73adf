from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from typomine.data_pipeline.history.changes import Change, FileChange, Hunk
from typomine.data_pipeline.mining.miner import mine


def change(old, new, message="Fix typos", path="a.py", commit="c1"):
    return Change(commit, message, [FileChange(path, [Hunk(1, old + "\n", new + "\n")], lambda: old + "\n")])


def mined(*changes):
    dropped = Counter()
    return mine(changes, "project", dropped), +dropped


@pytest.mark.parametrize(
    ("old", "new", "wrong", "right", "kind", "span"),
    [
        ("# Recieve the data", "# Receive the data", "Recieve", "Receive", "nonword", "comment"),
        ("x = getLenght(y)", "x = getLength(y)", "Lenght", "Length", "nonword", "code"),
        ("MAX_RETIRES_ALOWED = 1", "MAX_RETIRES_ALLOWED = 1", "ALOWED", "ALLOWED", "nonword", "code"),
        ('f("one\\nteh end")', 'f("one\\nthe end")', "teh", "the", "nonword", "string"),
        ("# we dont care", "# we don't care", "dont", "don't", "nonword", "comment"),
        ("# one ot the two", "# one of the two", "ot", "of", "nonword", "comment"),
        ("# runs on Kuberentes", "# runs on Kubernetes", "Kuberentes", "Kubernetes", "nonword", "comment"),
        ("# if its too big", "# if it's too big", "its", "it's", "realword", "comment"),
        ("# less then one", "# less than one", "then", "than", "realword", "comment"),
        ("# is a object", "# is an object", "a", "an", "realword", "comment"),
        ("# can be disable here", "# can be disabled here", "disable", "disabled", "realword", "comment"),
        ("# it is write to disk", "# it is written to disk", "write", "written", "realword", "comment"),
        ("# a well-know trick", "# a well-known trick", "know", "known", "realword", "comment"),
        ('f("it is send to us")', 'f("it is sent to us")', "send", "sent", "realword", "string"),
        ("# of the the list", "# of the list", "the the", "the", "repeat", "comment"),
        ("# we want go home", "# we want to go home", "", "to", "missing", "comment"),
        ("# it must be have one", "# it must have one", "be", "", "extra", "comment"),
        ("# a callbackfor it", "# a callback for it", "callbackfor", "callback for", "spacing", "comment"),
        ("# runs with out it", "# runs without it", "with out", "without", "spacing", "comment"),
    ],
)
def test_kinds(old, new, wrong, right, kind, span):
    [pair], _ = mined(change(old, new))
    assert (pair.wrong, pair.right, pair.kind, pair.span) == (wrong, right, kind, span)
    assert pair.before in old and pair.after in new
    assert pair.before[pair.offset :].startswith(wrong or "go")
    assert len(pair.after) - len(pair.before) == len(new) - len(old)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("# the colour of it", "# the color of it", "dialect"),
        ("# we initialise it", "# we initialize it", "dialect"),
        ("# it was cancelled then", "# it was canceled then", "dialect"),
        ("# we encode the data", "# we decode the data", "rewording"),
        ("# a large number here", "# a big number here", "rewording"),
        ("# Returns the sum", "# Return the sum", "rewording"),
        ("# it is on Github now", "# it is on GitHub now", "case or punctuation"),
        ("x = get_item(y)", "x = get_items(y)", "rename"),
        ("for i in xrange(3): xrange", "for i in irange(3): xrange", "rename"),
        ("if a is b: pass", "if a in b: pass", "change of code"),
        ("# la conexión fallá aqui", "# la conexión falá aqui", "rename"),
    ],
)
def test_other_edits_are_dropped_by_reason(old, new, reason):
    assert mined(change(old, new)) == ([], {reason: 1})


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("po/de.po", "translation file"),
        ("docs/fr/index.md", "translation file"),
        ("vendor/lib/a.go", "vendored file"),
        ("app.min.js", "generated file"),
        ("_typos.toml", "word list file"),
    ],
)
def test_skipped_files(path, reason):
    assert mined(change("we recieve it", "we receive it", path=path)) == ([], {reason: 1})


def test_a_change_of_case_is_no_pair():
    assert mined(change("# uses python here", "# uses Python here"))[0] == []


def test_a_rewrapped_paragraph_keeps_its_old_lines():
    old = "# Operands repeat in a same instruction, different\n# shapes."
    [pair], _ = mined(change(old, "# Operands repeat in the same instruction,\n# different shapes.", "Merge changes"))
    assert (pair.wrong, pair.right, pair.silent) == ("a", "the", True)
    assert pair.after == pair.before.replace(" a ", " the ") and "different\n# shapes" in pair.before


def test_a_repeat_across_lines():
    [pair], _ = mined(change("# end of the\n# the list", "# end of the\n# list"))
    assert (pair.kind, pair.wrong, pair.right) == ("repeat", "the\n# the", "the")


def test_each_fix_is_applied_alone():
    pairs, _ = mined(change("# teh frist one", "# the first one"))
    assert [(pair.after.strip("# \n"), pair.commit_fixes) for pair in pairs] == [
        ("the frist one", 2),
        ("teh first one", 2),
    ]


def test_a_silent_commit_needs_a_plain_misspelling():
    assert mined(change("for i in xrange(3): pass", "for i in range(3): pass", "Port to Python 3"))[0] == []
    assert len(mined(change("# the specfied size", "# the specified size", "Add sizes"))[0]) == 1


def test_grammar_beside_a_rewording_is_not_taken():
    assert mined(change("# the value is kept here", "# the values are now stored here"))[0] == []


def test_duplicates_are_merged_and_misspellings_capped():
    same = [change("# we recieve it", "# we receive it", commit=str(n)) for n in range(3)]
    assert [pair.copies for pair in mined(*same)[0]] == [2]
    things = ["cats", "dogs", "hats", "maps", "pens", "keys", "cups"]
    nonwords, _ = mined(*(change(f"# we recieve {x}", f"# we receive {x}") for x in things))
    assert [pair.copies for pair in nonwords] == [0, 0, 0, 0, 2]
    assert len(mined(*(change(f"# more then {x}", f"# more than {x}") for x in things))[0]) == 7


def test_a_fix_that_was_changed_back_is_dropped():
    there, back = change("# more then one", "# more than one"), change("# more than one", "# more then one")
    assert mined(back, there) == ([], {"reverted": 2})


def test_long_paragraphs_are_clipped():
    filler = "some more words " * 100
    [pair], _ = mined(change(f"{filler}recieve {filler}", f"{filler}receive {filler}", path="a.md"))
    assert pair.offset == 400 and len(pair.before) <= 807


PIECES = st.lists(
    st.sampled_from([*" \n#'\"-.é😀İ\t\\", "the ", "a ", "teh ", "is ", "its", "it's ", "fooBar", "to "]), max_size=12
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(PIECES, PIECES, PIECES, PIECES, st.sampled_from(["a.md", "a.py"]))
def test_offsets_hold_for_any_text(head, old, new, tail, path):
    old, new = ("".join(head + middle[:2] + tail) for middle in (old, new))
    for pair in mined(change(old, new, path=path))[0]:
        assert pair.before[pair.offset :].startswith(pair.wrong) and pair.before in old + "\n"
        assert pair.before != pair.after
