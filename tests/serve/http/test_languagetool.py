import json

import pytest
from language_tool_python import LanguageTool
from language_tool_python.exceptions import LanguageToolError


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def matched(source, response):
    """What each match points at, counted as Java and JavaScript count."""
    units = source.encode("utf-16-le")
    ranges = [(2 * match["offset"], 2 * (match["offset"] + match["length"])) for match in response.json()["matches"]]
    return [units[start:end].decode("utf-16-le") for start, end in ranges]


def test_the_real_client_corrects_text_after_emoji(shipped):
    text = "Good news 🎉🎉 and more. We will recieve the data.\r\nKeep it 😀 in a seperate file."
    with LanguageTool("en-US", remote_server=shipped.url) as tool:
        matches = tool.check(text)
        assert [match.offset for match in matches] == [text.index("recieve"), text.index("seperate")]
        assert [match.matched_text for match in matches] == ["recieve", "seperate"]
        assert matches[1].get_line_and_column(text) == (2, 16)
        assert tool.correct(text) == text.replace("recieve", "receive").replace("seperate", "separate")


def test_the_real_client_turns_rules_off(client):
    with LanguageTool("en-GB", remote_server=client.url) as tool:
        text = "recieve the the then"
        assert tool.correct(text) == "receive the than"
        tool.disable_spellchecking()
        tool.disabled_rules = {"TYPOMINE_REPEAT"}
        assert tool.correct(text) == "recieve the the than"
        tool.enabled_rules, tool.enabled_rules_only = {"MORFOLOGIK_RULE_EN_US"}, True
        assert tool.correct(text) == "receive the the then"


def test_the_real_client_shows_a_refusal_and_takes_a_key_in_its_url(start):
    url = start(api_key="right").url
    with LanguageTool("en", remote_server=url) as tool, pytest.raises(LanguageToolError, match="API key"):
        tool.check("recieve")
    with LanguageTool("auto", remote_server=url.replace("//", "//user:right@")) as tool:
        assert tool.correct("recieve") == "receive"


def test_markup_is_skipped_counted_and_never_replaced(client, checker):
    parts = [
        {"markup": '<p title="😀 recieve">'},
        {"text": "😀 rec"},
        {"text": "ieve the "},
        {"markup": "<b>"},
        {"text": "the"},
        {"markup": "</b>"},
        {"markup": "</p>", "interpretAs": "\n\nthen "},
        {"text": "seperate"},
    ]
    source = "".join(part.get("text") or part["markup"] for part in parts)
    response = client.post("/v2/check", data={"language": "en", "data": json.dumps({"annotation": parts})})
    assert checker.calls == [["😀 recieve the the\n\nthen seperate"]]
    assert matched(source, response) == ["recieve", "seperate"]
    assert response.json()["matches"][0]["offset"] == 25


def test_markup_counts_toward_the_size_of_a_request(client):
    parts = [{"markup": "a" * 100_000}, {"text": "recieve"}]
    client.post("/v2/check", data={"data": json.dumps({"annotation": parts})})
    assert 'typomine_batch_size_count{lane="long"} 1.0' in client.get("/metrics").text


def test_text_may_come_in_the_url_or_as_data(client):
    text = "First. Now 😀 recieve it. Last."
    in_data = client.post("/v2/check", data={"data": json.dumps({"text": text})})
    assert matched(text, in_data) == ["recieve"]
    assert in_data.json()["matches"][0]["sentence"] == "Now 😀 recieve it."
    assert client.get("/v2/check", params={"text": text}).json() == in_data.json()


@pytest.mark.parametrize(
    ("form", "named"),
    [
        ("language=en", "either 'text' or 'data'"),
        ("text=a&data={}", "either 'text' or 'data'"),
        ("text=a&language=de-DE", "Only English"),
        ("text=a&mode=some", "'mode'"),
        ("text=%ED%A0%80", "UTF-8"),
        ("data=nonsense", "Invalid JSON"),
        ("data={}", "either 'text' or 'annotation'"),
        ('data={"annotation":[{}]}', "either 'text' or 'markup'"),
        (r'data={"text":"\ud800"}', "Invalid JSON"),
    ],
)
def test_a_bad_form_is_refused_with_the_cause(client, form, named):
    response = client.post("/v2/check", content=form)
    assert response.is_client_error
    assert named in response.text


def test_a_client_that_asks_in_both_modes_gets_each_match_once(client, checker):
    text = "recieve the the then"
    modes = ("all", "allButTextLevelOnly", "textLevelOnly")
    whole, first, second = (client.post("/v2/check", data={"text": text, "mode": mode}) for mode in modes)
    assert matched(text, first) + matched(text, second) == matched(text, whole) == ["recieve", "the the", "then"]
    assert len(checker.calls) == 2


def test_the_software_is_described_in_full(client):
    software = client.post("/v2/check", data={"text": ""}).json()["software"]
    types = {"name": str, "version": str, "buildDate": str, "apiVersion": int, "premium": bool, "status": str}
    assert {key: type(value) for key, value in software.items()} == types


@pytest.mark.parametrize(
    ("form", "words"),
    [
        ("language=en-GB&disabledRules=OTHER, MORFOLOGIK_RULE_EN_GB", ["then"]),
        ("language=en-au&disabledRules=MORFOLOGIK_RULE_EN_AU", ["then"]),
        ("language=auto&preferredVariants=de-DE,en-CA&disabledRules=MORFOLOGIK_RULE_EN_CA", ["then"]),
        ("language=en-NZ&enabledOnly=true&enabledRules=MORFOLOGIK_RULE_EN_NZ", ["recieve"]),
        ("language=en-US&disabledRules=MORFOLOGIK_RULE_EN_GB", ["recieve", "then"]),
    ],
)
def test_the_spelling_rule_also_goes_by_its_dialects_id(client, form, words):
    assert matched("recieve then", client.post("/v2/check", content=f"text=recieve+then&{form}")) == words
