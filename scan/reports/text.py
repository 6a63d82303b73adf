"""Findings for people to read in a terminal. The colours are dropped on the way to anything else."""

import unicodedata
from collections import Counter
from collections.abc import Iterator

from click import style

from typomine.model.findings import Finding
from typomine.scan.reports.escaping import printable
from typomine.scan.results import Excerpt, Report

RISKS = {"string": "changes a string", "code": "changes an identifier or other code"}  # of a correction, by span
_SHOWN = 60  # characters of a long line on each side of the word
# Templates, as styling each piece anew is most of the cost of a long report.
_BRIEF = f"{style('{}', bold=True)} {style('{}', fg='red')} -> {style('{}', fg='green')}"
_ANNOTATED = (
    f"{{brief}} {style('({kind}, {confidence:.2f})', dim=True)}\n"
    f"{style('{number} |', dim=True)} {{before}}{style('{word}', fg='red', bold=True)}{{after}}\n"
    f"{style('{gutter} |', dim=True)} {{indent}}{style('{carets}', fg='red')}\n"
)


def render_text(report: Report) -> Iterator[str]:
    return (annotated(excerpt) + "\n" for excerpt in report.excerpts)


def render_brief(report: Report) -> Iterator[str]:
    return (brief(excerpt.finding) + "\n" for excerpt in report.excerpts)


def brief(finding: Finding, suggestions: int | None = None) -> str:
    place = printable(f"{finding.path}:{finding.line}:{finding.column}:")
    word, offered = printable(one_line(finding.word)), printable(one_line(", ".join(finding.suggestions[:suggestions])))
    return _BRIEF.format(place, word, offered)


def annotated(excerpt: Excerpt) -> str:
    finding = excerpt.finding
    start, end = excerpt.before.lstrip(), excerpt.after
    start = "..." + start[-_SHOWN:] if len(start) > _SHOWN + 3 else start
    end = end[:_SHOWN] + "..." if len(end) > _SHOWN + 3 else end
    before, word, after = (printable(part.replace("\t", " ")) for part in (start, one_line(finding.word), end))
    number = f"{finding.line:>5}"
    return _ANNOTATED.format(
        brief=brief(finding),
        kind=finding.kind,
        confidence=finding.confidence,
        number=number,
        before=before,
        word=word,
        after=after,
        gutter=" " * len(number),
        indent=" " * _width(before),
        carets="^" * _width(word),
    )


def message(finding: Finding) -> str:
    """The finding as a sentence, for formats that show the place themselves."""
    if finding.suggestions == ("",):
        return printable(one_line(f"'{finding.word}' should not be here"))
    return printable(one_line(f"'{finding.word}' should be " + " or ".join(f"'{s}'" for s in finding.suggestions)))


def summary(report: Report, fixed: int = 0) -> str:
    found = len(report.excerpts)
    parts = [f"{count(found, 'finding')} in {count(len(report.files), 'file')}" if found else "No findings"]
    if fixed:
        parts = [f"{fixed:,} fixed", f"{parts[0].lower()} left"]
    if report.in_baseline:
        parts.append(f"{report.in_baseline:,} in the baseline")
    parts.append(f"{count(len(report.checked), 'file')} scanned")
    if report.skipped:
        reasons = Counter(reason for _, reason in report.skipped).most_common()
        each = ", ".join(f"{number:,} {reason}" for reason, number in reasons)
        parts.append(f"{count(len(report.skipped), 'path')} passed over ({each})")
    if report.problems:
        parts.append(count(len(report.problems), "error"))
    return "; ".join(parts) + "."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def one_line(text: str) -> str:
    """A doubled word may span two lines."""
    return " ".join(text.split())


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)
