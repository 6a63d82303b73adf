"""The words that a project has decided against, such as `whitelist`, which are reported wherever they stand."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

from typomine.model.findings import Document, Finding
from typomine.spans.casing import in_case_of

_IDENTIFIER = re.compile(r"\w+")
COMPOUND = re.compile(r"\w+(?:['’-]\w+)*")
_SHARED_SETTINGS = ("pyproject.toml", "Cargo.toml")
_KEY_END = re.compile(r"""["']? *=""")
_FEW = 100  # searching for each of so many words is quicker than splitting a text


class Wanted(NamedTuple):
    """What to write instead. The empty string means that the project names no replacement."""

    suggestions: tuple[str, ...]
    sure: bool


@dataclass(frozen=True)
class Corrections:
    words: Mapping[str, Wanted] = field(default_factory=dict)  # in lower case; also as a part of an identifier
    compounds: Mapping[str, Wanted] = field(default_factory=dict)  # in lower case; whole, with hyphens and apostrophes
    identifiers: Mapping[str, Wanted] = field(default_factory=dict)  # whole and exact

    def __bool__(self) -> bool:
        return bool(self.words or self.compounds or self.identifiers)

    def places(self, text: str) -> Iterator[tuple[int, int, Wanted]]:
        """The start and end of each unwanted word, the wider kinds first."""
        lowered = text.lower().replace("’", "'")
        for match in _IDENTIFIER.finditer(text) if _may_hold(text, self.identifiers) else ():
            if wanted := self.identifiers.get(match[0]):
                yield *match.span(), wanted
        for match in COMPOUND.finditer(text) if _may_hold(lowered, self.compounds) else ():
            if wanted := self.compounds.get(match[0].lower().replace("’", "'")):
                yield *match.span(), _in_case(match[0], wanted)
        for start, end in _words(text) if _may_hold(lowered, self.words) else ():
            written = text[start:end].replace("’", "'").partition("'")[0]
            if wanted := self.words.get(written.lower()):
                yield start, start + len(written), _in_case(written, wanted)


def with_corrections(path: str, text: str, findings: list[Finding], layers: Sequence[Corrections]) -> list[Finding]:
    """The project's findings among the model's, in order. Where they overlap, the last layer's word wins."""
    if next(chain.from_iterable(layer.places(text) for layer in layers), None) is None:
        return findings
    own = _findings(path, text, layers)
    kinds = {(finding.offset, finding.word): finding.kind for finding in findings}
    taken = {offset for finding in own for offset in _offsets(finding)}
    own = [replace(finding, kind=kinds.get((finding.offset, finding.word), finding.kind)) for finding in own]
    others = [finding for finding in findings if taken.isdisjoint(_offsets(finding))]
    if path.endswith(_SHARED_SETTINGS):  # the correction's own entry is no use of the word
        own = [finding for finding in own if not _KEY_END.match(text, _offsets(finding).stop)]
    return sorted(own + others, key=lambda finding: finding.offset)


def _findings(path: str, original: str, layers: Sequence[Corrections]) -> list[Finding]:
    # Most files hold no unwanted word, and a scan that the cache answers needs none of these.
    from typomine.model.checker import checked_text
    from typomine.spans.kinds import Span
    from typomine.spans.positions import Positions
    from typomine.spans.prose.edits import Replacement, harmless
    from typomine.spans.skips import is_skipped
    from typomine.spans.syntax.layout import Layout

    document = Document(original, None if path == "-" else path)
    text = checked_text(document)
    layout, positions = Layout(text, document.filename), Positions(text, original)
    taken: set[int] = set()
    places = []
    for start, end, wanted in chain.from_iterable(layer.places(text) for layer in reversed(layers)):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            places.append((start, end, wanted))
    findings = []
    places.sort()
    verdicts = harmless(layout, [Replacement(start, end, wanted.suggestions[0]) for start, end, wanted in places])
    for (start, end, (suggestions, sure)), is_harmless in zip(places, verdicts, strict=True):
        span, word = layout.region_at(start).span, text[start:end]
        if span is not Span.DATA and word not in suggestions and not is_skipped(text, start, end, span):
            place = positions.of(start)
            findings.append(Finding(path, *place, word, suggestions, 1.0, "realword", span.label, sure, is_harmless))
    return findings


def instead(suggestions: Sequence[str], sure: bool = True) -> Wanted:
    """Only a lone replacement is applied unread."""
    listed = tuple(suggestions) or ("",)
    return Wanted(listed, sure and len(listed) == 1 and listed != ("",))


def _may_hold(text: str, unwanted: Mapping[str, Wanted]) -> bool:
    return len(unwanted) > _FEW or any(word in text for word in unwanted)


def _words(text: str) -> Iterator[tuple[int, int]]:
    from typomine.spans.words import split_words

    words = split_words([text])
    return zip((words.starts - words.text_starts).tolist(), (words.ends - words.text_starts).tolist(), strict=True)


def _in_case(written: str, wanted: Wanted) -> Wanted:
    return wanted._replace(suggestions=tuple(in_case_of(written, right) for right in wanted.suggestions))


def _offsets(finding: Finding) -> range:
    return range(finding.offset, finding.offset + len(finding.word))
