import json
import re
from html.parser import HTMLParser
from pathlib import Path

import jsonschema
import pytest

from typomine.scan.reports.formats import Format, render
from typomine.scan.reports.github import SUMMARY_ROWS, job_summary
from typomine.scan.results import Excerpt, FileFindings, Problem, Report

HOSTILE = "\x1b[2J\x9b\r\u202e<script>x</script>\"'&%0A##[error]\udce9"


@pytest.fixture
def report(find):
    def make(text="First.\n\t漢 a wrod here\r\n", word="wrod", path="docs/a b.md"):
        excerpts = [Excerpt.of(text, finding) for finding in find(text, word, "word", path=path)]
        return Report(Path("/project"), [FileFindings(path, f"/project/{path}", excerpts)], checked=[path])

    return make


@pytest.fixture
def hostile(report):
    made = report(f"{HOSTILE} wrod {HOSTILE}", path=f" ::stop-commands::x\n::error::{HOSTILE}")
    made.problems.append(Problem(HOSTILE, HOSTILE))
    return made


def rendered(report, format, **options):
    return b"".join(render(report, Format(format), **options)).decode()


def test_text_underlines_the_word(report):
    assert rendered(report(), "text").splitlines() == [
        "docs/a b.md:2:6: wrod -> word (nonword, 0.99)",
        "    2 | 漢 a wrod here",
        "      |      ^^^^",
        "",
    ]
    assert "\x1b[31m" in rendered(report(), "text", coloured=True)


def test_a_long_line_is_cut(report):
    assert len(rendered(report("x" * 10**6 + " wrod " + "y" * 10**6), "text")) < 400


def test_brief_json_and_github(report):
    assert rendered(report(), "brief") == "docs/a b.md:2:6: wrod -> word\n"
    place = {"path": "docs/a b.md", "line": 2, "column": 6, "word": "wrod", "suggestions": ["word"]}
    assert json.loads(rendered(report(), "json")).items() >= place.items()
    assert rendered(report(path="a,b:c%.md"), "github") == (
        "::error file=a%2Cb%3Ac%25.md,line=2,col=6,endColumn=9,title=typomine::"
        "a,b:c%25.md:2:6: 'wrod' should be 'word'\n"
    )


def test_the_job_summary_keeps_text_as_text_and_within_its_limit(report, hostile):
    marked_up = report(path="</code></table>\n\n# [a](b) @name " + '"' * 300)
    for made in (hostile, marked_up):
        table = job_summary(made).split("\n\n")[2]
        assert table.endswith("</table>")
        assert set(re.findall(r"</?(\w+)", table)) == {"table", "tr", "th", "td", "code"}
        assert table.count("</code>") == 3 * (len(made.excerpts) + len(made.problems))
    marked_up.files *= 2 * SUMMARY_ROWS
    assert job_summary(marked_up).count("<tr>") == SUMMARY_ROWS + 1
    assert len(job_summary(marked_up).encode()) < 2**20 / 2  # only one of the three cells is full


def test_sarif_is_valid(report, hostile):
    schema = json.loads(Path(__file__).with_name("sarif").joinpath("schema-2.1.0.json").read_text())
    for made in (Report(), hostile, report("is the\n# the end", "the\n# the")):
        log = json.loads(rendered(made, "sarif"))
        jsonschema.validate(log, schema, format_checker=jsonschema.FormatChecker())
    assert log["runs"][0]["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "docs/a%20b.md"},
        "region": {"startLine": 1, "startColumn": 4, "endLine": 2, "endColumn": 6},
    }


@pytest.mark.parametrize("format", Format)
def test_a_projects_text_cannot_act_on_a_terminal_or_a_log(hostile, format):
    output = rendered(hostile, format)
    assert not re.search("[\x1b\x9b\r\u202e]|##\\[", output)
    assert len(re.findall(r"^\s*::", output, re.MULTILINE)) == (format == "github")


def test_json_keeps_an_odd_path_exactly(hostile):
    assert json.loads(rendered(hostile, "json"))["path"] == hostile.files[0].path


def test_the_page_has_the_same_markup_whatever_the_text(report, hostile):
    def tags(page):
        found = []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attributes: found.append((tag, attributes))
        parser.feed(page)
        return found

    tame = report()
    tame.problems.append(Problem("a", "b"))
    page = rendered(hostile, "html")
    assert tags(page) == tags(rendered(tame, "html"))
    assert "<mark>wrod</mark>" in page
    assert not re.search(r"src=|href=|url\(", page)
