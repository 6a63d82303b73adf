"""Findings as one HTML page."""

from collections import Counter
from collections.abc import Iterator

from typomine.scan.reports.document import as_html, html_document
from typomine.scan.reports.filters import Tags, controls, percent, tags_of
from typomine.scan.reports.names import KIND_NAMES, SPAN_NAMES
from typomine.scan.reports.text import count, one_line, summary
from typomine.scan.results import Excerpt, FileFindings, Report

_MOST_FREQUENT = 12


def render_html(report: Report) -> Iterator[str]:
    body, rules = f"<p>{as_html(summary(report))}</p>\n", ""
    body += "".join(f'<p class="problem">{as_html(path)}: {as_html(why)}</p>\n' for path, why in report.problems)
    if report.files:
        tags = [[tags_of(finding, finding.fixable) for finding in file.findings] for file in report.files]
        form, rules = controls(each for of_file in tags for each in of_file)
        files = "".join(map(_file, report.files, tags))
        body += f'{_frequent(report)}{form}<main><p id="shown"></p>\n{files}</main>\n'
    yield html_document(f"Typos in {report.project.name}", body, rules)


def _frequent(report: Report) -> str:
    """A word reported many times is either the first to fix or the first to allow."""
    words = Counter(one_line(excerpt.finding.word).lower() for excerpt in report.excerpts).most_common(_MOST_FREQUENT)
    items = "".join(f"<span><code>{as_html(word)}</code> <small>{n}</small></span>" for word, n in words if n > 1)
    return f'<p class="choices"><small>Most often</small>{items}</p>\n' if items else ""


def _file(file: FileFindings, tags: list[Tags]) -> str:
    total = count(len(file.excerpts), "finding")
    return (
        f'<details class="panel" open><summary>{as_html(file.path)} <small>{total} in all</small></summary>\n'
        f"<ol>{''.join(map(_row, file.excerpts, tags))}</ol></details>\n"
    )


def _row(excerpt: Excerpt, tags: Tags) -> str:
    finding = excerpt.finding
    line = f"{as_html(excerpt.before.lstrip())}<mark>{as_html(one_line(finding.word))}</mark>{as_html(excerpt.after)}"
    above, below = (f'<span class="neighbour">{as_html(each)}</span>' if each else "" for each in excerpt.neighbours)
    suggestions = ", ".join(f"<ins>{as_html(one_line(suggestion))}</ins>" for suggestion in finding.suggestions)
    facts = f"{KIND_NAMES[finding.kind]} in {SPAN_NAMES[finding.span]} · {percent(finding)}%"
    fixed = ' · <span class="fixed">--fix</span>' if "applies" in tags else ""
    return (
        f'<li class="{" ".join(sorted(tags))}" data-kind="{finding.kind}">'
        f"<small>{finding.line}:{finding.column}</small><code>{above}{line}{below}</code>"
        f"<span>{suggestions}</span><small>{facts}{fixed}</small></li>\n"
    )
