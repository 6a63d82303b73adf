"""The /v2 endpoints."""

from typing import Any
from urllib.parse import parse_qsl

from fastapi import FastAPI, Request, Response
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from typomine import __version__
from typomine.serve.http.api import API_KEY, REFUSALS
from typomine.serve.http.batcher import Batcher
from typomine.serve.http.correction import Checked, Query
from typomine.serve.http.guard import Guard, parse_json
from typomine.serve.http.languagetool.markup import AnnotatedText, Data
from typomine.serve.http.languagetool.matches import RULES, LanguageToolRule, match

# The checker accepts every dialect's spelling, so these differ in name only.
LANGUAGES = {
    "en": "English",
    "en-US": "English (US)",
    "en-GB": "English (GB)",
    "en-AU": "English (Australian)",
    "en-CA": "English (Canadian)",
    "en-NZ": "English (New Zealand)",
    "en-ZA": "English (South African)",
}
CODES = {code.lower(): code for code in LANGUAGES}
SOFTWARE = {
    "name": "typomine",
    "version": __version__,
    "buildDate": "",
    "apiVersion": 1,
    "premium": False,
    "status": "",  # empty in LanguageTool too, but clients with strict types need it
}
# Whether each mode runs the rules that look at one sentence, as all of ours do.
MODES = {"all": True, "batch": True, "allButTextLevelOnly": True, "textLevelOnly": False}
MAX_FIELDS = 100


class Form(BaseModel):
    """The parameters that have an effect. LanguageTool's others are accepted and ignored."""

    model_config = ConfigDict(alias_generator=to_camel)

    language: str = Field("auto", examples=["en-US"])
    preferred_variants: str = Field("", description="The dialect that `auto` stands for.")
    mode: str = Field("all", description="`all`, `allButTextLevelOnly`, or `textLevelOnly`, which has no matches.")
    text: str | None = Field(None, examples=["We recieve it."])
    data: str | None = Field(None, description="In place of `text`: JSON with `text` or `annotation`.")
    api_key: str | None = None
    enabled_only: str = "false"
    enabled_rules: str = ""
    enabled_categories: str = ""
    disabled_rules: str = ""
    disabled_categories: str = ""

    def wanted_kinds(self) -> set[str]:
        if self.mode not in MODES:
            raise HTTPException(400, "Set 'mode' to all, allButTextLevelOnly or textLevelOnly.")
        return {kind for kind, rule in RULES.items() if MODES[self.mode] and self._wants(rule)}

    def _wants(self, rule: LanguageToolRule) -> bool:
        # LanguageTool has a spelling rule for each dialect, such as MORFOLOGIK_RULE_EN_GB.
        ids = {rule.id, rule.id.replace("EN_US", self.dialect().upper().replace("-", "_"))}
        if ids & _listed(self.disabled_rules):
            return False
        if ids & _listed(self.enabled_rules):
            return True
        if self.enabled_only.lower() in ("true", "yes"):
            return rule.category in _listed(self.enabled_categories)
        return rule.category not in _listed(self.disabled_categories)

    def annotated_text(self) -> AnnotatedText:
        if (self.text is None) == (self.data is None):
            raise HTTPException(400, "Send either 'text' or 'data', as a URL-encoded form.")
        data = Data(text=self.text) if self.data is None else parse_json(Data, self.data.encode())
        return AnnotatedText(data.parts)

    def dialect(self) -> str:
        if self.language.lower() == "auto":
            return min(_listed(self.preferred_variants) & LANGUAGES.keys(), default="en-US")
        if (code := CODES.get(self.language.lower())) is None:
            raise HTTPException(400, f"Only English is checked. Set 'language' to one of {', '.join(LANGUAGES)}, auto.")
        return code


def _listed(names: str) -> set[str]:
    return set(map(str.strip, names.split(",")))


def _reply(dialect: str, matches: list[dict[str, Any]]) -> bytes:
    language = {"name": LANGUAGES[dialect], "code": dialect}
    return to_json(
        {
            "software": SOFTWARE,
            "warnings": {"incompleteResults": False},
            "language": language | {"detectedLanguage": language},
            "matches": matches,
        }
    )


def _parse_form(encoded: bytes) -> Form:
    try:
        fields = parse_qsl(encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=MAX_FIELDS)
    except ValueError:
        raise HTTPException(400, f"The form must be URL-encoded UTF-8, with at most {MAX_FIELDS} fields.") from None
    return Form.model_validate(dict(fields))


def add_languagetool(app: FastAPI, guard: Guard, batcher: Batcher) -> None:
    async def answer(request: Request) -> bytes:
        def parse(body: bytes) -> tuple[str, set[str], AnnotatedText, int]:
            encoded = request.scope["query_string"] + b"&" + body
            form = _parse_form(encoded)
            guard.authorize(request, form.api_key)
            return form.dialect(), form.wanted_kinds(), form.annotated_text(), len(encoded)

        dialect, kinds, text, size = await guard.read(request, parse)
        if not kinds:
            return _reply(dialect, [])

        def render(results: list[Checked]) -> bytes:
            located = text.locate(finding for finding in results[0].findings if finding.kind in kinds)
            return _reply(dialect, [match(text.prose, finding, offset) for finding, offset in located])

        return await batcher.answer(request, [Query(text.prose)], render, also_held=size - len(text.prose))

    @app.get("/v2/check", include_in_schema=False)
    @app.post(
        "/v2/check",
        tags=["LanguageTool"],
        dependencies=[API_KEY],
        responses={
            status: {"description": why, "content": {"text/plain": {}}}
            for status, why in (REFUSALS | {400: "A parameter is missing or not valid."}).items()
        },
        openapi_extra={
            "requestBody": {"content": {"application/x-www-form-urlencoded": {"schema": Form.model_json_schema()}}}
        },
    )
    async def check(request: Request) -> Response:
        """Check prose. Offsets count UTF-16 code units, as LanguageTool's do."""
        try:
            return Response(await answer(request), media_type="application/json")
        except HTTPException as refusal:
            # Clients take any JSON for a result, whatever its status.
            return PlainTextResponse(f"Error: {refusal.detail}", refusal.status_code, refusal.headers)

    @app.get("/v2/languages", tags=["LanguageTool"])
    async def languages() -> list[dict[str, str]]:
        """The dialects of English."""
        return [{"name": name, "code": "en", "longCode": code} for code, name in LANGUAGES.items()]
