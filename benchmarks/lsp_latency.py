"""How long the language server takes to answer an edit in the first 2,000 lines of a file.

usage: python benchmarks/lsp_latency.py FILE...
"""

import asyncio
import statistics
import sys
import time
from pathlib import Path

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

LINES, EDITS = 2000, 40


async def measure(paths: list[Path]) -> None:
    client, answers = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: answers.put_nowait(params))
    await client.start_io(str(Path(sys.executable).with_name("typomine")), "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    [server] = psutil.Process().children()
    for path in paths:
        uri, lines = path.resolve().as_uri(), path.read_text().splitlines(keepends=True)[:LINES]
        item = types.TextDocumentItem(uri, "", 0, "".join(lines))
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await answers.get()
        waits, spent = [], sum(server.cpu_times()[:2])
        for version in range(1, EDITS + 1):
            lines[len(lines) // 2] = f"# {'We will recieve the data from the server.'[:version]}\n"  # typomine:ignore
            change = types.TextDocumentContentChangeWholeDocument("".join(lines))
            started, document = time.perf_counter(), types.VersionedTextDocumentIdentifier(version, uri)
            client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
            await answers.get()
            waits.append(1000 * (time.perf_counter() - started))
        spent = 1000 * (sum(server.cpu_times()[:2]) - spent) / EDITS
        print(f"{path}: median {statistics.median(waits):.0f} ms, most {max(waits):.0f} ms; {spent:.0f} ms of CPU each")
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()


if __name__ == "__main__":
    asyncio.run(measure([Path(name) for name in sys.argv[1:]]))
