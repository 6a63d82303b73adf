"""Where a default scan saves the networks' time, and what that must not cost."""

from dataclasses import replace

import numpy as np
import pytest

from typomine import Checker
from typomine.model.findings import Depth
from typomine.spans.arrays import rolled
from typomine.spans.corpus import in_running_text
from typomine.spans.passages import sentences_of
from typomine.spans.syntax.layout import Layout
from typomine.spans.words import among


def corpus_of(text, filename=None):
    return sentences_of([Layout(text, filename)]).corpus


def words_at(corpus, chosen):
    return b" ".join(corpus.spellings[corpus.words[chosen]].tolist()).decode().split()


def test_tables_and_names_are_not_running_text():
    corpus = corpus_of(
        "It is a sentence.\n\nname | size | kind | owner\n\nget_item(key, default_value)\n\nSo is this one"
    )
    assert " ".join(words_at(corpus, in_running_text(corpus))) == "it is a sentence so is this one"


def test_a_doubled_word_is_found_outside_running_text(checker):
    assert [each.word for each in checker.check("name | size | the the owner | kind | mode | date")] == ["the the"]


def test_a_misspelling_is_not_read_again_as_a_mistake_of_context(checker):
    text = "Wait until we recieve more then one message."
    corpus = corpus_of(text)
    chosen = words_at(corpus, checker.detector.reader.selected(corpus, Depth.DEFAULT))
    assert ("then" in chosen, "recieve" in chosen) == (True, False)
    assert [each.word for each in checker.check(text)] == ["recieve", "then"]


def test_a_plain_misspelling_is_sure_without_the_transformer(monkeypatch):
    checker, graphs = Checker(), []
    run = checker.detector.runtime.run
    monkeypatch.setattr(
        checker.detector.runtime, "run", lambda graph, **inputs: graphs.append(graph) or run(graph, **inputs)
    )
    [finding] = checker.check("This step is not neccessary for the build.", quick=True)
    assert (finding.suggestions[0], finding.sure, set(graphs)) == ("necessary", True, {"screen"})


def test_a_dump_without_two_words_in_a_row_has_no_sentences():
    assert words_at(corpus_of('{"c": "a, b, c, d, e, f"}', "grid.json"), slice(None)) == []
    assert words_at(corpus_of('{"c": "a b, c, d, e, f"}', "grid.json"), slice(None)) == list("abcdef")


def test_prose_beside_a_dump_of_short_words_is_still_read(checker):
    dump = " ".join(np.random.default_rng(0).choice(["a", "an", "of", "to", "is", "it"], 3000))
    text = f"The buffer holds more then one message.\n\n{dump}\n"
    assert " ".join(words_at(corpus_of(text), slice(None))) == "the buffer holds more then one message"
    assert [each.word for each in checker.check(text, thorough=True)] == ["then"]


def test_plain_english_with_short_words_is_no_dump():
    text = "If you do not set it, the cat will sit on the mat all day, and then go to bed.\n\nIt is so.\n\n" * 50
    assert len(words_at(corpus_of(text), slice(None))) == len(text.split())


def test_the_screen_alone_judges_a_crowd_of_misspellings(monkeypatch):
    checker, asked = Checker(), []
    checker.detector.thresholds = replace(checker.detector.thresholds, word_ceiling=1e4)
    second_opinion = checker.detector.reader.misspellings
    monkeypatch.setattr(
        checker.detector.reader,
        "misspellings",
        lambda corpus, proposals: asked.extend(proposals.right.tolist()) or second_opinion(corpus, proposals),
    )
    crowd, apart = "Set the lenght.\n\n" * 40, "It is long enough.\n\n" * 100 + "It goes wiht the rest.\n"
    found = checker.check(crowd + apart, quick=True)
    assert [each.suggestions[0] for each in found] == ["length"] * 40 + ["with"]
    assert (b"length" in asked, b"with" in asked) == (False, True)


@pytest.mark.parametrize("size", [0, 1, 2, 40, 5000])
def test_short_and_long_arrays_give_what_numpy_does(size):
    values = np.random.default_rng(size).integers(0, 256, size, np.uint8)
    assert among(values, b" \n\xff").tolist() == np.isin(values, [32, 10, 255]).tolist()
    for steps in (-1, 0, 1, 2):
        assert rolled(values, steps).tolist() == np.roll(values, steps).tolist()
