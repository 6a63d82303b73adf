"""Which findings can be applied unread, and applying them until none is left."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from typomine.model.findings import Finding, apply

ROUNDS = 8  # a fix can uncover a mistake beside it, or make a word rarer and so surer; but two might undo each other


@dataclass
class Draft:
    """A text on its way to being corrected."""

    text: str
    findings: list[Finding]  # of the text as it is now
    applied: list[Finding] = field(default_factory=list)


def fixable[Key](drafts: Mapping[Key, Draft]) -> dict[Key, list[Finding]]:
    return {key: [finding for finding in draft.findings if finding.fixable] for key, draft in drafts.items()}


def fix_all[Key](
    drafts: Mapping[Key, Draft],
    check: Callable[[dict[Key, str]], Mapping[Key, list[Finding]]],
    choose: Callable[[Mapping[Key, Draft]], Mapping[Key, Sequence[Finding]]] = fixable,
) -> None:
    """Apply the chosen findings, `check` the texts that changed, and go on, so that a second run has nothing to do."""
    for _ in range(ROUNDS):
        changed = {}
        for key, chosen in choose(drafts).items():
            if fixes := apart(chosen):
                drafts[key].applied += fixes
                drafts[key].text = changed[key] = apply(drafts[key].text, fixes)
        if not changed:
            return
        for key, findings in check(changed).items():
            drafts[key].findings = findings


def corrected(text: str, findings: list[Finding], check: Callable[[str], list[Finding]]) -> str:
    """One text as `--fix` would leave it. `check` is what gave its findings."""
    draft = Draft(text, findings)
    fix_all({0: draft}, lambda changed: {0: check(changed[0])})
    return draft.text


def apart(findings: Iterable[Finding]) -> list[Finding]:
    """The findings in order. Of two that overlap, the earlier stays."""
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda finding: finding.offset):
        if not kept or finding.offset >= kept[-1].end:
            kept.append(finding)
    return kept
