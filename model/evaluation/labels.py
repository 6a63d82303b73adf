"""The benchmark's labels: typos in old snapshots that their maintainers went on to fix."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.model.evaluation.checkers import Reported
from typomine.repositories.files import read_text
from typomine.repositories.git import OBJECT_NAME

SHIPPED_LABELS = {path.stem: path for path in Path(__file__).with_name("labels").glob("*.tsv")}
MOST_WORDS = 2  # a longer finding would cover a label by chance
SLACK = {"missing": 2, "extra": 2, "repeat": 2}  # characters; these kinds may be reported on a neighbouring word


class Label(NamedTuple):
    repo: str  # owner/name on GitHub
    commit: str
    path: str
    line: int
    column: int
    wrong: str  # empty for a missing word
    right: str
    kind: str
    found_by: str  # `sweep` or `single`

    @property
    def groups(self) -> list[str]:
        """The rows of the table in which it counts."""
        both = ["nonword_single"] if (self.kind, self.found_by) == ("nonword", "single") else []
        return ["all", self.kind, self.found_by, *both]

    def line_in(self, snapshot: Path) -> str | None:
        """Its line, or None if the snapshot does not have the typo there."""
        try:
            line = (snapshot / self.path).read_bytes().split(b"\n")[self.line - 1].decode(errors="replace")
        except (OSError, IndexError):
            return None
        return line if line.startswith(self.wrong, self.column - 1) else None

    def judge(self, finding: Reported, line: str) -> tuple[bool, bool]:
        """Whether a finding on the label's line is at its place, and whether its fix gives the maintainers' line."""
        start, slack = self.column - 1, SLACK.get(self.kind, 0)
        end = start + len(self.wrong)
        wanted = line[:start] + self.right + ("" if self.wrong else " ") + line[end:]
        if len(finding.word.split()) <= MOST_WORDS:
            for match in re.finditer(re.escape(finding.word), line):
                first, last = match.span()
                if finding.column in (0, first + 1) and first < end + slack and start - slack < last:
                    return True, (line[:first] + finding.fix + line[last:]).lower().split() == wanted.lower().split()
        return False, False


def read_labels(split: str, only: Collection[str] = ()) -> dict[str, list[Label]]:
    """The labels of each snapshot, by the name of its folder. `split` is `validation`, `test` or a file like theirs."""
    file = SHIPPED_LABELS.get(split, Path(split))
    try:
        rows = list(csv.reader(read_text(str(file)).splitlines(), delimiter="\t"))
    except (TypomineError, csv.Error) as error:
        raise TypomineError(f"{split} is neither validation, test nor a file of labels: {error}") from error
    numbered = [(number, row) for number, row in enumerate(rows, 1) if "".join(row).strip()]
    if len(numbered) < 2 or tuple(name.strip().lower() for name in numbered[0][1]) != Label._fields:
        raise TypomineError(f"{file} must have labels below the tab-separated header: {' '.join(Label._fields)}")
    labels: dict[str, list[Label]] = defaultdict(list)
    for number, row in numbered[1:]:
        if (label := _parsed(row)) is None:
            raise TypomineError(f"line {number} of {file} is not a label")
        others = labels[_folder_name(label.repo)]
        if others and others[0].commit != label.commit:
            raise TypomineError(f"line {number} of {file} names a second commit of {label.repo}")
        others.append(label)
    wanted = set(map(_folder_name, only))
    if unknown := wanted - labels.keys():
        raise TypomineError(f"{split} has no labels for {', '.join(sorted(unknown))}; it has {', '.join(labels)}")
    return {name: own for name, own in labels.items() if name in wanted or not wanted}


def _folder_name(repo: str) -> str:
    return repo.replace("/", "+")


def _parsed(row: list[str]) -> Label | None:
    try:
        repo, commit, path, line, column, wrong, right, kind, found_by = row
        numbers = int(line), int(column)
    except ValueError:
        return None
    label = Label(
        repo.strip(),
        commit.strip().lower(),
        path,
        *numbers,
        wrong,
        right,
        kind.strip().lower(),
        found_by.strip().lower(),
    )
    named = re.fullmatch(r"\w[\w.-]*/[\w.-]+", label.repo) and re.fullmatch(OBJECT_NAME, label.commit)
    return label if named and min(numbers) > 0 and stays_inside(path) else None


def stays_inside(path: str) -> bool:
    """Whether a path names a plain file of a snapshot. Git stores any name, though it checks out only such."""
    return not path.startswith("/") and {"..", ".git"}.isdisjoint(PurePosixPath(path.lower()).parts)
