"""A user's answers to the findings of a report. Each is written at once, and can be taken back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from typomine.errors import TypomineError
from typomine.model.findings import Finding
from typomine.repositories.files import Stamp, read_bytes, stamp, text_of
from typomine.scan.allowances import AllowedWords, dismissal
from typomine.scan.fixing.rewriting import Correction, correct, write_back
from typomine.scan.results import Excerpt, FileFindings, Problem, Report
from typomine.scan.settings.word_list import add_entry, remove_entry
from typomine.spans.casing import in_case_of

_PROSE = ("comment", "doc")


@dataclass(eq=False)
class ReviewedFile:
    scanned: FileFindings
    stamp: Stamp | None  # from after our own last write
    accepted: dict[int, Finding] = field(default_factory=dict)  # by offset, with the chosen suggestion
    allowed: set[int] = field(default_factory=set)

    @cached_property
    def original(self) -> bytes:
        return read_bytes(self.scanned.path) if self.scanned.content is None else self.scanned.content

    @cached_property
    def text(self) -> str:
        return text_of(self.original)

    def corrected(self, accepted: Mapping[int, Finding]) -> Correction:
        excerpts = [excerpt for excerpt in self.scanned.excerpts if excerpt.finding.offset not in self.allowed]
        return correct(replace(self.scanned, excerpts=excerpts, content=self.original), lambda *_: [*accepted.values()])

    def write(self, accepted: dict[int, Finding]) -> None:
        if accepted != self.accepted:
            write_back(replace(self.scanned, stamp=self.stamp), self.corrected(accepted).after)
            self.accepted, self.stamp = accepted, stamp(self.scanned.path)


class Question(NamedTuple):
    number: int  # from 0
    file: ReviewedFile
    excerpt: Excerpt

    @property
    def finding(self) -> Finding:
        return self.excerpt.finding


class _Answer(NamedTuple):
    questions: list[Question]  # all that it settled
    entry: str | None = None  # what it added to the word list


class Review:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._files = [ReviewedFile(file, file.stamp) for file in report.files]
        pairs = ((file, excerpt) for file in self._files for excerpt in file.scanned.excerpts)
        self.questions = [Question(number, *pair) for number, pair in enumerate(pairs)]
        self.answers: list[_Answer] = []
        self._settled: set[int] = set()
        self._next = 0

    def current(self) -> Question | None:
        while self._next < len(self.questions):
            question = self.questions[self._next]
            if question.number not in self._settled and self._readable(question.file):
                return question
            self._next += 1
        return None

    def alike(self, question: Question) -> list[Question]:
        """The open findings of the same mistake. From a comment or doc, none that is in a string or in code."""
        asked = question.finding
        return [
            other
            for other in self._open()
            if other.finding.word.lower() == asked.word.lower()
            and other.finding.suggestions[0].lower() == asked.suggestions[0].lower()
            and (other.finding.span in _PROSE or asked.span not in _PROSE)
        ]

    def accept(self, questions: list[Question], replacement: str) -> None:
        """`replacement` is for the first question, and takes the letter case of each other one."""
        first = questions[0].finding.word
        plain = replacement.lower() if in_case_of(first, replacement.lower()) == replacement else replacement
        changes: dict[ReviewedFile, dict[int, Finding]] = {}
        for _, file, (finding, *_) in questions:
            right = replacement if finding.word == first else in_case_of(finding.word, plain)
            changes.setdefault(file, dict(file.accepted))[finding.offset] = replace(finding, suggestions=(right,))
        self._settle(_Answer(questions))
        self._write(changes)

    def skip(self, question: Question, whole_file: bool = False) -> None:
        self._settle(
            _Answer([each for each in self._open() if each.file is question.file] if whole_file else [question])
        )

    def allow(self, question: Question) -> None:
        entry = dismissal(question.file.text, question.finding)
        add_entry(self._report.project, entry)
        words, lowered = AllowedWords([entry]), entry.lower()
        candidates: dict[ReviewedFile, list[Question]] = {}
        for other in self._open():
            if any(word in lowered for word in other.finding.word.lower().replace("'", " ").split()):
                candidates.setdefault(other.file, []).append(other)
        silenced = [question]
        for file in filter(self._readable, candidates):
            kept = set(words.keep(file.text, [other.finding for other in candidates[file]]))
            silenced += [other for other in candidates[file] if other.finding not in kept]
        for other in silenced:
            other.file.allowed.add(other.finding.offset)
        self._settle(_Answer(silenced, entry))

    def undo(self) -> None:
        questions, entry = self.answers[-1]
        if entry:
            remove_entry(self._report.project, entry)
        self.answers.pop()
        changes: dict[ReviewedFile, dict[int, Finding]] = {}
        for number, file, (finding, *_) in questions:
            changes.setdefault(file, dict(file.accepted)).pop(finding.offset, None)
            file.allowed.discard(finding.offset)
            self._settled.discard(number)
        self._next = questions[0].number
        self._write(changes)

    def finish(self) -> list[Finding]:
        """The corrections that were made. The report keeps the findings that are left."""
        applied: list[Finding] = []
        left = []
        for file in self._files:
            if file.accepted or file.allowed:
                correction = file.corrected(file.accepted)
                applied += correction.applied
                left.append(replace(correction.left, content=file.scanned.content))
            else:
                left.append(file.scanned)
        self._report.files = [file for file in left if file.excerpts]
        return applied

    def _open(self) -> Iterable[Question]:
        return (question for question in self.questions[self._next :] if question.number not in self._settled)

    def _settle(self, answer: _Answer) -> None:
        self.answers.append(answer)
        self._settled.update(question.number for question in answer.questions)

    def _readable(self, file: ReviewedFile) -> bool:
        try:
            if not all(file.text.startswith(finding.word, finding.offset) for finding in file.scanned.findings):
                raise TypomineError("it changed after it was read")
        except TypomineError as error:
            self._give_up(file, error)
            return False
        return True

    def _write(self, changes: Mapping[ReviewedFile, dict[int, Finding]]) -> None:
        for file, accepted in changes.items():
            try:
                file.write(accepted)
            except TypomineError as error:
                self._give_up(file, error)

    def _give_up(self, file: ReviewedFile, error: TypomineError) -> None:
        """No more questions are asked about a file that cannot be changed."""
        if (problem := Problem(file.scanned.path, f"not fixed: {error}")) not in self._report.problems:
            self._report.problems.append(problem)
        self._settled.update(question.number for question in self.questions if question.file is file)
