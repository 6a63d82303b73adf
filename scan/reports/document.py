"""The frame and styles of every HTML report: one file, with no script and nothing to fetch."""

from html import escape
from importlib.resources import files
from string import Template

from typomine.scan.reports.escaping import printable


def html_document(title: str, body: str, styles: str = "") -> str:
    """`title` is text. `body` and `styles` are markup, so put a project's text in them through `as_html`."""
    shared = asset("theme.css") + asset("report.css")
    return Template(asset("report.html")).substitute(title=as_html(title), styles=shared + styles, body=body)


def as_html(text: str) -> str:
    return escape(printable(text.replace("\t", " ")))


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
