"""Servers on loopback: in a thread with a stand-in checker that tests can hold up, or the real command in a process."""

import re
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import httpx
import pytest

from typomine.budget import check_budget
from typomine.model.findings import Finding, WordScore
from typomine.serve.http.app import create_app
from typomine.serve.http.correction import judge
from typomine.serve.http.limits import Limits
from typomine.serve.http.server import Server, listen, url_of

TYPOS = {
    "recieve": ("receive", 0.99, "nonword"),
    "seperate": ("separate", 0.98, "nonword"),
    "the the": ("the", 0.97, "repeat"),
    "then": ("than", 0.7, "realword"),
    "form": ("from", 0.2, "realword"),
}


def place(text, offset):
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset), offset


class StandIn:
    """Knows a few typos. HOLD in a text blocks its call until `release` is set, ENDLESS works on, and CRASH raises."""

    min_confidence = 0.5

    def __init__(self):
        self.calls = []
        self.thresholds = {}
        self.threads = {}
        self.read_thoroughly = set()
        self.holding = threading.Event()
        self.release = threading.Event()

    def check_many(self, documents, *, min_confidence=None, thorough=False):
        self.calls.append([document.text for document in documents])
        for text, _ in documents:
            self.thresholds[text] = min_confidence
            self.threads[text] = threading.current_thread().name
            if thorough:
                self.read_thoroughly.add(text)
            while "ENDLESS" in text:
                check_budget()
            if "HOLD" in text:
                self.holding.set()
                self.release.wait(30)
            if "CRASH" in text:
                raise ValueError(text)
        least = self.min_confidence if min_confidence is None else min_confidence
        return [[found for found in self._find(*each) if found.confidence >= least] for each in documents]

    def score_many(self, documents):
        return [
            [WordScore(word[0], *place(text, word.start()), 0.1) for word in re.finditer(r"\w+", text)]
            for text, _ in documents
        ]

    def _find(self, text, filename):
        for typo in re.finditer("|".join(TYPOS), text):
            right, confidence, kind = TYPOS[typo[0]]
            where = place(text, typo.start())
            yield Finding(filename or "", *where, typo[0], (right,), confidence, kind, "doc", confidence > 0.9, True)


class Client(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=url, timeout=30, trust_env=False, verify=False, limits=httpx.Limits())
        self.url = url

    def correct(self, text, **options):
        return self.post("/v1/correct", json={"text": text, **options})

    def connect(self):
        return socket.create_connection((self.base_url.host, self.base_url.port), timeout=30)

    def wait_for_metric(self, line):
        deadline = time.monotonic() + 30
        while line not in self.get("/metrics").text.splitlines():
            assert time.monotonic() < deadline, f"the metrics never showed {line}"
            time.sleep(0.01)


@pytest.fixture
def checker():
    return StandIn()


@pytest.fixture
def start(checker):
    """Starts a server around the stand-in, and gives a client for it."""
    with ExitStack() as stack:

        def start_server(api_key=None, origins=(), hosts=(), drain_seconds=0, **bounds):
            limits = Limits(**{"inline_characters": 0} | bounds)  # a text that is held must not hold the event loop
            listener = stack.enter_context(listen("127.0.0.1", 0, may_be_public=False))
            server = Server(create_app(partial(judge, checker), limits, api_key, origins, hosts), limits, drain_seconds)
            thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
            client = stack.enter_context(Client(url_of(listener)))
            client.server = server
            thread.start()
            stack.callback(thread.join, 30)
            stack.callback(client.close)
            stack.callback(setattr, server, "should_exit", True)
            return client

        yield start_server
        checker.release.set()


@pytest.fixture
def client(start):
    return start()


@pytest.fixture(scope="session")
def command():
    return Path(sysconfig.get_path("scripts"), "typomine.exe" if sys.platform == "win32" else "typomine")


@pytest.fixture(scope="session")
def launch(command):
    """Runs `typomine serve` with the shipped model."""

    @contextmanager
    def launch_server(*options):
        with subprocess.Popen(
            [command, "serve", "--port", "0", *options], stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                announced = process.stderr.readline()
                assert announced.startswith("Serving on http://127.0.0.1:"), announced + process.stderr.read()
                with Client(announced.split()[-1]) as client:
                    client.process = process
                    yield client
                process.send_signal(signal.SIGTERM)
                assert process.communicate(timeout=30)[1] == ""
                assert process.returncode == 0
            finally:
                process.kill()

    return launch_server


@pytest.fixture(scope="session")
def shipped(launch):
    with launch() as client:
        yield client
