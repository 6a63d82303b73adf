"""Measures `typomine serve` on loopback and prints a Markdown table. Takes under two minutes.

    python benchmarks/server_load.py [--seconds 8] [--model DIR] [--device cuda] [--against CHECKOUT]

With `--against`, it instead times this checkout and another, with its own shipped model, in alternating turns.
The texts are sentences from the standard library's docstrings, each with one random slip. None is sent twice.
Exits with 1 if any request gets a wrong answer or none.
"""

import argparse
import asyncio
import json
import math
import os
import random
import re
import runpy
import signal
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from itertools import count, cycle
from pathlib import Path
from typing import NamedTuple

import psutil
import uvloop

ROOT = Path(__file__).resolve().parents[1]
runpy.run_path(str(ROOT / "checkout.py"))  # GPU images run it with no install

from typomine.model.checker import Checker  # noqa: E402
from typomine.model.findings import Document, apply  # noqa: E402
from typomine.scan.reports.records import record  # noqa: E402

TURNS = 8
CLIENTS = 64
OVERLOAD = 10
# One load generator cannot offer ten times the rate at which single sentences are served, so overload uses pages.
PAGE_SENTENCES = 200
MOST_CONNECTIONS = 800


def distinct_sentences():
    """Clean sentences, and many different ones with a slip: two letters swapped, one dropped or one doubled."""
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    source = " ".join(" ".join(module.read_text("utf-8") for module in modules).split())
    sentences = sorted(set(re.findall(r'(?<=[."][ "])[A-Z][A-Za-z ,;()]{40,160}\.(?=[ "])', source)))
    pick = random.Random(0)
    slips = {
        sentence[:at] + pick.choice((pair[::-1], pair[0], pair[0] + pair)) + sentence[at + 2 :]
        for sentence in sentences
        for at in range(len(sentence) - 1)
        if (pair := sentence[at : at + 2]).isalpha()
    }
    texts = sorted(slips - set(sentences))
    pick.shuffle(texts)
    return sentences, texts


class Connection:
    """A minimal keep-alive client. A full HTTP library would cost more per request than the server does."""

    @classmethod
    async def open(cls, port):
        self = cls()
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", port)
        self.closing = False
        return self

    async def correct(self, text):
        body = json.dumps({"text": text}).encode()
        head = b"POST /v1/correct HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: %d"
        self.writer.write(head % len(body) + b"\r\n\r\n" + body)
        reply = await self.reader.readuntil(b"\r\n\r\n")
        self.closing = b"connection: close" in reply
        return int(reply[9:12]), await self.reader.readexactly(int(re.search(rb"content-length: (\d+)", reply)[1]))


@contextmanager
def server(*options, checkout=ROOT):
    command = [sys.executable, "-P", "-c", "from typomine.cli import main; main()", "serve", "--port", "0", *options]
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        Path(folder, "typomine").symlink_to(checkout.resolve())  # a checkout's root is the package
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, (folder, os.getenv("PYTHONPATH"))))}
        process = stack.enter_context(psutil.Popen(command, stderr=subprocess.PIPE, text=True, env=environment))
        try:
            announced = process.stderr.readline()
            if not announced.startswith("Serving on"):
                raise SystemExit(announced + process.stderr.read())
            process.port = int(announced.rpartition(":")[2])
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Run:
    """Every request of one phase, by the status that it got."""

    def __init__(self):
        self.latencies = defaultdict(list)
        self.answers = []
        self.started = time.perf_counter()

    @property
    def seconds(self):
        return time.perf_counter() - self.started

    async def send(self, connection, text):
        sent = time.perf_counter()
        try:
            status, body = await asyncio.wait_for(connection.correct(text), 60)
        except (OSError, asyncio.IncompleteReadError):
            status, connection.closing = "lost", True
        self.latencies[status].append(time.perf_counter() - sent)
        if status == 200:
            self.answers.append((text, body))

    @property
    def unanswered(self):
        return sum(map(len, self.latencies.values())) - len(self.answers)

    def finish(self):
        self.rate = len(self.answers) / self.seconds
        return self


async def in_turn(port, texts, clients, seconds):
    """Each client sends its next text as soon as it has an answer, until time is up or the server stops."""

    async def client(connection):
        while run.seconds < seconds and not connection.closing:
            await run.send(connection, next(texts))
        connection.writer.close()

    connections = [await Connection.open(port) for _ in range(clients)]
    run = Run()
    await asyncio.gather(*map(client, connections))
    return run.finish()


async def at_rate(process, texts, rate, seconds):
    """Sends at a fixed rate whatever the server does, and reads its memory every second."""

    async def client(connection):
        while not connection.closing and (text := await due.get()) is not None:
            await run.send(connection, text)
        connection.writer.close()

    due = asyncio.Queue()
    connections = [await Connection.open(process.port) for _ in range(MOST_CONNECTIONS)]
    clients = asyncio.gather(*map(client, connections))
    run, offered, megabytes = Run(), 0, []
    while run.seconds < seconds:
        while offered < run.seconds * rate and due.qsize() < MOST_CONNECTIONS:
            due.put_nowait(next(texts))
            offered += 1
        if run.seconds > len(megabytes):
            megabytes.append(round(process.memory_info().rss / 2**20))
        await asyncio.sleep(0.005)
    sent_rate = (offered - due.qsize()) / run.seconds
    for _ in connections:
        due.put_nowait(None)
    await clients
    return run.finish(), sent_rate, megabytes


async def measure(seconds, options):
    clean, slips = distinct_sentences()
    sentences = iter(slips)
    pick = random.Random(1)
    pages = ("\n".join(pick.choices(clean, k=PAGE_SENTENCES - 5) + pick.choices(slips, k=5)) for _ in count())
    runs = {}
    with server("--max-batch", "1", *options) as process:
        unbatched = runs[f"{CLIENTS} clients, batching off"] = await in_turn(process.port, sentences, CLIENTS, seconds)
    with server(*options) as process:
        port = process.port
        batched = runs[f"{CLIENTS} clients, batching on"] = await in_turn(port, sentences, CLIENTS, seconds)
        runs["a lone sentence"] = await in_turn(port, sentences, 1, seconds / 2)
        beside = await asyncio.gather(in_turn(port, sentences, 1, seconds / 2), in_turn(port, pages, 16, seconds / 2))
        runs["a lone sentence while 16 clients send pages"] = beside[0]
        capacity = runs["16 clients, pages"] = await in_turn(port, pages, 16, seconds / 2)
        runs["overload, pages"], sent_rate, megabytes = await at_rate(
            process, pages, OVERLOAD * capacity.rate, seconds * 2.5
        )
        asyncio.get_running_loop().call_later(1, process.send_signal, signal.SIGTERM)
        runs[f"{CLIENTS} clients, SIGTERM after 1 s"] = await in_turn(port, sentences, CLIENTS, 30)
        status = process.wait(30)
    refusal = statistics.median(runs["overload, pages"].latencies[429] or [math.nan])
    notes = [
        f"Batching gives {batched.rate / unbatched.rate:.1f}x the throughput, on {os.cpu_count()} cores.",
        f"Overload sent {sent_rate:.0f} pages a second, {sent_rate / capacity.rate:.1f}x what can be served.",
        f"The median refusal took {refusal * 1000:.1f} ms.",
        f"Memory under overload, second by second: {', '.join(map(str, megabytes))} MB.",
        f"After SIGTERM the server exited with {status}.",
    ]
    return runs, notes


class Turn(NamedTuple):
    rate: float
    median_ms: float
    processor_ms: float  # of the server, for each answer; steadier than the others on a busy machine


async def take_turn(process, texts, clients, seconds):
    before = sum(process.cpu_times()[:2])
    run = await in_turn(process.port, texts, clients, seconds)
    if run.unanswered:
        raise SystemExit(f"{run.unanswered} requests got no answer")
    processor = (sum(process.cpu_times()[:2]) - before) / len(run.answers)
    return Turn(run.rate, statistics.median(run.latencies[200]) * 1000, processor * 1000)


async def compare(seconds, ours, theirs):
    """Short turns in alternating order, so that a change in the machine's speed hits both servers alike."""
    _, slips = distinct_sentences()
    texts = {ours: cycle(slips), theirs: cycle(slips)}
    print("| load | measure | this checkout | the other | ratio |", "|---|---|--:|--:|--:|", sep="\n")
    for load, clients in (("a lone sentence", 1), (f"{CLIENTS} clients", CLIENTS)):
        turns = {ours: [], theirs: []}
        for number in range(1 + TURNS):
            for process in (ours, theirs) if number % 2 else (theirs, ours):
                turns[process].append(await take_turn(process, texts[process], clients, seconds / TURNS))
        # The first turn warms up.
        medians = (map(statistics.median, zip(*each[1:], strict=True)) for each in turns.values())
        for name, this, other in zip(("answers a second", "p50, ms", "processor time, ms"), *medians, strict=True):
            print(f"| {load} | {name} | {this:,.2f} | {other:,.2f} | {this / other:.2f} |")


def right_answer(text, findings):
    return {
        "corrected": apply(text, (finding for finding in findings if finding.fixable)),
        "findings": [record(finding) | {"offset": finding.offset} for finding in findings],
    }


def wrong_answers(checker, answers):
    expected = checker.check_many([Document(text) for text, _ in answers])
    return sum(
        json.loads(body) != right_answer(text, found) for (text, body), found in zip(answers, expected, strict=True)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=8, help="length of a throughput phase")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="another checkout to time side by side")
    arguments = parser.parse_args()
    if arguments.against and not (arguments.against / "cli.py").is_file():
        parser.error(f"{arguments.against} is not a checkout of typomine")
    options = ["--device", arguments.device, *(["--model", arguments.model] if arguments.model else [])]
    if arguments.against:
        with server(*options) as ours, server("--device", arguments.device, checkout=arguments.against) as theirs:
            return uvloop.run(compare(arguments.seconds, ours, theirs))
    runs, notes = uvloop.run(measure(arguments.seconds, options))

    checker = Checker(arguments.model, device=arguments.device)
    print("| load | answers a second | p50, ms | p99, ms | answered | refused (429) | wrong or lost |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    faults = 0
    for name, run in runs.items():
        centiles = statistics.quantiles(run.latencies[200], n=100, method="inclusive")
        answered, refused = len(run.answers), len(run.latencies[429])
        bad = run.unanswered - refused + wrong_answers(checker, run.answers)
        faults += bad
        times = f"{centiles[49] * 1000:,.1f} | {centiles[98] * 1000:,.1f}"
        print(f"| {name} | {run.rate:,.0f} | {times} | {answered:,} | {refused:,} | {bad} |")
    print("", *(f"- {note}" for note in notes), sep="\n")
    raise SystemExit(1 if faults else 0)


if __name__ == "__main__":
    main()
