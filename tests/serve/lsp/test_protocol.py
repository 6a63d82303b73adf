import json
import subprocess
from contextlib import ExitStack
from threading import Timer

import pytest

ONE = "The client will recieve the data from the server.\n"
TWO = "Keep the two lists in seperate files.\n"


class Editor:
    def __init__(self, process, folder, capabilities):
        self.process, self.folder, self.notices = process, folder, []
        self.request("initialize", processId=None, rootUri=folder.as_uri(), capabilities=capabilities)
        self.send("initialized")

    def send(self, method, id=None, **params):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self, wanted):
        while True:
            length = int(self.process.stdout.readline().split()[1])
            while self.process.stdout.readline().strip():
                pass
            message = json.loads(self.process.stdout.read(length))
            if message.get("method") == "window/showMessage":
                self.notices.append(message["params"]["message"])
            if message.get("method") == wanted:
                return message

    def request(self, method, **params):
        self.send(method, 1, **params)
        return self.receive(None)["result"]

    def published(self):
        return self.receive("textDocument/publishDiagnostics")["params"]

    def lines(self):
        return [found["range"]["start"]["line"] for found in self.published()["diagnostics"]]

    def open(self, name, text):
        self.document = {"uri": name if ":" in name else (self.folder / name).as_uri()}
        self.send("textDocument/didOpen", textDocument=self.document | {"languageId": "", "version": 0, "text": text})

    def change(self, version, text):
        self.send(
            "textDocument/didChange", textDocument=self.document | {"version": version}, contentChanges=[{"text": text}]
        )

    def actions(self, line, character=0, only=None):
        place = {"start": {"line": line, "character": character}, "end": {"line": line, "character": 99}}
        context = {"diagnostics": []} | ({"only": only} if only else {})
        return self.request("textDocument/codeAction", textDocument=self.document, range=place, context=context)


@pytest.fixture
def start(repository, environment, tmp_path):
    with ExitStack() as stack:

        def started(folder=repository.path, **capabilities):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            process = stack.enter_context(subprocess.Popen(["typomine", "lsp"], cwd=tmp_path, env=environment, **pipes))
            (deadline := Timer(120, process.kill)).start()
            stack.callback(deadline.cancel)
            return Editor(process, folder, capabilities)

        yield started


def test_it_agrees_with_a_scan(repository, start, environment):
    def scan(*options):
        return subprocess.run(["typomine", "scan", *options], cwd=repository.path, env=environment, capture_output=True)

    # The tree's own word is no typo, though it would be in a file that is checked alone.
    own = {f"lib/{number}.py": f"def occured(x):\n    return occured(x - {number})\n" for number in range(30)}
    repository.commit("Start", own | {"a b é.md": TWO, "typomine.toml": "baseline = 'known.json'"})
    scan("--write-baseline", "known.json")
    text = f"{TWO}\n{ONE}\nCall occured with the rest of the list.\n"
    editor = start()
    editor.open("a b é.md", text)
    lines = editor.lines()
    repository.commit("Save", {"a b é.md": text, "node_modules/a.md": ONE})
    assert lines == [json.loads(row)["line"] - 1 for row in scan("--format", "json").stdout.splitlines()]
    assert 2 in lines and 0 not in lines
    editor.send("textDocument/didClose", textDocument=editor.document)
    while editor.lines():  # the save may have caused another check
        pass
    for name, wanted in (("node_modules/a.md", []), (".git/COMMIT_EDITMSG", [0]), ("untitled:1", [0])):
        editor.open(name, ONE)
        while (published := editor.published())["uri"] != editor.document["uri"]:
            pass
        assert [found["range"]["start"]["line"] for found in published["diagnostics"]] == wanted
    editor.request("shutdown")
    editor.send("exit")
    assert (editor.process.wait(30), editor.notices) == (0, [])


@pytest.mark.parametrize(("encoding", "column"), [("utf-8", 24), ("utf-16", 20), ("utf-32", 19)])
def test_positions(start, encoding, column):
    editor = start(general={"positionEncodings": [encoding]})
    editor.open("a.md", f"\ufeff😀 {ONE[:-1]}\r\n\f\rAlso:\n\u2028😀 {ONE}")
    places = [(found["range"]["start"], found["range"]["end"]) for found in editor.published()["diagnostics"]]
    assert places == [({"line": line, "character": column}, {"line": line, "character": column + 7}) for line in (0, 3)]


def test_stale_checks_are_dropped_and_actions_are_for_the_newest_text(start):
    editor = start(workspace={"workspaceEdit": {"documentChanges": True}})
    editor.open("a.md", ONE)
    for version in range(1, 51):
        editor.change(version, "\n" * version + ONE)
    versions = []
    while 50 not in versions:
        versions.append((published := editor.published())["version"])
        assert published["diagnostics"][0]["range"]["start"]["line"] == versions[-1]
    assert len(versions) < 50
    editor.change(51, TWO)
    [change] = editor.actions(0)[0]["edit"]["documentChanges"]
    assert (change["textDocument"]["version"], change["edits"][0]["newText"]) == (51, "separate")


def test_the_actions_offered(repository, start):
    repository.commit("Start", {"typomine.toml": "corrections = { master = ['main', 'primary'] }"})
    editor = start()
    editor.open("a.py", f"# Ask the master first.\nmaster_list = 1\nx = 1\n# {ONE}")
    fix_all = "Fix all that is safe (1 change)"
    allow = "Allow 'the master first' in this project"
    titles = ["Change 'master' to 'main'", "Change 'master' to 'primary'", allow, fix_all]
    assert [action["title"] for action in editor.actions(0)] == titles
    assert editor.actions(1)[0]["title"] == "Change 'master' to 'main' (changes an identifier or other code)"
    assert editor.actions(2) == []
    assert [action["title"] for action in editor.actions(2, only=["source.fixAll"])] == [fix_all]
    command = editor.actions(0, only=["quickfix"])[-1]["command"]
    editor.request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])
    assert editor.lines() == [1, 3]
    assert (repository.path / "typomine-words.txt").read_text() == "the master first\n"


def test_fix_all_leaves_what_the_project_depends_on(repository, start):
    repository.commit("Start", {"b.md": "See [this](a.md#how-we-recieve-the-data).\n"})
    editor = start()
    editor.open("a.md", f"# How we recieve the data\n\n{ONE}")
    assert editor.lines() == [0, 2]
    [action] = editor.actions(0, only=["source"])
    assert [edit["range"]["start"]["line"] for edit in action["edit"]["changes"][editor.document["uri"]]] == [2]


def test_it_follows_the_settings_also_outside_a_repository(start, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    editor = start(folder)
    editor.open("new/a.md", ONE + TWO)
    assert editor.lines() == [0, 1]
    (folder / "typomine.toml").write_text("words = [")
    assert editor.lines() == []
    editor.change(1, TWO + ONE)
    assert editor.lines() == []
    [notice] = editor.notices
    assert "typomine.toml is not valid TOML" in notice
    (folder / "typomine.toml").rename(folder / "unread")
    assert editor.lines() == [0, 1]
    editor.request("workspace/executeCommand", command="typomine.allow", arguments=[editor.document["uri"], "recieve"])
    assert editor.lines() == [0]
    assert (folder / "typomine-words.txt").exists()
