"""Going through the findings with the user, one at a time."""

import sys
from collections.abc import Callable
from functools import partial

import click

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.scan.allowances import dismissal
from typomine.scan.fixing.review import Question, Review
from typomine.scan.reports.escaping import printable
from typomine.scan.reports.text import RISKS, annotated
from typomine.scan.results import Report

_AROUND = 2  # lines on each side
_WIDTH = 120
_SPELLED_OUT = {"": "n", "yes": "y", "no": "n", "skip": "n", "allow": "a", "undo": "u", "quit": "q"}


def ask_about_each(report: Report, tell: Callable[[str], None]) -> list[Finding]:
    """Apply what the user accepts and return it. An answer is written at once, so an interruption loses none."""
    review, told = Review(report), len(report.problems)
    while question := review.current():
        actions = _actions(review, question, tell)
        tell(_shown(question, len(review.questions)))
        menu = printable(", ".join(f"[{key}] {meaning}" for key, (meaning, _) in actions.items()) + ", [q] quit: ")
        key = _key(menu, {*actions, "q"})
        if key == "q":
            break
        try:
            actions[key][1]()
        except TypomineError as error:
            tell(printable(str(error)))
        for path, message in report.problems[told:]:
            tell(printable(f"{path}: {message}"))
        told = len(report.problems)
        tell("")
    return review.finish()


def _actions(
    review: Review, question: Question, tell: Callable[[str], None]
) -> dict[str, tuple[str, Callable[[], None]]]:
    """What each key means and does."""

    def accept_typed(questions: list[Question], default: str) -> None:
        click.echo(printable(f"Replace with [{default}]: " if default else "Replace with: "), err=True, nl=False)
        line = sys.stdin.buffer.readline()
        typed = line.decode(errors="surrogateescape").strip() or default
        if not typed.isprintable():
            tell("That holds a character that cannot be printed.")
        elif line and typed:
            review.accept(questions, typed)

    first, *others = question.finding.suggestions[:9]
    actions: dict[str, tuple[str, Callable[[], None]]] = {"y": ("accept", partial(review.accept, [question], first))}
    for number, other in enumerate(others, 2):
        actions[str(number)] = f"use {other}", partial(review.accept, [question], other)
    actions["e"] = "type a correction", partial(accept_typed, [question], "")
    if len(alike := review.alike(question)) > 1:
        actions["r"] = f"replace all {len(alike):,}", partial(accept_typed, alike, first)
    actions["n"] = "skip", partial(review.skip, question)
    actions["f"] = "skip this file", partial(review.skip, question, whole_file=True)
    actions["a"] = f"allow '{dismissal(question.file.text, question.finding)}'", partial(review.allow, question)
    if review.answers:
        actions["u"] = "undo", review.undo
    return actions


def _shown(question: Question, total: int) -> str:
    finding, text = question.finding, question.file.text
    head, *marked = annotated(question.excerpt).splitlines()
    lines = text.removesuffix("\n").split("\n", finding.line + _AROUND)

    def context(first: int, last: int) -> list[str]:
        numbered = ((number, lines[number - 1]) for number in range(max(first, 1), min(last, len(lines)) + 1))
        plain = ((number, printable(line.strip()[:_WIDTH].replace("\t", " "))) for number, line in numbered)
        return [click.style(f"{number:>5} | {line}", dim=True) for number, line in plain]

    above, below = context(finding.line - _AROUND, finding.line - 1), context(finding.line + 1, finding.line + _AROUND)
    risk = [click.style(f"This {RISKS[finding.span]}.", fg="yellow")] if finding.span in RISKS else []
    return "\n".join([f"[{question.number + 1:,}/{total:,}] {head}", *above, *marked, *below, *risk])


def _key(menu: str, keys: set[str]) -> str:
    """One key from a terminal, or else one line. The end of the input is as `q`."""
    click.echo(menu, err=True, nl=False)
    key = None
    while key not in keys:
        if sys.stdin.isatty():
            try:
                key = (click.getchar() or "q").strip().lower()
            except EOFError:
                key = "q"
        else:
            line = sys.stdin.buffer.readline()
            written = line.decode(errors="replace").strip().lower()
            key = _SPELLED_OUT.get(written, written) if line else "q"
    click.echo(key, err=True)
    return key
