"""The benchmark's labels: typos in old snapshots that their maintainers went on to fix."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection
from io import StringIO
from itertools import zip_longest
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.model.candidates.proposals import Kind
from typomine.model.evaluation.checkers import Reported
from typomine.repositories.files import read_text
from typomine.repositories.git import OBJECT_NAME

SHIPPED_LABELS = {path.stem: path for path in Path(__file__).with_name("labels").glob("*.tsv")}
MOST_WORDS = 2  # a longer finding would cover a label by chance
SLACK = {"missing": 2, "extra": 2, "repeat": 2}  # characters; these kinds may be reported on a neighbouring word
_FORMS = {
    "repo": r"\w[\w.-]*/[\w.-]+",
    "commit": OBJECT_NAME,
    "line": r"[1-9]\d*",
    "column": r"[1-9]\d*",
    "kind": "|".join(kind.label for kind in Kind),
    "found_by": "sweep|single",
}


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
        rows = list(csv.reader(StringIO(read_text(str(file)), newline=""), delimiter="\t"))
    except (TypomineError, csv.Error) as error:
        raise TypomineError(f"{split} is neither validation, test nor a file of labels: {error}") from error
    numbered = [(number, row) for number, row in enumerate(rows, 1) if "".join(row).strip()]
    header = [name.strip().lower() for name in numbered[0][1]] if numbered else []
    if lacking := [name for name in Label._fields if name not in header]:
        raise TypomineError(f"the first line of {file} must be a tab-separated header; it lacks {', '.join(lacking)}")
    if len(numbered) == 1:
        raise TypomineError(f"{file} has no labels")
    labels: dict[str, list[Label]] = defaultdict(list)
    for number, row in numbered[1:]:
        try:
            label = _parsed(dict(zip_longest(header, row, fillvalue="")))
        except ValueError as error:
            raise TypomineError(f"line {number} of {file}: {error}") from error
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


def _parsed(cells: dict[str, str]) -> Label:
    def cell(name: str) -> str:
        if not re.fullmatch(_FORMS[name], cells[name].strip(), re.IGNORECASE):
            raise ValueError(f"'{cells[name]}' is not a valid {name}")
        return cells[name].strip()

    commit, kind, found_by = (cell(name).lower() for name in ("commit", "kind", "found_by"))
    if not stays_inside(cells["path"]):
        raise ValueError(f"'{cells['path']}' is not a path inside a snapshot")
    if bool(cells["wrong"]) == (kind == "missing"):
        raise ValueError("`wrong` must be empty for a missing word, and only then")
    place = cells["path"], int(cell("line")), int(cell("column"))
    return Label(cell("repo"), commit, *place, cells["wrong"], cells["right"], kind, found_by)


def stays_inside(path: str) -> bool:
    """Whether a path names a plain file of a snapshot. Git stores any name, though it checks out only such."""
    return not path.startswith("/") and {"..", ".git"}.isdisjoint(PurePosixPath(path.lower()).parts)
