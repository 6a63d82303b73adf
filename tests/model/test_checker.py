import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from typomine import Checker, Document, TypomineError, scan
from typomine.model.detector import SHIPPED

SENTENCES = ["We recieve the data.", "It is less then ten bytes.", "Close the the file.", "All is well.", "", "😀"]


def fixes(findings):
    return [(finding.word, finding.suggestions[0], finding.kind) for finding in findings]


@pytest.mark.parametrize(
    ("text", "word", "fix", "kind"),
    [
        ("We recieve the data here.", "recieve", "receive", "nonword"),
        ("Seperate the two lists.", "Seperate", "Separate", "nonword"),
        ("THIS IS NOT SUPORTED YET", "SUPORTED", "SUPPORTED", "nonword"),
        ("It doesnt matter which one is used.", "doesnt", "doesn't", "nonword"),
        ("The size must be less then the limit.", "then", "than", "realword"),
        ("This returns a object with the result.", "a", "an", "realword"),
        ("This check can be disable by the user.", "disable", "disabled", "realword"),
        ("Remember to close the the file.", "the the", "the", "repeat"),
        ("There must be atleast one entry.", "atleast", "at least", "spacing"),
    ],
)
def test_each_kind_is_found_and_corrected(checker, text, word, fix, kind):
    assert fixes(checker.check(text)) == [(word, fix, kind)]


@pytest.mark.parametrize(
    "text",
    [
        "The colour of the neighbour is initialised to gray, like the color of its center.",
        "An unparseable header is munged before the payee sees it.",
        "See https://example.org/recieve/teh for commit 3fa9ba7ded.",
        "Cette fonction retourne une adresse dans la base de données.",
        "Returns null if not found",
    ],
)
def test_right_text_is_left_alone(checker, text):
    assert checker.check(text) == []


def test_only_the_misspelled_part_of_a_name_is_reported(checker):
    [finding] = checker.check("x = 1\ndef getRecieverName(): pass\n", "a.py")
    assert (finding.word, finding.line, finding.column, finding.span) == ("Reciever", 2, 8, "code")
    assert not finding.fixable


def test_a_name_is_accepted_if_a_comment_in_another_language_uses_it(checker):
    comment = "# Cette fonction ouvre une connexion avec le serveur et retourne les données du projet.\n"
    assert checker.check(f"{comment}def ouvrir_connexion(): pass\n", "a.py") == []


def test_a_misspelling_in_both_a_comment_and_a_name_is_reported_twice(checker):
    findings = checker.check("# Returns the reciever of a message.\ndef get_reciever(): pass\n", "a.py")
    assert [finding.span for finding in findings] == ["comment", "code"]


def test_correct_changes_prose_only(checker):
    text = "recieve = 1  # We recieve the data here.\r\n"
    assert checker.correct(text, "a.py") == "recieve = 1  # We receive the data here.\r\n"


def test_quick_leaves_out_mistakes_of_context(checker):
    assert fixes(checker.check("We recieve the the data.", quick=True)) == [("recieve", "receive", "nonword")]


def test_every_word_has_a_score(checker):
    scores = checker.score("We recieve the data.")
    assert [score.word for score in scores] == ["We", "recieve", "the", "data"]
    assert [score.score > 0.5 for score in scores] == [False, True, False, False]


def test_line_ends_change_nothing(checker):
    text = "# When all the work is done, remember to close the\n# the file, which is less then ten bytes.\n"
    text += "# We recieve it.\n"
    plain, windows = (
        [(found.line, found.column, found.word, found.confidence) for found in checker.check(each, "a.py")]
        for each in (text, text.replace("\n", "\r\n"))
    )
    assert len(plain) == 3
    assert plain == windows


def test_a_project_word_is_accepted_and_offered(tmp_path):
    for number in range(30):
        (tmp_path / f"{number}.md").write_text(f"Start Quorvander on port {number}, then ask Quorvander for a key.\n")
    (tmp_path / "slip.md").write_text("The key comes from Quorvnader itself.\n")
    assert fixes(scan(tmp_path, cache=False)) == [("Quorvnader", "Quorvander", "nonword")]


def test_a_typo_copied_into_fifty_files_is_still_a_typo(tmp_path):
    for number in range(50):
        (tmp_path / f"{number}.py").write_text("# You should have recieved a copy of the licence.\n")
    assert fixes(scan(tmp_path, cache=False)) == [("recieved", "received", "nonword")] * 50


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(st.lists(st.sampled_from(SENTENCES), max_size=3).map(" ".join), max_size=4))
def test_a_batch_gives_what_each_document_gives_alone(checker, texts):
    together = checker.check_many([Document(text) for text in texts], min_confidence=0)
    assert together == [checker.check(text, min_confidence=0) for text in texts]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from([*SENTENCES, "teh", "the", "a", " ", "\r\n", "\n", "#", '"', "\\n", "\udc80", "_"])))
def test_a_finding_quotes_its_place(checker, pieces):
    text = "".join(pieces)
    for finding in checker.check(text, "a.py", min_confidence=0):
        assert text.startswith(finding.word, finding.offset)
        assert text.split("\n")[finding.line - 1].startswith(finding.word, finding.column - 1)
        assert 1 <= len(finding.word.split()) <= 2
        assert finding.suggestions[0] != finding.word


def test_a_model_of_another_format_is_refused(tmp_path):
    shutil.copytree(SHIPPED, tmp_path / "model")
    stored = tmp_path / "model" / "thresholds.json"
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"format": 99}))
    with pytest.raises(TypomineError, match="format 99"):
        Checker(tmp_path / "model")
