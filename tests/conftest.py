import os
import runpy
import shutil
import subprocess
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest

if not find_spec("typomine"):  # GPU images run the tests with no install
    runpy.run_path(str(Path(__file__).parents[1] / "checkout.py"))

from typomine.data_pipeline.history.commits import choose_commits, read_changes
from typomine.data_pipeline.mining.miner import mine


class Repository:
    def __init__(self, path, *options):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "-q", "-b", "main", *options)

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", "-C", self.path, *identity, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout

    def commit(self, message, files):
        for name, content in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "-A")
        self.git("commit", "-qm", message)
        return self.git("rev-parse", "HEAD").strip()

    def pairs(self, silent=0):
        self.dropped = Counter()
        git_dir = self.path / ".git"
        changes = read_changes(git_dir, choose_commits(git_dir, "HEAD", silent), self.dropped)
        return mine(changes, self.path.name, self.dropped)


@pytest.fixture
def make_repository(tmp_path):
    return lambda name, *options: Repository(tmp_path / name, *options)


@pytest.fixture
def repository(make_repository):
    return make_repository("project")


@pytest.fixture
def make_fixed(make_repository):
    """A repository whose last commit fixes one misspelling."""

    def make(name="project", wrong="recieve", right="receive"):
        repository = make_repository(name)
        repository.commit("Start", {"a.py": f"# We {wrong} the data here.\nx = 1\n"})
        repository.head = repository.commit("Fix a typo", {"a.py": f"# We {right} the data here.\nx = 1\n"})
        return repository

    return make


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    from playwright.sync_api import expect, sync_playwright  # GPU images run the model's tests without it

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach only the test's own server.
        arguments = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=arguments)


@pytest.fixture
def page(browser):
    with browser.new_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors
