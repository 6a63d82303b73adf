import pytest

from typomine.scan.allowances import dismissal, without_allowed


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "reported"),
    [
        ("wrod  # typomine:ignore\nwrod", [2]),
        ("wrod  # typomine: ignore other, WROD\nwrod  # typomine:ignore other", [2]),
        ("# typomine:ignore-next-line\nwrod\nwrod", [3]),
        ("wrod\n<!-- typomine:off -->\nwrod\n<!-- typomine:on -->\nwrod", [1, 5]),
        ("wrod\n# typomine:ignore-file", []),
        ("wrod\n# typomine:ignore-file wrod", []),
        ("wrod\n# typomine:ignore-file other", [1]),
        ("Write `typomine:off` to stop.\nwrod", [2]),
        ("wrod  # codespell:ignore\nwrod", [2]),
        ("wrod <!-- codespell:ignore -->\nwrod /* codespell:ignore other,wrod */", []),
        ("wrod  # codespell:ignore other", [1]),
        ("# codespell:ignore-next-line wrod\nwrod\nwrod", [3]),
        ("# codespell:ignore-next-line other\nwrod", [2]),
        ("wrod # codespell:ignore-next-line\nwrod", [1]),
        ("# codespell:ignore-begin\nwrod\n# codespell:ignore-end\nwrod", [4]),
        ("wrod // cspell:disable-line\nwrod", [2]),
        ("wrod // cspell:disable-line because of the API", []),
        ("// cSpell:disable-next-line\nwrod\n// cspell:disable-next\nwrod\nwrod", [5]),
        ("wrod\n/* cspell:disable */\nwrod\n/* cspell:disable */\nwrod\n/* cspell: enable */\nwrod", [1, 7]),
        ("// cspell:enable\nwrod\n// spell-checker: disable\nwrod", [2]),
        ("// cspell:disableCompoundWords\nwrod", [2]),
        ("wrod\n// cspell:ignore other WROD\nwrod", []),
        ("// cspell:words other\nwrod", [2]),
        ("wrod # spellchecker:disable-line\n# spellchecker:ignore-next-line\nwrod\nwrod", [4]),
        ("# spellchecker: off\nwrod\n# spellchecker: on\nwrod", [4]),
    ],
)
def test_inline_comments(find, text, reported, newline):
    text = text.replace("\n", newline)
    assert [finding.line for finding in without_allowed(text, find(text, "wrod"))] == reported


@pytest.mark.parametrize(
    ("text", "word", "entry", "allowed"),
    [
        ("a Wrod", "Wrod", "wrod", True),
        ("a Wrod", "Wrod", "Wrod", True),
        ("a wrod", "wrod", "Wrod", False),
        ("a WROD", "WROD", "Wrod", False),
        ("getWrodCount()", "Wrod", "wrod", True),
        ("getWrodCount()", "Wrod", "getWrodCount", True),
        ("setWrodCount()", "Wrod", "getWrodCount", False),
        ("a 'pre-wrod' here", "wrod", "pre-wrod", True),
        ("ha ha", "ha ha", "ha", True),
    ],
)
def test_allowed_words(find, text, word, entry, allowed):
    assert (without_allowed(text, find(text, word), [entry]) == []) is allowed


@pytest.mark.parametrize(
    ("text", "entry", "reported"),
    [
        ("less then the\nmore then the\nless then a", "less then the", [2, 3]),
        ("Less then THE", "less then the", []),
        ("Less then the\nless then the", "Less then the", [2]),
        ("# less\r\n#   then\r\n# the", "less  then\tthe", []),
        ("less, then the", "less, then the", []),
        ("less then\n#\nthe", "less then the", [1]),
        ("unless then the\nless then there", "less then the", [1, 2]),
        ("less than the then", "less than the", [1]),
        ("it’s then", "it's then", []),
    ],
)
def test_a_phrase_allows_only_the_findings_inside_it(find, text, entry, reported):
    assert [finding.line for finding in without_allowed(text, find(text, "then"), [entry])] == reported


def test_a_phrase_must_hold_the_whole_finding(find):
    findings = find("see the the end", "the the", kind="repeat")
    assert without_allowed("see the the end", findings, ["see the", "the end"]) == findings


@pytest.mark.parametrize(
    ("text", "word", "kind", "entry"),
    [
        ("A Wrod here", "Wrod", "nonword", "Wrod"),
        ("It is Less then\n# the rest", "then", "realword", "less then the"),
        ("Done. A apple fell", "A", "realword", "a apple"),
        ("Title\n\nIts fine", "Its", "realword", "its fine"),
        ("Done. Its. Over", "Its", "realword", "done its over"),
        ("see the the end", "the the", "repeat", "see the the end"),
        ("the users' are here", "users'", "realword", "the users are"),
        ("İzmir then the", "then", "realword", "İzmir then the"),
        ("x" * 200 + " then the", "then", "realword", "then the"),
    ],
)
def test_the_entry_that_dismisses_a_finding(find, text, word, kind, entry):
    [finding] = find(text, word, kind=kind)
    assert dismissal(text, finding) == entry
    assert without_allowed(text, [finding], [entry]) == []
