"""Narrowing the HTML report with radio buttons and CSS alone."""

from collections import Counter
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

from typomine.model.findings import Finding
from typomine.scan.reports.names import KIND_NAMES

Tags = frozenset[str]  # the choices that let a finding through; they are its classes in the page
LEVELS = (70, 90, 99)  # percent


class Filter(NamedTuple):
    title: str
    labels: dict[str, str]  # by tag; the first lets everything through


FILTERS = {
    "kind": Filter("Kind", {"any-kind": "all"} | KIND_NAMES),
    "confidence": Filter("Confidence", {"any-confidence": "any"} | {f"from-{n}": f"{n}% or more" for n in LEVELS}),
    "fix": Filter("--fix", {"any-fix": "either", "applies": "would apply it", "leaves": "would leave it"}),
}
_ANY = frozenset(next(iter(each.labels)) for each in FILTERS.values())


def percent(finding: Finding) -> int:
    return int(round(finding.confidence * 100, 2))


def tags_of(finding: Finding, fixed: bool) -> Tags:
    levels = (f"from-{level}" for level in LEVELS if percent(finding) >= level)
    return frozenset({finding.kind, *levels, "applies" if fixed else "leaves"})


def controls(findings: Iterable[Tags]) -> tuple[str, str]:
    """The buttons with their counts, and a rule for each combination that hides what it leaves out."""
    groups = Counter(findings)

    def matching(*choices: str) -> int:
        return sum(size for tags, size in groups.items() if set(choices) - _ANY <= tags)

    offered = {name: [tag for tag in each.labels if matching(tag)] for name, each in FILTERS.items()}
    rows = []
    for name, (title, labels) in FILTERS.items():
        buttons = "".join(
            f'<label><input type="radio" name="{name}" id="{tag}"{" checked" * (tag in _ANY)}>'
            f"{labels[tag]} <small>{matching(tag):,}</small></label>\n"
            for tag in offered[name]
        )
        rows.append(
            f'<div class="choices" role="radiogroup" aria-label="{title}"><small>{title}</small>\n{buttons}</div>'
        )

    rules = []
    for choices in product(*offered.values()):
        chosen = "form" + "".join(f":has(#{tag}:checked)" for tag in choices)
        if wanted := "".join(f".{tag}" for tag in choices if tag not in _ANY):
            shown = f"{matching(*choices):,} of {matching():,} shown"
            rules.append(f'{chosen} + main #shown::before {{ content: "{shown}"; }}\n')
            rules.append(f"{chosen} + main :is(li:not({wanted}), details:not(:has({wanted}))) {{ display: none; }}\n")
    return f"<form>{''.join(rows)}</form>\n", "".join(rules)
