"""Findings as one HTML page, with no script and nothing to fetch."""

from collections import Counter
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template

from typomine.scan.reports.escaping import printable
from typomine.scan.reports.text import count, one_line, summary
from typomine.scan.results import Excerpt, FileFindings, Report

_MOST_FREQUENT = 12


def render_html(report: Report) -> Iterator[str]:
    template = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    yield template.substitute(
        title=_text(report.project.name),
        summary=_text(summary(report)),
        problems="".join(f'<p class="problem">{_text(path)}: {_text(why)}</p>\n' for path, why in report.problems),
        frequent=_frequent(report),
        files="".join(map(_file, report.files)),
    )


def _frequent(report: Report) -> str:
    """A word reported many times is either the first to fix or the first to allow."""
    words = Counter(one_line(excerpt.finding.word).lower() for excerpt in report.excerpts).most_common(_MOST_FREQUENT)
    items = "".join(f"<li><code>{_text(word)}</code> {times}</li>" for word, times in words if times > 1)
    return f'<h2>Reported most often</h2>\n<ul class="frequent">{items}</ul>' if items else ""


def _file(file: FileFindings) -> str:
    return (
        f"<details open><summary>{_text(file.path)} <small>{count(len(file.excerpts), 'finding')}</small></summary>\n"
        "<table><thead><tr><th>Place<th>Text<th>Suggestions<th>Kind<th>Confidence</thead>\n"
        f"{''.join(map(_row, file.excerpts))}</table></details>\n"
    )


def _row(excerpt: Excerpt) -> str:
    finding = excerpt.finding
    line = f"{_text(excerpt.before.lstrip())}<mark>{_text(one_line(finding.word))}</mark>{_text(excerpt.after)}"
    suggestions = " ".join(f"<ins>{_text(one_line(suggestion))}</ins>" for suggestion in finding.suggestions)
    return (
        f"<tr><td>{finding.line}:{finding.column}<td><code>{line}</code><td>{suggestions}"
        f"<td>{finding.kind} in {finding.span}<td>{finding.confidence:.2f}</tr>\n"
    )


def _text(text: str) -> str:
    return escape(printable(text.replace("\t", " ")))
