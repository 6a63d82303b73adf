"""The benchmark: of the typos that maintainers went on to fix, how many does a checker find in the old snapshot?"""

import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from typomine.errors import TypomineError
from typomine.model.evaluation.checkers import AGAINST, OURS, Program, Reported, installed_peers, run_typomine
from typomine.model.evaluation.intervals import paired_difference, share, wilson
from typomine.model.evaluation.labels import Label, read_labels
from typomine.model.findings import Depth

FORMAT_VERSION = 1
FIGURES_FILE, FINDINGS_FILE, MISSED_FILE = "benchmark.json", "findings.jsonl", "missed.jsonl"

type Trace = Callable[[Path, list[Label]], Sequence[str]]  # from a snapshot and missed labels, where each was lost


@dataclass
class _Score:
    """One checker's results. `found` and `fixed` have an entry for each label."""

    found: list[bool] = field(default_factory=list)
    fixed: list[bool] = field(default_factory=list)
    findings: list[tuple[str, Reported]] = field(default_factory=list)
    seconds: float = 0

    def add(self, program: Program, snapshot: Path, lines: list[tuple[Label, str]]) -> None:
        started = time.perf_counter()
        findings = list(program(snapshot))
        self.seconds += time.perf_counter() - started
        self.findings += ((snapshot.name, finding) for finding in findings)
        by_line = defaultdict(list)
        for finding in findings:
            by_line[finding.path, finding.line].append(finding)
        for label, line in lines:
            verdicts = [label.judge(finding, line) for finding in by_line[label.path, label.line]]
            self.found.append(any(found for found, _ in verdicts))
            self.fixed.append(any(fixed for _, fixed in verdicts))

    def figures(self, groups: dict[str, list[int]]) -> dict[str, Any]:
        recall = {}
        for group, rows in groups.items():
            found, fixed = (sum(flags[row] for row in rows) for flags in (self.found, self.fixed))
            shares = {"found": share(found, len(rows), 3), "fixed": share(fixed, len(rows), 3)}
            recall[group] = {"labels": len(rows), **shares, "interval": wilson(found, len(rows))}
        distinct = len({(name, finding.word.lower()) for name, finding in self.findings})
        seconds = round(self.seconds, 1)
        return {"findings": len(self.findings), "distinct": distinct, "seconds": seconds, "recall": recall}


def benchmark(
    model: Path | None,
    split: str,
    snapshots: Path,
    *,
    depth: Depth = Depth.DEFAULT,
    device: str = "cpu",
    peers: bool = True,
    against: Path | None = None,
    only: Collection[str] = (),
    trace: Trace | None = None,
    out: Path | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> dict[str, Any]:
    """The figures of a model, or of the shipped one, on what `write_snapshots` wrote.

    `against` is a second model to compare with. The folder `out` gets the figures, the findings and the missed labels.
    """
    by_snapshot = {snapshots / name: labels for name, labels in read_labels(split, only).items()}
    lines = {snapshot: _with_lines(snapshot, labels) for snapshot, labels in by_snapshot.items()}
    programs = {OURS: _program(model, depth, device)}
    programs |= {AGAINST: _program(against, depth, device)} if against else {}
    programs |= installed_peers() if peers else {}
    scores = {name: _Score() for name in programs}
    missed: list[tuple[Label, str | None]] = []
    for done, (snapshot, own) in enumerate(by_snapshot.items(), 1):
        for name, program in programs.items():
            scores[name].add(program, snapshot, lines[snapshot])
        lost = [label for label, found in zip(own, scores[OURS].found[-len(own) :], strict=True) if not found]
        missed += zip(lost, trace(snapshot, lost) if trace and lost else [None] * len(lost), strict=True)
        if progress:
            progress(done, len(by_snapshot))

    groups = _groups(label for labels in by_snapshot.values() for label in labels)
    figures: dict[str, Any] = {
        "format": FORMAT_VERSION,
        "split": split,
        "depth": depth.value,
        "repositories": [snapshot.name for snapshot in by_snapshot],
        "checkers": {name: score.figures(groups) for name, score in scores.items()},
    }
    if against:
        figures["comparison"] = {
            group: paired_difference(*([scores[name].found[row] for row in rows] for name in (OURS, AGAINST)))
            for group, rows in groups.items()
        }
    if trace:
        steps: dict[str | None, Counter[str]] = defaultdict(Counter)
        for label, step in missed:
            steps[step].update([label.kind, "all"])
        figures["lost"] = {step: dict(kinds) for step, kinds in sorted(steps.items(), key=lambda row: -row[1]["all"])}
    if out:
        out.mkdir(parents=True, exist_ok=True)
        (out / FIGURES_FILE).write_text(json.dumps(figures, indent=2) + "\n")
        write_json_lines(out / MISSED_FILE, (label._asdict() | {"lost": step} for label, step in missed))
        write_json_lines(out / FINDINGS_FILE, (_record(*finding) for finding in scores[OURS].findings))
    return figures


def write_json_lines(file: Path, rows: Iterable[dict[str, Any]]) -> None:
    file.write_text("".join(json.dumps(row) + "\n" for row in rows))


def _record(snapshot: str, finding: Reported) -> dict[str, Any]:
    return {"repo": snapshot} | {key: value for key, value in finding._asdict().items() if value is not None}


def _with_lines(snapshot: Path, labels: list[Label]) -> list[tuple[Label, str]]:
    lines = []
    for label in labels:
        if (line := label.line_in(snapshot)) is None:
            place = f"{label.path}:{label.line}:{label.column}"
            raise TypomineError(f"{snapshot} is not the labelled snapshot: it lacks '{label.wrong}' at {place}")
        lines.append((label, line))
    return lines


def _program(model: Path | None, depth: Depth, device: str) -> Program:
    options = [f"--device={device}", *([f"--model={model.resolve()}"] if model else [])]
    return partial(run_typomine, options if depth is Depth.DEFAULT else [*options, f"--{depth}"])


def _groups(labels: Iterable[Label]) -> dict[str, list[int]]:
    """The labels in each row of the table, by their numbers."""
    groups = defaultdict(list)
    for row, label in enumerate(labels):
        for group in label.groups:
            groups[group].append(row)
    return dict(sorted(groups.items()))
