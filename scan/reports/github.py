"""Findings as the workflow commands that GitHub Actions shows on the lines of a pull request."""

from collections.abc import Iterator

from typomine.scan.reports.escaping import printable
from typomine.scan.reports.text import message
from typomine.scan.results import Report


def render_github(report: Report) -> Iterator[str]:
    for file in report.files:
        path = _property(report.from_root(file))
        for finding in file.findings:
            end = finding.column + len(finding.word.partition("\n")[0]) - 1
            place = f"file={path},line={finding.line},col={finding.column},endColumn={end}"
            yield f"::error {place},title=typomine::{_data(message(finding))}\n"


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
