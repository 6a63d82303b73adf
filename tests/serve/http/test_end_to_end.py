"""The real command with the shipped model."""

import json
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from typomine.budget import OverBudget, budget, charged, check_budget
from typomine.model.checker import Checker
from typomine.serve.http.correction import meter

FILES = {
    "a.py": (
        '"""We will recieve the data from the server."""\n\n'
        "# Keep the results in a seperate file.\n"
        'def recieve_data():\n    return "could not recieve the data"\n'
        "# This one is seperate on purpose.  codespell:ignore\n"
    ),
    "a.md": "\ufeff# How to recieve 😀 messages\r\n\r\nUse a seperate queue.\r\n\r\n```\r\nrecieve(queue)\r\n```\r\n",
    "a.rst": "We beleve in titles\n===================\n\nWe will recieve the data from the server.\n",
}
SENTENCES = [
    "We will recieve the data from the server.",
    "Keep the results in a seperate file.",
    "The value is less then the the limit.",
    "Send the alert to the Alertmanger.",
    "Alertmanager is the Alertmanager of Alertmanager.",
    "",
]


@pytest.mark.parametrize("name", FILES)
def test_findings_and_fixes_equal_those_of_a_scan(shipped, command, tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name].encode())
    scan = [command, "scan", name, "--no-cache"]
    scanned = subprocess.run([*scan, "--format", "json"], cwd=tmp_path, capture_output=True).stdout
    subprocess.run([*scan, "--fix"], cwd=tmp_path, capture_output=True)
    result = shipped.correct(FILES[name], filename=name).json()
    for finding in result["findings"]:
        assert FILES[name].startswith(finding["word"], finding.pop("offset"))
    assert result["findings"] == list(map(json.loads, scanned.splitlines())) != []
    assert result["corrected"].encode() == (tmp_path / name).read_bytes() != FILES[name].encode()


def test_code_and_strings_are_not_corrected(shipped):
    corrected = shipped.correct(FILES["a.py"], filename="a.py").json()["corrected"]
    assert corrected == FILES["a.py"].replace("will recieve", "will receive").replace("a seperate", "a separate")


def test_every_word_gets_a_score(shipped):
    scores = shipped.correct(SENTENCES[0], scores=True).json()["scores"]
    assert [score["word"] for score in scores] == SENTENCES[0].rstrip(".").split()
    assert max(scores, key=lambda score: score["score"])["word"] == "recieve"


def test_a_result_is_the_same_alone_and_in_company(shipped):
    options = ({}, {"min_confidence": 0}, {"min_confidence": 0.9, "scores": True})
    documents = [{"text": sentence, **each} for sentence in SENTENCES for each in options]
    alone = [shipped.correct(**document).json() for document in documents]
    assert shipped.post("/v1/correct/batch", json={"documents": documents}).json()["results"] == alone


def test_overload_and_sigterm_give_only_right_answers_and_clean_refusals(launch):
    with launch("--max-queue", "2") as client, ThreadPoolExecutor(12) as pool:
        expected = client.correct(SENTENCES[0]).json()
        overloaded, connected = threading.Event(), threading.Barrier(12, timeout=30)

        def send_until_it_stops():
            # Any other error, such as a connection closed on a request, fails the test.
            with type(client)(client.url) as own, suppress(httpx.ConnectError):
                own.get("/health")
                connected.wait()
                for _ in range(5000):
                    response = own.correct(SENTENCES[0])
                    if response.status_code == 429:
                        overloaded.set()
                    else:
                        assert response.json() == expected

        senders = [pool.submit(send_until_it_stops) for _ in range(12)]
        assert overloaded.wait(30)
        client.process.send_signal(signal.SIGTERM)
        for sender in senders:
            sender.result()
        assert client.process.wait(30) == 0


def test_submitted_text_is_never_logged(launch):
    with launch() as client:
        client.get("/v2/check", params={"text": "confidential"})
        client.post("/v1/correct", content=b'{"text": "confidential')
        client.correct("confidential")
        client.process.send_signal(signal.SIGINT)
        assert client.process.wait(30) == 0
        assert client.process.stderr.read() == ""


def test_a_missing_model_is_an_error_with_no_traceback(command, tmp_path):
    arguments = [command, "serve", "--port", "0", "--model", tmp_path]
    result = subprocess.run(arguments, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr


def test_schemathesis_finds_no_fault(shipped, command, tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    arguments = ["run", f"{shipped.url}/openapi.json", "--checks", checks, "--seed", "1", "--max-examples", "30"]
    result = subprocess.run(
        [command.with_stem("schemathesis"), *arguments],
        cwd=tmp_path,
        env=os.environ | {"no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stdout


def test_the_real_checker_stops_when_its_budget_is_spent():
    checker = Checker()
    meter(checker)
    with budget(-1), pytest.raises(OverBudget):
        checker.check(SENTENCES[0])
    assert checker.check(SENTENCES[0])


def test_a_wait_for_a_parser_counts_toward_the_budget():
    with budget(0.05):
        time.sleep(0.1)
        with charged():
            time.sleep(0.1)
        with pytest.raises(OverBudget):
            check_budget()
