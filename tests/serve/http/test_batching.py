import logging
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

LONG = "word " * 20_000


@pytest.fixture
def queue_up(checker):
    """Holds a lane busy, sends requests until all of them wait in it, and gives their futures."""
    with ThreadPoolExecutor(16) as pool:

        def send(client, requests, lane="short", padding=""):
            pool.submit(client.correct, "HOLD" + padding)
            assert checker.holding.wait(30)
            futures = [pool.submit(client.correct, **request) for request in requests]
            client.wait_for_metric(f'typomine_queue_depth{{lane="{lane}"}} {len(requests)}.0')
            return futures

        yield send
        checker.release.set()


def finish(checker, futures):
    checker.release.set()
    return [future.result() for future in futures]


@pytest.mark.parametrize(("batch", "sizes"), [(128, [1, 5]), (3, [1, 3, 2]), (1, [1] * 6)])
def test_waiting_requests_share_a_call(start, checker, queue_up, batch, sizes):
    futures = queue_up(start(batch=batch), [{"text": f"recieve {number}"} for number in range(5)])
    assert [response.json()["corrected"] for response in finish(checker, futures)] == [f"receive {n}" for n in range(5)]
    assert list(map(len, checker.calls)) == sizes


def test_a_result_does_not_depend_on_its_company(client, checker, queue_up):
    options = [{}, {"min_confidence": 0}, {"min_confidence": 0.9}, {"allowed_words": ["recieve"]}, {"scores": True}]
    requests = [{"text": f"recieve then form {number}", **each} for number, each in enumerate(options)]
    alone = [client.correct(**request).json() for request in requests]
    assert [response.json() for response in finish(checker, queue_up(client, requests))] == alone
    assert sorted(map(len, checker.calls[-3:])) == [1, 1, 3]
    assert [checker.thresholds[request["text"]] for request in requests] == [None, 0, 0.9, None, None]


def test_long_documents_neither_delay_nor_crowd_out_short_ones(start, checker, queue_up):
    client = start(queue=1)
    futures = queue_up(client, [{"text": LONG}], "long", LONG)
    assert client.correct(LONG).status_code == 429
    assert client.correct("recieve").json()["corrected"] == "receive"
    assert not futures[0].done()
    assert finish(checker, futures)[0].status_code == 200


def test_a_full_queue_refuses_at_once_and_recovers(start, checker, queue_up):
    client = start(queue=3)
    futures = queue_up(client, [{"text": "recieve"}] * 3)
    refused = client.correct("seperate")
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert client.get("/health").status_code == 200
    assert [response.status_code for response in finish(checker, futures)] == [200] * 3
    assert client.correct("seperate").json()["corrected"] == "separate"


def test_the_queue_is_bounded_by_size_too(client, checker, queue_up):
    text = "a" * 990_000
    futures = queue_up(client, [{"text": text}] * 8, "long", LONG)
    assert client.correct(text).status_code == 429
    assert all(response.json()["corrected"] == text for response in finish(checker, futures))


def test_a_failure_hits_only_its_own_request_and_logs_no_text(client, checker, queue_up, caplog):
    futures = queue_up(client, [{"text": "recieve"}, {"text": "CRASH confidential"}, {"text": "seperate"}])
    with caplog.at_level(logging.DEBUG, "typomine"):
        assert [response.status_code for response in finish(checker, futures)] == [200, 500, 200]
    assert "ValueError" in caplog.text
    assert "confidential" not in caplog.text


def test_a_request_over_its_budget_is_refused_and_its_company_answered(start, checker, queue_up):
    futures = queue_up(start(work_seconds=0.2), [{"text": "ENDLESS"}, {"text": "recieve"}])
    refused, answered = finish(checker, futures)
    assert (refused.status_code, answered.status_code) == (413, 200)
    assert "more than 0.2 seconds" in refused.json()["detail"]


def test_only_an_idle_server_checks_a_sentence_on_its_event_loop(start, checker, queue_up):
    client = start(inline_characters=100)
    client.correct("alone")
    client.correct("long " * 30)
    client.correct("file", filename="a.md")
    queue_up(client, [], "long", LONG)
    client.correct("beside")
    in_lane = [checker.threads[text].startswith("lane") for text in ("alone", "long " * 30, "file", "beside")]
    assert in_lane == [False, True, True, True]


def test_a_long_request_whose_client_has_left_is_not_checked(client, checker, queue_up):
    queue_up(client, [], "long", LONG)
    with type(client)(client.url) as impatient, ThreadPoolExecutor(1) as pool:
        sent = pool.submit(impatient.post, "/v1/correct", json={"text": LONG}, timeout=1)
        client.wait_for_metric('typomine_queue_depth{lane="long"} 1.0')
        assert isinstance(sent.exception(), httpx.ReadTimeout)
    for _ in range(5):  # each takes a turn of the server's loop, in which it can see the connection close
        client.get("/health")
    checker.release.set()
    assert client.correct("next" + LONG).status_code == 200
    assert [call[0][:4] for call in checker.calls] == ["HOLD", "next"]
    assert LONG not in checker.thresholds
