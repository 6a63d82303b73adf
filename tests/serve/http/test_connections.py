"""Limits, slow and vanishing clients, and shutdown, seen from a plain socket."""

import http.client
import json
import logging
import socket
import threading
import time
from contextlib import ExitStack, suppress

import pytest

from typomine.serve.http import guard


def head(length, extra=""):
    return f"POST /v1/correct HTTP/1.1\r\nHost: localhost\r\n{extra}Content-Length: {length}\r\n\r\n".encode()


def request(text, extra=""):
    body = json.dumps({"text": text}).encode()
    return head(len(body), extra) + body


def answer(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_large_body_is_refused_before_it_is_sent(client):
    with client.connect() as connection:
        connection.sendall(head(10**10))
        assert answer(connection)[0] == 413


@pytest.mark.parametrize("path", ["/v1/correct", "/v1/correct/batch", "/v2/check"])
def test_a_chunked_body_is_bounded_too(start, path):
    response = start(body_bytes=1000).post(path, content=iter([b" " * 600] * 2))
    assert response.status_code == 413
    assert "1000 bytes" in response.text


def test_documents_are_bounded(start):
    client = start(documents=2)
    statuses = [client.post("/v1/correct/batch", json={"documents": ["a"] * count}).status_code for count in (2, 3)]
    assert statuses == [200, 413]


def test_headers_are_bounded(client):
    with client.connect() as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nLong: ".ljust(64 * 1024 + 1, b"a"))
        assert answer(connection)[0] == 400


def test_an_offer_to_upgrade_is_declined_and_the_body_read(client):
    offer = "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n"
    with client.connect() as connection:
        for _ in range(2):
            connection.sendall(request("recieve", offer))
            assert json.loads(answer(connection)[1])["corrected"] == "receive"


def test_slow_clients_stall_nobody_and_are_dropped(start):
    client = start(client_seconds=1)
    with client.connect() as silent, client.connect() as slow_head, client.connect() as slow_body:
        slow_head.sendall(b"POST /v1/correct HTTP/1.1\r\nHo")
        slow_body.sendall(request("recieve")[:-3])
        assert client.correct("recieve").status_code == 200
        assert answer(slow_body)[0] == 408
        assert silent.recv(1) == slow_head.recv(1) == b""


def test_a_client_that_never_reads_is_dropped(start):
    client = start(client_seconds=1, body_bytes=2**25)
    with client.connect() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        connection.sendall(request(" " * 2**24))
        assert connection.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: not client.server.server_state.connections)


def test_a_client_is_not_dropped_while_the_model_is_slow(start, checker):
    client = start(client_seconds=1)
    with client.connect() as patient:
        patient.sendall(request("HOLD"))
        assert checker.holding.wait(30)
        with client.connect() as silent:
            assert silent.recv(1) == b""
        checker.release.set()
        assert answer(patient)[0] == 200


def test_stalled_uploads_hold_bounded_memory_and_small_requests_pass(start, monkeypatch):
    monkeypatch.setattr(guard, "UPLOADS", 2)
    client = start(body_bytes=20_000)
    large = "a" * 19_000
    with ExitStack() as stack:
        for _ in range(3):
            stack.enter_context(client.connect()).sendall(head(20_000) + b" " * 15_000)
        wait_until(lambda: client.correct(large).status_code == 429)
        assert client.correct("recieve").status_code == 200
    wait_until(lambda: client.correct(large).status_code == 200)


def test_dropped_connections_are_no_error(client, checker, caplog):
    logging.getLogger("uvicorn.error").addHandler(caplog.handler)
    for sent in (request("recieve")[:-3], request("HOLD"), b"\x00 not HTTP\r\n\r\n"):
        with client.connect() as connection:
            connection.sendall(sent)
    assert checker.holding.wait(30)
    checker.release.set()
    assert client.correct("recieve").status_code == 200
    client.wait_for_metric('typomine_requests_total{route="/v1/correct",status="400"} 1.0')
    assert not caplog.records


def test_shutdown_answers_running_queued_and_half_sent_requests(client, checker):
    def refuses_connections():
        with suppress(ConnectionError), client.connect():
            return False
        return True

    with client.connect() as running, client.connect() as queued, client.connect() as half, client.connect() as idle:
        running.sendall(request("HOLD"))
        assert checker.holding.wait(30)
        queued.sendall(request("recieve"))
        half.sendall(request("recieve")[:-3])
        client.wait_for_metric('typomine_queue_depth{lane="short"} 1.0')
        client.server.should_exit = True
        wait_until(refuses_connections)
        idle.sendall(request("recieve"))
        half.sendall(request("recieve")[-3:])
        checker.release.set()
        assert [answer(connection)[0] for connection in (running, queued, half, idle)] == [200] * 4


def test_shutdown_answers_connections_that_still_wait_in_the_backlog(client):
    stalled, resume = threading.Event(), threading.Event()

    def stall_then_stop():
        stalled.set()
        resume.wait(30)
        client.server.should_exit = True
        time.sleep(0.2)  # past uvicorn's next tick, so that it stops at once

    assert client.get("/health").status_code == 200
    client.server.servers[0].get_loop().call_soon_threadsafe(stall_then_stop)
    assert stalled.wait(30)
    with ExitStack() as stack:
        connections = [stack.enter_context(client.connect()) for _ in range(50)]
        for connection in connections:
            connection.sendall(request("recieve"))
        resume.set()
        assert [answer(connection)[0] for connection in connections] == [200] * 50


def test_while_draining_it_is_not_ready_but_still_answers(start):
    client = start(drain_seconds=30)
    assert client.get("/ready").status_code == 200
    client.server.should_exit = True
    wait_until(lambda: client.get("/ready").status_code == 503)
    assert client.get("/health").status_code == client.correct("recieve").status_code == 200
    client.server.force_exit = True
