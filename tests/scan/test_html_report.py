from pathlib import Path

import pytest
from playwright.sync_api import expect

from typomine.scan.reports.formats import Format, render
from typomine.scan.results import Excerpt, FileFindings, Report


@pytest.fixture
def opened(page, find, tmp_path):
    """A report of four findings in two files, open in the browser."""
    first, second = "It is a wrod, and much more\nthen we need.\n", f"A tpyo and a mistaek {'long' * 100}\n"
    findings = {
        first: find(first, "wrod", "word") + find(first, "then", "than", kind="realword", confidence=0.9, sure=False),
        second: find(second, "tpyo", "typo", confidence=0.6, sure=False) + find(second, "mistaek", "mistake"),
    }
    report = Report(Path("/project"))
    for name, (text, found) in zip(("a.md", "b" * 200 + ".md"), findings.items(), strict=True):
        excerpts = [Excerpt.of(text, finding) for finding in found]
        report.files.append(FileFindings(name, f"/project/{name}", excerpts, content=text.encode()))
    (tmp_path / "report.html").write_bytes(b"".join(render(report, Format.HTML)))
    page.goto((tmp_path / "report.html").as_uri())
    return page


def test_kinds_are_counted_under_their_plain_names(opened):
    labels = opened.get_by_role("radiogroup", name="Kind").locator("label")
    expect(labels).to_have_text(["all 4", "misspelling 3", "wrong word 1"])
    expect(opened.locator("li").nth(1)).to_contain_text("wrong word in prose · 90%")
    expect(opened.locator("script")).to_have_count(0)


@pytest.mark.parametrize(
    ("choices", "words", "files"),
    [
        (["wrong word"], ["then"], 1),
        (["90% or more"], ["wrod", "then", "mistaek"], 2),
        (["would apply it"], ["wrod", "mistaek"], 2),
        (["misspelling", "would leave it"], ["tpyo"], 1),
        (["misspelling", "would leave it", "70% or more"], [], 0),
        (["wrong word", "all"], ["wrod", "then", "tpyo", "mistaek"], 2),
    ],
)
def test_filters_combine_and_hide_files_with_nothing_left(opened, choices, words, files):
    for choice in choices:
        opened.locator("label", has_text=choice).click()
    expect(opened.locator("mark:visible")).to_have_text(words)
    expect(opened.locator("details:visible")).to_have_count(files)
    shown = opened.locator("#shown").evaluate("line => getComputedStyle(line, '::before').content")
    assert shown == ("none" if len(words) == 4 else f'"{len(words)} of 4 shown"')


def test_it_fits_a_phone(opened):
    opened.set_viewport_size({"width": 320, "height": 1500})
    expect(opened.locator(".neighbour")).to_have_text(["It is a wrod, and much more"])
    assert opened.locator("html, details").evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")


@pytest.mark.parametrize(
    ("text", "kind", "neighbours"),
    [
        ("# It is less\r\n  # then we need for it.\r\n# Next.", "realword", ("# It is less", "")),
        ("First.\nIt is a lot less then\nwe need.", "realword", ("", "we need.")),
        ("First.\nIt is less then we need for it.\nNext.", "realword", ("", "")),
        ("Above\nso. Less then that.\nNext.", "realword", ("", "")),
        ("It is less\nthen\nwe need.", "nonword", ("", "")),
    ],
)
def test_a_neighbouring_line_is_kept_where_the_sentence_needs_it(find, text, kind, neighbours):
    assert Excerpt.of(text, *find(text, "then", kind=kind)).neighbours == neighbours
