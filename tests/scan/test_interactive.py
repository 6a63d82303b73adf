import fcntl
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
from pathlib import Path

import pytest

ONE = "The client will recieve the data from the server.\n"
TWO = "Keep the two lists in seperate files.\n"
FIXED = ONE.replace("recieve", "receive")
WORDS = Path("typomine-words.txt")


class Terminal:
    """`typomine scan --interactive` on a pseudo-terminal."""

    def __init__(self, executable):
        self.master, slave = pty.openpty()

        def take_terminal():
            fcntl.ioctl(0, termios.TIOCSCTTY, 0)
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        command = [executable, "scan", "--interactive", "--workers", "1"]
        self.process = subprocess.Popen(command, start_new_session=True, preexec_fn=take_terminal, **streams)
        os.close(slave)

    def read(self, until):
        shown = b""
        while until.encode() not in shown:
            assert select.select([self.master], [], [], 60)[0], shown
            shown += os.read(self.master, 4096)
        return re.sub(r"\x1b\[\d+m", "", shown.decode()).replace("\r\n", "\n")

    def by_lines(self):
        return bool(termios.tcgetattr(self.master)[3] & termios.ICANON)

    def press(self, key):
        """Answer the next question with one key and no Enter, and give what was shown."""
        shown = self.read("quit: ")
        while self.by_lines() and self.process.poll() is None:
            time.sleep(0.005)
        os.write(self.master, key.encode())
        return shown

    def type(self, line):
        self.read("Replace with")
        os.write(self.master, line.encode() + b"\n")


@pytest.fixture
def terminal(project, executable):
    project.write({"a.md": f"First line.\n\n{ONE}Next \x1b[2J line.\n{TWO}", "b.md": ONE + TWO, "c.md": ONE})
    opened = Terminal(executable)
    yield opened
    opened.process.kill()
    opened.process.wait()
    os.close(opened.master)


def test_single_keys_in_a_terminal(terminal):
    shown = terminal.press("y")
    assert "[1/5] a.md:3:17: recieve -> receive" in shown
    assert f"    1 | First line.\n    2 | \n    3 | {ONE}" in shown
    assert "    4 | Next \\x1b[2J line.\n" in shown
    assert "[2/5]" in terminal.press("e")
    terminal.type("différent")
    assert "[3/5] b.md" in terminal.press("u")
    assert "[2/5] a.md" in terminal.press("a")
    assert "replace all 2" in terminal.press("r")
    terminal.type("")
    assert "3 fixed; no findings left" in terminal.read("scanned")
    assert terminal.process.wait(30) == 0
    assert Path("a.md").read_text().endswith(f"{FIXED}Next \x1b[2J line.\n{TWO}")
    assert [Path(name).read_text() for name in ("b.md", "c.md", WORDS)] == [FIXED + TWO, FIXED, "seperate\n"]


@pytest.mark.parametrize(("key", "code"), [("\x03", 130), ("\x04", 1), ("q", 1)])
def test_leaving_keeps_the_answers_and_restores_the_terminal(terminal, key, code):
    terminal.press("y")
    terminal.press(key)
    assert terminal.process.wait(30) == code
    assert terminal.by_lines()
    assert FIXED in Path("a.md").read_text()


def test_a_file_that_is_edited_meanwhile_is_left_alone(project, terminal):
    terminal.press("n")
    project.write({"a.md": "Rewritten.\n"})
    terminal.press("y")
    shown = terminal.press("q")
    assert "a.md: not fixed: it changed after it was read" in shown
    assert "[3/5] b.md" in shown
    assert terminal.process.wait(30) == 2
    assert Path("a.md").read_text() == "Rewritten.\n"


def test_answers_from_a_pipe(project, typomine, places):
    project.write({"a.md": ONE + TWO + TWO, "b.md": ONE + ONE, "c.md": ONE})
    assert typomine("scan", "--interactive", stdin=b"what\ny\na\nf\nq\n").code == 1
    assert Path("a.md").read_text() == FIXED + TWO + TWO
    assert WORDS.read_text() == "seperate\n"
    assert places() == [("b.md", 1), ("b.md", 2), ("c.md", 1)]


def test_undoing_everything_leaves_every_byte_as_it_was(project, typomine):
    files = {"a.md": (ONE + TWO).replace("\n", "\r\n").encode("utf-16"), "b.md": ONE.encode(), "c.md": TWO.encode()}
    project.write(files)
    run = typomine("scan", "--interactive", stdin=b"r\nget\nn\nu\ny\nu\nu\nf\nu\nn\nn\na\nu\nq\n")
    assert "4 findings in 3 files" in run.err
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == files


def test_replacing_all_keeps_each_case_and_stays_out_of_code(project, typomine):
    program = f"# {ONE}# Recieve the data from the server first.\nprint('We will recieve the data from the server')\n"
    project.write({"a.py": program})
    run = typomine("scan", "--interactive", stdin=b"r\nfetch\nq\n")
    assert Path("a.py").read_text() == program.replace("recieve", "fetch", 1).replace("Recieve", "Fetch")
    assert "This changes a string." in run.err


def test_allowing_a_valid_word_allows_only_its_phrase(project, typomine, places):
    text = "Ask the master first.\n\nAsk the master first.\n\nThe master decides.\n"
    project.write({"typomine.toml": 'corrections = { master = "main" }', "a.md": text})
    assert "1 finding in 1 file" in typomine("scan", "--interactive", stdin=b"a\nq\n").err
    assert WORDS.read_text() == "the master first\n"
    assert places() == [("a.md", 5)]
