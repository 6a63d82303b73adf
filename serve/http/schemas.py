"""The JSON of the /v1 endpoints."""

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from typomine.errors import TypomineError
from typomine.scan.allowances import phrase_words

MAX_ALLOWED_WORDS = 10_000


def _short_enough(entry: str) -> str:
    try:
        phrase_words(entry)
    except TypomineError as error:
        raise ValueError(str(error)) from error
    return entry


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    allowed_words: list[Annotated[str, Field(min_length=1), AfterValidator(_short_enough)]] = Field(
        default_factory=list, max_length=MAX_ALLOWED_WORDS, description="Words and phrases not to report."
    )
    min_confidence: float | None = Field(None, ge=0, le=1, description="By default, the model's own threshold.")
    thorough: bool = Field(False, description="Read every sentence: slower, and finds more.")
    scores: bool = Field(False, description="Also return a score for every word.")
    details: bool = Field(False, description="Also return `allowance` and `prose` for every finding.")


class Text(Options):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "# We recieve it.\n", "filename": "a.py"}]})

    text: str
    filename: str | None = Field(
        None, max_length=1024, description="Names the type of file to read the text as. Without it, the text is prose."
    )


def _wrap_string(document: Any) -> Any:
    return {"text": document} if isinstance(document, str) else document


class Batch(Options):
    """Options given here hold for each document that does not set its own."""

    documents: list[Annotated[Text, BeforeValidator(_wrap_string, json_schema_input_type=Text | str)]] = Field(
        fail_fast=True
    )


class Place(BaseModel):
    word: str
    line: int = Field(description="From 1. Lines end at a line feed.")
    column: int = Field(description="From 1, in Unicode characters.")
    offset: int = Field(description="From 0, in Unicode characters.")


class Finding(Place):
    path: str
    suggestions: list[str] = Field(description="Replacements for `word`, best first.")
    confidence: float
    kind: str = Field(description="nonword, realword, missing, extra, spacing or repeat")
    span: str = Field(description="comment, doc, string or code")
    fixable: bool = Field(description="Whether it is sure enough, and plain prose, to apply unread.")
    allowance: str = Field("", description="With `details`: the entry of `allowed_words` that dismisses it.")
    prose: bool = Field(False, description="With `details`: whether it is plain prose, which no program depends on.")


class Score(Place):
    score: float = Field(description="The chance that the word is a mistake.")


class Result(BaseModel):
    corrected: str = Field(description="The text with its safe fixes. For a file, as `typomine scan --fix` leaves it.")
    findings: list[Finding]
    scores: list[Score] = Field(default_factory=list, description="Only when asked for.")
    skipped: str = Field("", description="Only if the text was not read, as data or generated code: the reason.")


class Results(BaseModel):
    results: list[Result] = Field(description="In the order of the documents.")


class Refusal(BaseModel):
    detail: str
