"""Findings as LanguageTool's rules and matches."""

import re
from typing import Any, NamedTuple

from typomine.model.findings import Finding
from typomine.serve.http.languagetool.markup import utf16_length

CONTEXT_CHARACTERS = 40
SENTENCE_CHARACTERS = 200
SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\n\s*\n")
ASTRAL = re.compile("[\U00010000-\U0010ffff]")
CATEGORIES = {"TYPOS": "Possible Typo", "GRAMMAR": "Grammar"}


class LanguageToolRule(NamedTuple):
    id: str
    description: str
    category: str
    issue_type: str


RULES = {
    # Plug-ins offer "add to dictionary" only for the rule names of LanguageTool's own spellers.
    "nonword": LanguageToolRule("MORFOLOGIK_RULE_EN_US", "Misspelling", "TYPOS", "misspelling"),
    "spacing": LanguageToolRule("TYPOMINE_SPACING", "Joined or split words", "TYPOS", "misspelling"),
    "realword": LanguageToolRule("TYPOMINE_REALWORD", "Wrong word", "GRAMMAR", "grammar"),
    "missing": LanguageToolRule("TYPOMINE_MISSING", "Missing word", "GRAMMAR", "grammar"),
    "extra": LanguageToolRule("TYPOMINE_EXTRA", "Extra word", "GRAMMAR", "grammar"),
    "repeat": LanguageToolRule("TYPOMINE_REPEAT", "Repeated word", "GRAMMAR", "duplication"),
}


def match(prose: str, finding: Finding, source_offset: int) -> dict[str, Any]:
    rule = RULES[finding.kind]
    end = finding.offset + len(finding.word)
    before = prose[max(0, finding.offset - SENTENCE_CHARACTERS) : finding.offset]
    after = prose[end : end + SENTENCE_CHARACTERS]
    # Clients disagree on the unit of the context's offset. With no emoji before the word, both readings are right.
    lead = ASTRAL.split(before[-CONTEXT_CHARACTERS:])[-1]
    length = utf16_length(finding.word)
    return {
        "message": f'{rule.description}. Did you mean "{finding.suggestions[0]}"?',
        "shortMessage": rule.description,
        "replacements": [{"value": suggestion} for suggestion in finding.suggestions],
        "offset": source_offset,
        "length": length,
        "context": {
            "text": (lead + finding.word + after[:CONTEXT_CHARACTERS]).replace("\n", " "),
            "offset": len(lead),
            "length": length,
        },
        "sentence": SENTENCE_BREAK.split(before)[-1] + finding.word + SENTENCE_BREAK.split(after)[0],
        "type": {"typeName": "UnknownWord" if finding.kind == "nonword" else "Other"},
        "rule": {
            "id": rule.id,
            "description": rule.description,
            "issueType": rule.issue_type,
            "category": {"id": rule.category, "name": CATEGORIES[rule.category]},
            "confidence": finding.confidence,
        },
        "ignoreForIncompleteSentence": False,
        "contextForSureMatch": 0,
    }
