import pytest

from typomine.scan.allowances import without_allowed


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
