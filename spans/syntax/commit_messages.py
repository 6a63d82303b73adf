"""The parts of a commit message that its author did not write as prose: git's comments, the trailers and the diff."""

from typomine.spans.kinds import Span
from typomine.spans.syntax.rules import Rule

NAMES = ("COMMIT_EDITMSG", "MERGE_MSG", "SQUASH_MSG", "TAG_EDITMSG")
_SCISSORS = r"^\S++ -{24} >8 -{24}$"
_COMMENT = r"^[#;@!$%^&|:][^\n]*+"  # the marks that git chooses from; `#` is the default
_TRAILER = r"[A-Za-z][\w-]*+: [^\n]*+(?:\n[ \t]++\S[^\n]*+)*+\n?"
_NOTHING_MORE = rf"(?=(?:\s++|(?!{_SCISSORS}){_COMMENT})*+(?:\Z|{_SCISSORS}))"
RULES = (
    Rule(f"{_SCISSORS}.*", Span.DATA),
    Rule(rf"(?={_COMMENT})(?:#|.(?![^\s]))[^\n]*+", Span.DATA),  # `@name` and `:bug:` start no comment
    Rule(rf"(?<=\S\n)\n(?:{_TRAILER})++{_NOTHING_MORE}", Span.DATA),  # the last paragraph, but never the subject
    Rule(r"^(?i:[a-z-]++(?<=-by)|cc|change-id): [^\n]*+", Span.DATA),
)
