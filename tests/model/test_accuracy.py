"""A floor of recall and a ceiling of false alarms for the shipped model, on sentences written for this test.

In `sentences/KIND.txt`, `{wrong|right}` marks a mistake of that kind. None of it may be used for training.
"""

import re
from pathlib import Path

import pytest

from typomine import Document

SENTENCES = Path(__file__).with_name("sentences")
MARK = re.compile(r"\{(.*)\|(.*)\}")
LEAST_CORRECTED = {"nonword": 0.95, "realword": 0.78, "missing": 0.56, "extra": 0.44, "spacing": 0.8, "repeat": 0.92}
MOST_FALSE_ALARMS = 3  # in 300 sentences


def lines(name):
    return (SENTENCES / f"{name}.txt").read_text("utf-8").splitlines()


def with_first_suggestion(text, finding):
    return text[: finding.offset] + finding.suggestions[0] + text[finding.offset + len(finding.word) :]


@pytest.mark.parametrize(("kind", "least"), LEAST_CORRECTED.items())
def test_enough_mistakes_of_each_kind_are_corrected(checker, kind, least):
    wrong, right = ([MARK.sub(side, line) for line in lines(kind)] for side in (r"\1", r"\2"))
    found = checker.check_many([Document(text) for text in wrong])
    missed = [
        text
        for text, wanted, findings in zip(wrong, right, found, strict=True)
        if wanted not in (with_first_suggestion(text, finding) for finding in findings)
    ]
    assert 1 - len(missed) / len(wrong) >= least, missed


def test_few_right_sentences_are_reported(checker):
    right = [MARK.sub(r"\2", line) for name in ("clean", *LEAST_CORRECTED) for line in lines(name)]
    found = checker.check_many([Document(text) for text in right])
    alarms = [(finding.word, text) for text, findings in zip(right, found, strict=True) for finding in findings]
    assert len(alarms) <= MOST_FALSE_ALARMS, alarms
