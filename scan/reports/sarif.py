"""Findings as SARIF 2.1.0, which code scanning services read."""

import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from typomine import __version__
from typomine.model.findings import Finding
from typomine.scan.reports.escaping import as_json, printable
from typomine.scan.reports.text import message
from typomine.scan.results import Report

_RULES = {
    "nonword": "A misspelled word",
    "realword": "A valid word where another was meant",
    "missing": "A word left out",
    "extra": "A word too many",
    "spacing": "Words joined or split",
    "repeat": "A doubled word",
}


def render_sarif(report: Report) -> Iterator[str]:
    rules = [{"id": kind, "shortDescription": {"text": meaning}} for kind, meaning in _RULES.items()]
    notes = [{"level": "error", "message": _message(f"{path}: {problem}")} for path, problem in report.problems]
    notes += [{"level": "warning", "message": _message(warning)} for warning in report.warnings]
    run = {
        "tool": {"driver": {"name": "typomine", "version": __version__, "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not report.problems, "toolExecutionNotifications": notes}],
        "results": list(_results(report)),
    }
    schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
    yield as_json({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _results(report: Report) -> Iterator[dict[str, Any]]:
    for file in report.files:
        path = report.from_root(file)
        artifact = {"uri": Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(path))}
        seen: Counter[str] = Counter()
        for excerpt in file.excerpts:
            finding, region = excerpt.finding, _region(excerpt.finding)
            seen[fingerprint := excerpt.fingerprint] += 1
            yield {
                "ruleId": finding.kind,
                "level": "warning",
                "message": _message(message(finding)),
                "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
                "partialFingerprints": {"typomine/v1": f"{fingerprint}:{seen[fingerprint]}"},
                "fixes": [_fix(artifact, region, suggestion) for suggestion in finding.suggestions],
                "properties": {"confidence": round(finding.confidence, 4), "span": finding.span},
            }


def _region(finding: Finding) -> dict[str, int]:
    *earlier, last = finding.word.split("\n")
    return {
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.line + len(earlier),
        "endColumn": (1 if earlier else finding.column) + len(last),
    }


def _fix(artifact: dict[str, str], region: dict[str, int], text: str) -> dict[str, Any]:
    replacement = {"deletedRegion": region, "insertedContent": {"text": text}}
    return {"artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}]}


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, square brackets make a link and braces a placeholder."""
    return {"text": printable(text).translate(str.maketrans({"[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}))}
