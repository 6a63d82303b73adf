"""What `typomine scan` does with its report. Each function returns the exit code."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import click

from typomine.errors import TypomineError
from typomine.repositories.files import reason
from typomine.scan import baseline
from typomine.scan.reports.escaping import printable
from typomine.scan.reports.formats import Format, render
from typomine.scan.reports.text import brief, count, summary
from typomine.scan.results import Report

if TYPE_CHECKING:
    from typomine.scan.fixing.rewriting import Correction

_MANY = 10  # so many findings suggest a first run


def show(report: Report, format: Format, output: Path | None, fixed: int = 0) -> int:
    _write(render(report, format, coloured=output is None and _wants_colour()), output)
    if format is Format.GITHUB and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        _add_job_summary(report, Path(path))
    code = _conclude(report, summary(report, fixed))
    if format is Format.TEXT and not fixed and len(report.excerpts) >= _MANY:
        _tell("--fix corrects the sure ones, --interactive asks about each, and --write-baseline accepts them for now.")
    return code


def fix(report: Report, corrections: "list[Correction] | None", format: Format, output: Path | None) -> int:
    """Without `corrections`, the user chooses."""
    from typomine.scan.fixing.rewriting import write_all

    if corrections is None:
        from typomine.commands.interactive import ask_about_each

        applied = ask_about_each(report, _tell)
        format = Format.BRIEF if format is Format.TEXT else format  # the user has just read them in full
    else:
        applied = write_all(report, corrections)
    if applied:
        _tell("\n".join(f"fixed {brief(finding, suggestions=1)}" for finding in applied))
    return show(report, format, output, len(applied))


def fix_stream(
    report: Report, content: bytes, corrections: "list[Correction]", format: Format, output: Path | None
) -> int:
    """The corrected text takes the place of the report, and the findings that are left go to standard error."""
    if report.problems:  # only a part of it may have been read
        return _conclude(report, summary(report))
    fixed = 0
    for correction in corrections:
        content, fixed = correction.after, len(correction.applied)
        report.files = [correction.left] if correction.left.excerpts else []
    _write([content], output)
    click.echo(b"".join(render(report, format)), err=True, nl=False)
    return _conclude(report, summary(report, fixed))


def show_diff(report: Report, corrections: "list[Correction]", output: Path | None) -> int:
    from typomine.scan.reports.diff import for_terminal, render_diff

    lines = [line for each in corrections if each.applied for line in render_diff(each.left.path, each)]
    shown = sum(len(each.applied) for each in corrections)
    if output is None and _stdout().isatty():
        lines = [for_terminal(line, _wants_colour()) for line in lines]
    _write(lines, output)
    return _conclude(report, f"{summary(report)} {shown:,} would be fixed.")


def record_baseline(report: Report, path: Path) -> int:
    baseline.write(report, path)
    recorded, report.files = len(report.excerpts), []
    return _conclude(report, printable(f"Recorded {count(recorded, 'finding')} in {path}."))


def show_unused(report: Report, output: Path | None) -> int:
    report.files = []
    if report.problems:
        return _conclude(report, "Nothing is listed, as a file that was not checked may need any entry.")
    _write((f"{printable(line)}\n".encode() for line in report.unused), output)
    scanned = count(len(report.checked), "file")
    _conclude(report, f"{len(report.unused):,} unused; {scanned} scanned.")
    return 1 if report.unused else 0


def _add_job_summary(report: Report, path: Path) -> None:
    from typomine.scan.reports.github import job_summary

    try:
        with path.open("a", encoding="utf-8") as file:
            file.write(job_summary(report))
    except OSError as error:  # as in a container that is given the variable but not the file
        report.warnings.append(f"cannot write the job summary {path}: {reason(error)}")


def _write(pieces: Iterable[bytes], output: Path | None) -> None:
    if output is None:
        _stdout().writelines(pieces)
        _stdout().flush()
        return
    try:
        output.write_bytes(b"".join(pieces))
    except OSError as error:
        raise TypomineError(f"cannot write {output}: {reason(error)}") from error


def _stdout() -> BinaryIO:
    if sys.stdout is None:
        raise TypomineError("standard output is closed")
    return sys.stdout.buffer


def _conclude(report: Report, last_line: str) -> int:
    for warning in report.warnings:
        _tell(f"{click.style('warning:', fg='yellow')} {printable(warning)}")
    for path, message in report.problems:
        _tell(f"{click.style('error:', fg='red')} {printable(f'{path}: {message}')}")
    _tell(last_line)
    return 2 if report.problems else 1 if report.files else 0


def _tell(line: str) -> None:
    click.echo(line, err=True, color=False if os.environ.get("NO_COLOR") else None)


def _wants_colour() -> bool:
    return not os.environ.get("NO_COLOR") and (_stdout().isatty() or bool(os.environ.get("FORCE_COLOR")))
