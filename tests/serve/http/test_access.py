import socket

import pytest

from typomine.commands.serve import serve as command
from typomine.errors import TypomineError
from typomine.serve.http.server import listen


def serve(*arguments):
    command.main(arguments, standalone_mode=False)


class WouldListen(Exception):
    pass


@pytest.fixture
def no_sockets(monkeypatch):
    """Stops the command where it would bind, so that these tests never open a public port."""

    def refuse(address, family):
        raise WouldListen(address[0])

    monkeypatch.setattr(socket, "create_server", refuse)
    monkeypatch.delenv("TYPOMINE_API_KEY", raising=False)


@pytest.mark.parametrize("host", ["0.0.0.0", "0", "::"])
def test_a_public_address_is_refused_without_a_key(no_sockets, host):
    with pytest.raises(TypomineError, match=r"TYPOMINE_API_KEY.*--no-auth"):
        serve("--host", host)


@pytest.mark.parametrize(
    ("options", "address"),
    [
        ([], "127.0.0.1"),
        (["--host", "localhost"], "127.0.0.1"),
        (["--host", "::1"], "::1"),
        (["--host", "0.0.0.0", "--api-key", "key"], "0.0.0.0"),
        (["--host", "0.0.0.0", "--no-auth"], "0.0.0.0"),
    ],
)
def test_addresses_that_may_be_bound(no_sockets, options, address):
    with pytest.raises(WouldListen, match=address):
        serve(*options)


@pytest.mark.parametrize("key", ["", " \n", "schlüssel"])
def test_an_unusable_key_is_an_error(no_sockets, monkeypatch, key):
    monkeypatch.setenv("TYPOMINE_API_KEY", key)
    with pytest.raises(TypomineError, match="API key"):
        serve()


def test_a_port_in_use_is_named():
    with listen("127.0.0.1", 0, may_be_public=False) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(TypomineError, match=f"port {port}"):
            serve("--port", str(port))


def test_the_key_guards_checking_and_metrics(start):
    client = start(api_key="right")

    def statuses(**how):
        responses = (
            client.post("/v1/correct", json={"text": ""}, **how),
            client.post("/v1/correct/batch", json={"documents": []}, **how),
            client.post("/v2/check", data={"text": ""}, **how),
            client.get("/v2/check", params={"text": ""}, **how),
            client.get("/metrics", **how),
        )
        return {response.status_code for response in responses}

    assert statuses() == statuses(auth=("right", "wrong")) == {401}
    for wrong in (b"Bearer wrong", b"Bearer", b"right", b"Bearer \xff", b"Basic \xff", b"Basic a"):
        assert statuses(headers={"Authorization": wrong}) == {401}
    assert statuses(headers={"Authorization": "bearer right"}) == statuses(auth=("anyone", "right")) == {200}
    assert client.post("/v2/check", data={"text": "", "apiKey": "right"}).status_code == 200
    assert client.post("/v2/check", data={"text": "", "apiKey": "wröng"}).status_code == 401
    for path in ("/", "/page/script.js", "/health", "/ready", "/docs", "/openapi.json", "/v2/languages"):
        assert client.get(path).status_code == 200


@pytest.mark.parametrize(
    "host", ["evil.example", "evil.example:8000", "localhost.evil.example", "127.0.0.1.evil.example", "[", ":80"]
)
def test_without_a_key_a_foreign_host_is_refused(client, checker, host):
    headers = {"Host": host}
    posts = [client.post(path, json={"text": "a"}, headers=headers) for path in ("/v1/correct", "/v2/check")]
    gets = [client.get(path, headers=headers) for path in ("/", "/metrics", "/v2/check?text=a")]
    assert all(response.status_code == 400 and "--allow-host" in response.text for response in posts + gets)
    assert checker.calls == []


def test_addresses_and_the_names_given_are_not_foreign(start):
    client = start(hosts=["Typos.example:8080", "https://other.example/"])
    for host in (
        "LOCALHOST",
        "localhost.:1",
        "127.0.0.1",
        "[::1]:80",
        "192.0.2.7:80",
        "typos.example",
        "other.example",
    ):
        assert client.get("/health", headers={"Host": host}).status_code == 200
    assert start(api_key="right").get("/health", headers={"Host": "any.example"}).status_code == 200
