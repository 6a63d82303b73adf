"""The allowances and baseline entries that a finished scan had no use for, and that can therefore be deleted."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from typomine.scan import baseline
from typomine.scan.results import Report
from typomine.scan.walk import Target


def unused_entries(report: Report, arguments: Sequence[str], targets: Sequence[Target]) -> Iterator[str]:
    """One line for each. `report` still holds the findings that the baselines hide."""
    scanned = [Path(argument).resolve() for argument in arguments]
    settings = {id(target.settings): target.settings for target in targets}.values()
    for allowance in {id(allowance): allowance for each in settings for allowance in each.allowances}.values():
        # An entry may serve any file below its folder, so only a scan of all of them can tell.
        if allowance.source and any(map(allowance.source.parent.is_relative_to, scanned)):
            name = os.path.relpath(allowance.source)
            for entry in sorted(allowance.words.entries - allowance.words.used):
                yield f"{name}: '{entry}' allows nothing"
            for pattern in allowance.text_patterns:
                if not pattern.used:
                    yield f"{pattern.origin} allows nothing"
    for recorded in sorted({each.baseline for each in settings if each.baseline}):
        for file, number in baseline.unmatched(report, recorded).items():
            if any(map(file.is_relative_to, scanned)):
                entries = "1 entry" if number == 1 else f"{number:,} entries"
                yield f"{os.path.relpath(recorded)}: no finding is left for {entries} of {os.path.relpath(file)}"
