import codecs

import pytest

from typomine.model.findings import Document
from typomine.scan.results import Skip


def words(result):
    return [finding["word"] for finding in result["findings"]]


def test_corrected_holds_only_the_safe_fixes(client):
    result = client.correct("😀 less then\r\nwe recieve", filename="a.md").json()
    assert result["corrected"] == "😀 less then\r\nwe receive"
    assert set(result) == {"corrected", "findings"}
    assert words(result) == ["then", "recieve"]
    assert result["findings"][1] == {
        "path": "a.md",
        "line": 2,
        "column": 4,
        "offset": 16,
        "word": "recieve",
        "suggestions": ["receive"],
        "confidence": 0.99,
        "kind": "nonword",
        "span": "doc",
        "fixable": True,
    }


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["recieve", "then"]),
        ({"min_confidence": 0}, ["recieve", "then", "form"]),
        ({"min_confidence": 0.9}, ["recieve"]),
        ({"allowed_words": ["recieve"]}, ["then"]),
        ({"allowed_words": ["then form"]}, ["recieve"]),
    ],
)
def test_options(client, options, expected):
    assert words(client.correct("recieve then form", **options).json()) == expected


def test_a_mistake_that_a_fix_uncovers_is_corrected_too(shipped):
    result = shipped.correct("\ufeff# Later verisons will will remove the old name.\r\n", filename="a.py").json()
    assert result["corrected"] == "\ufeff# Later versions will remove the old name.\r\n"


def test_inline_ignore_comments_are_honoured(client):
    assert words(client.correct("recieve  # codespell:ignore\nseperate").json()) == ["seperate"]


def test_a_byte_order_mark_is_kept_and_is_no_column(client):
    result = client.correct("\ufeffrecieve it", scores=True).json()
    assert result["corrected"] == "\ufeffreceive it"
    assert [(finding["column"], finding["offset"]) for finding in result["findings"]] == [(1, 1)]
    assert result["scores"][1] == {"word": "it", "line": 1, "column": 9, "offset": 9, "score": 0.1}


def test_a_documents_options_win_over_those_of_its_batch(client):
    text = "recieve then"
    documents = [text, {"text": text, "min_confidence": 0.5, "scores": True}, {"text": ""}]
    results = client.post("/v1/correct/batch", json={"documents": documents, "min_confidence": 0.9}).json()["results"]
    assert list(map(words, results)) == [["recieve"], ["recieve", "then"], []]
    assert ["scores" in result for result in results] == [False, True, False]


def test_an_empty_batch(client):
    assert client.post("/v1/correct/batch", json={"documents": []}).json() == {"results": []}


def test_json_needs_no_content_type_and_may_have_a_byte_order_mark(client):
    response = client.post("/v1/correct", content=codecs.BOM_UTF8 + b'{"text": "recieve"}\r\n')
    assert response.json()["corrected"] == "receive"


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b"", "Invalid JSON"),
        (b'{"text": ', "Invalid JSON"),
        (b'{"text": "\xff"}', "Invalid JSON"),
        (rb'{"text": "a \ud800 b"}', "Invalid JSON"),
        (rb'{"text": "", "\udc00": 1}', "Invalid JSON"),
        pytest.param(b"[" * 100_000, "Invalid JSON", id="nested"),
        (b"[]", "body: "),
        (b"{}", "text: Field required"),
        (b'{"text": 1}', "text: "),
        (b'{"text": "", "min_confidence": NaN}', "min_confidence: "),
        (b'{"text": "", "min_confidence": 90}', "min_confidence: "),
        (b'{"text": "", "allowed_words": "teh"}', "allowed_words: "),
        (b'{"text": "", "allowed_words": ["a b c d e f g h i j k l m"]}', "more than 12 words"),
        (b'{"text": "", "file_name": "a.py"}', "file_name: "),
    ],
)
def test_a_bad_body_is_refused_with_the_cause(client, body, named):
    response = client.post("/v1/correct", content=body)
    assert response.status_code == 422
    assert named in response.json()["detail"]


def test_metrics_count_by_route_and_never_by_what_was_sent(client):
    client.correct("recieve")
    client.get("/private-path")
    metrics = client.get("/metrics").text
    assert 'typomine_requests_total{route="/v1/correct",status="200"} 1.0' in metrics
    assert 'typomine_requests_total{route="other",status="404"} 1.0' in metrics
    assert 'typomine_request_seconds_count{route="/v1/correct"} 1.0' in metrics
    assert 'typomine_batch_size_sum{lane="short"} 1.0' in metrics
    assert "private" not in metrics


def test_only_listed_origins_may_call_from_a_browser(start):
    client = start(origins=["app://editor"])
    for origin, expected in (("app://editor", "app://editor"), ("app://other", None)):
        response = client.get("/v2/languages", headers={"Origin": origin})
        assert response.headers.get("Access-Control-Allow-Origin") == expected


def test_details_name_the_entry_that_dismisses_a_finding(client):
    text = "\ufeffWe recieve less then one, and more then two."
    findings = client.correct(text, details=True).json()["findings"]
    assert [finding["allowance"] for finding in findings] == ["recieve", "less then one", "more then two"]
    assert all(finding["prose"] for finding in findings)
    left = client.correct(text, allowed_words=["recieve", "less then one"]).json()["findings"]
    assert [finding["offset"] for finding in left] == [text.rindex("then")]


def test_thorough_reaches_the_checker(client, checker):
    client.post("/v1/correct/batch", json={"documents": ["a", {"text": "b", "thorough": False}], "thorough": True})
    assert checker.read_thoroughly == {"a"}


@pytest.mark.parametrize(
    ("text", "filename", "skip"),
    [
        ("fine", "Cargo.lock", Skip.DATA),
        ("// Code generated by a tool. DO NOT EDIT.\n", "a.go", Skip.GENERATED),
        ("// Code generated by a tool. DO NOT EDIT.\n", None, None),
        ("\ufeff", "a.go", None),
    ],
)
def test_a_text_that_is_not_read_is_said_to_be_skipped(client, text, filename, skip):
    assert client.correct(text, filename=filename).json().get("skipped") == (skip and skip.explanation)


def test_only_a_file_is_checked_again_after_its_fixes(client, checker):
    assert client.correct("the the the").json()["corrected"] == "the the"
    assert len(checker.calls) == 1
    assert client.correct("the the the", filename="a.md").json()["corrected"] == "the"


def test_the_fixes_so_far_are_kept_when_time_runs_out(start, monkeypatch, checker):
    check_many = checker.check_many

    def slow_once_fixed(documents, **options):
        return check_many([Document(text.replace("receive", "ENDLESS"), name) for text, name in documents], **options)

    monkeypatch.setattr(checker, "check_many", slow_once_fixed)
    assert start(work_seconds=0.2).correct("recieve", filename="a.md").json()["corrected"] == "receive"
