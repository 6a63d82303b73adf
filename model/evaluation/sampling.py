"""Drawing findings of a benchmark run for a reader to judge, which gives precision."""

import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typomine.model.evaluation.benchmark import FINDINGS_FILE, write_json_lines

SAMPLE_FILE = "sample.jsonl"
WIDTH = 110  # characters shown on each side of a word


def write_sample(out: Path, snapshots: Path, count: int, seed: int) -> None:
    """From the findings in `out`, `count` misspellings and as many of the other kinds, each with its lines.

    A misspelling is drawn at most once for each repository, so that one repeated word cannot decide the figure.
    """
    chance = random.Random(seed)
    rows = [json.loads(line) for line in (out / FINDINGS_FILE).read_text().splitlines()]
    chance.shuffle(rows)
    distinct = {(row["repo"], row["word"].lower(), row["fix"].lower()): row for row in rows if row["kind"] == "nonword"}
    groups = list(distinct.values()), [row for row in rows if row["kind"] != "nonword"]
    drawn = [row for group in groups for row in chance.sample(group, min(count, len(group)))]
    write_json_lines(out / SAMPLE_FILE, (row | {"text": list(_lines_around(row, snapshots))} for row in drawn))


def _lines_around(row: dict[str, Any], snapshots: Path) -> Iterator[str]:
    text = (snapshots / row["repo"] / row["path"]).read_bytes().decode("utf-8-sig", errors="replace")
    before, line, after = ["", *text.split("\n"), ""][row["line"] - 1 : row["line"] + 2]
    head, tail = line[: row["column"] - 1], line[row["column"] - 1 + len(row["word"]) :]
    yield before[-WIDTH:].strip()
    yield f"{head[-WIDTH:]}>>{row['word']}<<{tail[:WIDTH]}".strip()
    yield after[:WIDTH].strip()
