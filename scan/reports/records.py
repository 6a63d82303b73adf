"""A finding as the JSON object that the command line and the HTTP server both give."""

from typing import Any

from typomine.model.findings import Finding


def record(finding: Finding) -> dict[str, Any]:
    return {
        "path": finding.path,
        "line": finding.line,
        "column": finding.column,
        "word": finding.word,
        "suggestions": list(finding.suggestions),
        "confidence": round(finding.confidence, 4),
        "kind": finding.kind,
        "span": finding.span,
        "fixable": finding.fixable,
    }
