"""Going through the findings with the user, one at a time."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import click

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.repositories.files import read_text
from typomine.repositories.writing import write_atomically
from typomine.scan.fixing.rewriting import fix_files
from typomine.scan.reports.escaping import printable
from typomine.scan.reports.text import annotated
from typomine.scan.results import Excerpt, FileFindings, Report
from typomine.scan.settings.own import WORDS_FILE


def ask_about_each(report: Report) -> list[Finding]:
    """Apply what the user accepts and return it. Each file is written as soon as its last question is answered."""
    session = _Session(report.project / WORDS_FILE)
    applied = fix_files(report, session.choose)
    files = (replace(file, excerpts=session.not_allowed(file)) for file in report.files)
    report.files = [file for file in files if file.excerpts]
    return applied


class _Session:
    def __init__(self, words_file: Path) -> None:
        self._words_file = words_file
        self._allowed: set[str] = set()
        self._over = False

    def not_allowed(self, file: FileFindings) -> list[Excerpt]:
        return [excerpt for excerpt in file.excerpts if not self._allows(excerpt.finding.word)]

    def choose(self, text: str, file: FileFindings) -> list[Finding]:
        accepted = []
        for excerpt in file.excerpts:
            if not self._over and not self._allows(excerpt.finding.word) and (suggestion := self._ask(excerpt)):
                accepted.append(replace(excerpt.finding, suggestions=(suggestion,)))
        return accepted

    def _allows(self, word: str) -> bool:
        return word in self._allowed or word.lower() in self._allowed

    def _ask(self, excerpt: Excerpt) -> str | None:
        finding = excerpt.finding
        others = {str(number): word for number, word in enumerate(finding.suggestions[1:], 2)}
        # Allowing `then` for the sake of one sentence would hide every later mistake with it.
        can_allow = finding.kind in ("nonword", "spacing") and len(finding.word.split()) == 1
        choices = {
            "y": "accept",
            **{number: f"use {word}" for number, word in others.items()},
            "n": "skip",
            **({"a": "allow the word"} if can_allow else {}),
            "q": "quit",
        }
        question = printable(", ".join(f"[{key}] {meaning}" for key, meaning in choices.items()))
        click.echo(annotated(excerpt), err=True, nl=False)
        answer = ""
        while answer not in choices:
            click.echo(f"{question}: ", err=True, nl=False)
            line = sys.stdin.buffer.readline()
            answer = (line.decode(errors="replace").strip().lower() or "n") if line else "q"
            answer = {"yes": "y", "no": "n", "skip": "n", "allow": "a", "quit": "q"}.get(answer, answer)
        click.echo(err=True)
        self._over = answer == "q"
        if answer == "a":
            self._allow(finding.word)
        return finding.suggestions[0] if answer == "y" else others.get(answer)

    def _allow(self, word: str) -> None:
        try:
            listed = read_text(str(self._words_file)) if os.path.lexists(self._words_file) else ""
            newline = "\r\n" if "\r\n" in listed else "\n"
            content = newline.join([*listed.splitlines(), word, ""])
            write_atomically(self._words_file, content.encode(errors="surrogateescape"))
        except TypomineError as error:
            click.echo(printable(f"cannot add the word to {self._words_file}: {error}"), err=True)
        else:
            self._allowed.add(word)
