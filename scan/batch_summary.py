"""A whole batch at a glance: as a table, as `summary.json` and as `index.html`."""

import json
from dataclasses import asdict
from pathlib import Path
from urllib.parse import quote

from typomine.repositories.jobs.resuming import not_ours, write_result
from typomine.scan.batch import BatchJob, Outcome
from typomine.scan.reports.document import as_html, html_document
from typomine.scan.reports.formats import Format
from typomine.scan.reports.names import KIND_NAMES
from typomine.scan.reports.text import count

SUMMARY, INDEX = "summary.json", "index.html"
_INDEX_MARK = "<!-- Written by typomine batch. -->\n"


def clear_summary(job: BatchJob) -> None:
    """Remove the last run's summary and index, which must not outlive its results. A user's own file is kept."""
    summary, index = job.out / SUMMARY, job.out / INDEX
    if summary.exists() and not _is_summary(summary):
        raise not_ours(summary)
    if index.is_file() and _INDEX_MARK.encode() in index.read_bytes():
        index.unlink()
    elif index.exists() and job.format is Format.HTML:
        raise not_ours(index)
    summary.unlink(missing_ok=True)


def _is_summary(file: Path) -> bool:
    try:
        summary = json.loads(file.read_bytes())
    except ValueError:  # a damaged one, if it is in the folder of a batch
        return any(file.with_name(BatchJob.records).glob("*.json"))
    return isinstance(summary, dict) and {"version", "options", "repositories"} <= summary.keys()


def write_summary(job: BatchJob, outcomes: list[Outcome]) -> None:
    summary = {
        "version": job.format_version,
        "options": job.asked,
        "findings": sum(outcome.findings for outcome in outcomes),
        "failed": sum(outcome.error is not None for outcome in outcomes),
        "repositories": [asdict(outcome) for outcome in sorted(outcomes, key=lambda outcome: outcome.name)],
    }
    write_result(job.out / SUMMARY, (json.dumps(summary, indent=1) + "\n").encode())
    if job.format is Format.HTML:
        write_result(job.out / INDEX, _index(outcomes).encode())


def one_line(outcome: Outcome) -> str:
    if outcome.error:
        return f"failed: {outcome.error}"
    line = f"{count(outcome.findings, 'finding')}, {count(outcome.files, 'file')} scanned"
    if reasons := ", ".join(f"{number:,} {reason}" for reason, number in outcome.passed_over.items()):
        line += f"; passed over: {reasons}"
    return f"{line} (unchanged, reused)" if outcome.reused else line


def totals(outcomes: list[Outcome]) -> str:
    findings, reused = sum(each.findings for each in outcomes), sum(each.reused for each in outcomes)
    failed, not_checked = sum(each.error is not None for each in outcomes), sum(each.not_checked for each in outcomes)
    scanned = len(outcomes) - failed
    parts = [f"{count(findings, 'finding')} in {scanned:,} {'repository' if scanned == 1 else 'repositories'}"]
    parts += [f"{reused:,} unchanged and reused"] if reused else []
    parts += [f"{count(not_checked, 'file')} not checked"] if not_checked else []
    return "; ".join(parts + ([f"{failed:,} failed"] if failed else []))


def table(outcomes: list[Outcome], kind_names: dict[str, str] | None = None) -> list[list[str]]:
    """A header, then a row for each repository, worst first. Kinds that no repository has are left out."""
    kinds = [kind for kind in KIND_NAMES if any(kind in outcome.kinds for outcome in outcomes)]
    headings = [kind_names[kind] for kind in kinds] if kind_names else kinds
    rows = [["repository", "findings", *headings, "fixable", "not checked", "commit"]]
    for each in _worst_first(outcomes):
        numbers = each.findings, *(each.kinds.get(kind, 0) for kind in kinds), each.fixable, each.not_checked
        cells = ["failed", *"-" * (len(numbers) - 1)] if each.error else [f"{number:,}" for number in numbers]
        rows.append([each.name, *cells, (each.commit or "-")[:10]])
    return rows


def _worst_first(outcomes: list[Outcome]) -> list[Outcome]:
    return sorted(outcomes, key=lambda each: (each.error is None, -each.findings, -each.not_checked, each.name))


def _index(outcomes: list[Outcome]) -> str:
    (first, *headings), *rows = table(outcomes, KIND_NAMES)
    head = f'<th scope="col">{first}' + "".join(f'<th scope="col" class="number">{each}' for each in headings)
    body, failures = "", ""
    for outcome, (name, *cells) in zip(_worst_first(outcomes), rows, strict=True):
        *numbers, fixable, not_checked, commit = map(as_html, cells)
        marked = [*numbers, _link(outcome.patch, fixable), not_checked, f"<code>{commit}</code>"]
        body += f'<tr><td title="{as_html(outcome.source)}">{_link(outcome.result, as_html(name))}'
        body += "".join(f'<td class="number">{cell}' for cell in marked) + "</tr>\n"
        if outcome.error:
            failures += f'<p class="problem">{as_html(name)}: {as_html(outcome.error)}</p>\n'
    page = f'<div class="panel"><table><thead><tr>{head}</thead>\n{body}</table></div>\n'
    summary = f"{_INDEX_MARK}<p>{totals(outcomes)}.</p>\n"
    return html_document("Typos by repository", summary + page + failures, "td, td code { white-space: nowrap; }\n")


def _link(file: str | None, markup: str) -> str:
    return f'<a href="{quote(file)}">{markup}</a>' if file else markup
