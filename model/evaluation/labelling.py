"""Choosing the findings whose verdicts teach the most, and writing them out to be judged."""

import random
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import NamedTuple

from typomine.data_pipeline.verdicts import Verdict, write_table
from typomine.model.findings import Finding
from typomine.repositories.files import read_text

LEAST_CONFIDENCE = 0.15
BANDS = (0.3, 0.5, 0.7, 0.85, 0.95)
WIDTH = 80  # characters shown on each side of a finding


class Unjudged(NamedTuple):
    verdict: Verdict  # not yet given
    kind: str
    confidence: float
    text: str


def questions_about(name: str, commit: str, tree: Path, file: Path, findings: Iterable[Finding]) -> Iterator[Unjudged]:
    text, path = read_text(str(file)), file.relative_to(tree).as_posix()
    for each in findings:
        end = each.offset + len(each.word)
        shown = f"{text[max(each.offset - WIDTH, 0) : each.offset]}>>{each.word}<<{text[end : end + WIDTH]}"
        place = name.replace("+", "/", 1), commit, path, each.line, each.column
        verdict = Verdict(*place, each.word, each.suggestions[0], "", "")
        yield Unjudged(verdict, each.kind, each.confidence, " ".join(shown.split()))


def worth_asking(questions: list[Unjudged], count: int, seed: int) -> list[Unjudged]:
    """Evenly from each kind and band, which favours the unsure and the rare. Within those the draw is random, as
    calibration needs, except that a word comes up only once for a repository, or in context once for a file.
    """
    chance, strata = random.Random(seed), defaultdict(list)
    distinct = {
        (each.verdict.repository, each.kind != "nonword" and each.verdict.path, each.verdict.word.lower()): each
        for each in chance.sample(questions, len(questions))
    }
    for each in chance.sample(list(distinct.values()), len(distinct)):
        strata[each.kind, bisect(BANDS, each.confidence)].append(each)
    drawn = [each for each in chain.from_iterable(zip_longest(*strata.values())) if each][:count]
    return chance.sample(drawn, len(drawn))


def write_questions(questions: list[Unjudged], file: Path) -> None:
    """Without the confidence, which would sway the judge."""
    write_table([(*Verdict._fields, "text"), *((*each.verdict, each.text) for each in questions)], file)
