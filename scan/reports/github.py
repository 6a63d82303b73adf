"""Findings for GitHub Actions: workflow commands, which it shows on the lines of a pull request, and a job summary."""

from collections.abc import Iterator
from html import escape
from itertools import islice

from typomine.scan.reports.escaping import printable
from typomine.scan.reports.text import message, one_line, summary
from typomine.scan.results import Report

SUMMARY_ROWS = 500
_CELL = 100  # characters; with these two, a summary stays under GitHub's limit of 1 MiB


def render_github(report: Report) -> Iterator[str]:
    for file in report.files:
        path = report.from_root(file)
        for finding in file.findings:
            end = finding.column + len(finding.word.partition("\n")[0]) - 1
            place = f"file={_property(path)},line={finding.line},col={finding.column},endColumn={end}"
            # Only ten annotations are shown in place. Of the rest, the log shows nothing but this text.
            text = f"{path}:{finding.line}:{finding.column}: {message(finding)}"
            yield f"::error {place},title=typomine::{_data(text)}\n"


def job_summary(report: Report) -> str:
    """Markdown. The project's text stands in `<code>` in one block of HTML, where GitHub gives it no meaning."""
    rows = list(islice(_rows(report), SUMMARY_ROWS + 1))
    lines = ["### typomine", "", summary(report), ""]
    if rows:
        lines += [
            "<table><tr><th>Place</th><th>Found</th><th>Suggested</th></tr>",
            *rows[:SUMMARY_ROWS],
            "</table>",
            "",
        ]
    if len(rows) > SUMMARY_ROWS:
        lines += [f"These are the first {SUMMARY_ROWS}; the log has them all.", ""]
    return "\n".join(lines) + "\n"


def _rows(report: Report) -> Iterator[str]:
    for path, problem in report.problems:
        yield _row(path, problem, "")
    for file in report.files:
        for finding in file.findings:
            place = f"{report.from_root(file)}:{finding.line}:{finding.column}"
            yield _row(place, finding.word, ", ".join(finding.suggestions))


def _row(*cells: str) -> str:
    shown = (printable(one_line(cell)) for cell in cells)
    short = (cell if len(cell) <= _CELL else f"...{cell[-_CELL:]}" for cell in shown)
    return f"<tr>{''.join(f'<td><code>{escape(cell)}</code></td>' for cell in short)}</tr>"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
