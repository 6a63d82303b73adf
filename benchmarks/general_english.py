"""The share of learners' misspellings that are corrected: python benchmarks/general_english.py JFLEG [--model DIR]

JFLEG is a clone of https://github.com/keisks/jfleg, by Courtney Napoles, Keisuke Sakaguchi and Joel Tetreault. Four
people corrected each sentence. A misspelling is a word that no dictionary lists, which three of them replaced with the
same similar word. Each sentence is checked alone. JFLEG is of the test split, so choose nothing by it.
"""

import argparse
import subprocess
from collections import Counter
from difflib import SequenceMatcher

from rapidfuzz.distance import OSA

from typomine import Checker
from typomine.data_pipeline.dictionary import is_english

AGREEING = 3


def replacements(written, corrected):
    for tag, start, end, new_start, new_end in SequenceMatcher(None, written, corrected, False).get_opcodes():
        for at in range(start, end) if tag == "replace" else ():
            nearest = min(corrected[new_start:new_end], key=lambda word: OSA.distance(word, written[at]))
            if OSA.distance(nearest, written[at]) <= len(written[at]) / 2:
                yield written[at], nearest


def sentences(clone):
    """Each sentence, with the right word for each of its misspellings."""
    for part in ("dev", "test"):
        versions = [
            subprocess.check_output(["git", "-C", clone, "show", f"HEAD:{part}/{part}.{name}"], encoding="utf-8")
            for name in ("src", "ref0", "ref1", "ref2", "ref3")
        ]
        for source, *references in zip(*map(str.splitlines, versions), strict=True):
            written = source.lower().split()
            votes = Counter(pair for each in references for pair in set(replacements(written, each.lower().split())))
            agreed = [pair for pair, count in votes.items() if count >= AGREEING]
            yield source, {wrong: right for wrong, right in agreed if wrong.isalpha() and not is_english(wrong)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("--model")
    options = parser.parse_args()
    checker, total, found, corrected = Checker(options.model), 0, 0, 0
    for sentence, rights in sentences(options.clone):
        suggested = {each.word.lower(): each.suggestions[0].lower() for each in checker.check(sentence)}
        total += len(rights)
        found += len(rights.keys() & suggested.keys())
        corrected += len(rights.items() & suggested.items())
    print(f"Of {total} misspellings, {found / total:.3f} are found and {corrected / total:.3f} corrected")


if __name__ == "__main__":
    main()
