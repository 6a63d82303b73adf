"""The output formats by name."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typomine.scan.results import Report

_COLOUR = re.compile(r"\x1b\[\d+m")


class Format(StrEnum):
    TEXT = "text"
    BRIEF = "brief"
    JSON = "json"
    SARIF = "sarif"
    GITHUB = "github"
    HTML = "html"


def render(report: "Report", format: Format, *, coloured: bool = False) -> Iterator[bytes]:
    """The report in pieces, as UTF-8."""
    return ((piece if coloured else _COLOUR.sub("", piece)).encode() for piece in _pieces(report, format))


def _pieces(report: "Report", format: Format) -> Iterator[str]:
    # Each format is imported only when asked for, as start-up time counts.
    match format:
        case Format.TEXT | Format.BRIEF:
            from typomine.scan.reports.text import render_brief, render_text

            return render_text(report) if format is Format.TEXT else render_brief(report)
        case Format.JSON:
            from typomine.scan.reports.escaping import as_json
            from typomine.scan.reports.records import record

            return (as_json(record(excerpt.finding)) + "\n" for excerpt in report.excerpts)
        case Format.SARIF:
            from typomine.scan.reports.sarif import render_sarif

            return render_sarif(report)
        case Format.GITHUB:
            from typomine.scan.reports.github import render_github

            return render_github(report)
        case Format.HTML:
            from typomine.scan.reports.page import render_html

            return render_html(report)
