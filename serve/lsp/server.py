"""The protocol's side: which buffers are open, which are due for a check, and what is said about them."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import PyglsError
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from typomine import __version__
from typomine.errors import TypomineError
from typomine.scan.reports.escaping import printable
from typomine.scan.settings.word_list import add_entry
from typomine.serve.lsp.actions import ALLOW, FIX_ALL, QUICK_FIX, Presentation
from typomine.serve.lsp.buffers import Buffer, BufferChecker

POLL_SECONDS = 1.0  # many clients cannot watch files for a server, and looking at a few costs little


class TypoServer(LanguageServer):
    def __init__(self, checker: BufferChecker) -> None:
        # Whole texts, since pygls counts lines its own way when it applies a partial change.
        super().__init__("typomine", __version__, types.TextDocumentSyncKind.Full)
        self._checker = checker
        self._thread = ThreadPoolExecutor(1)
        self._buffers: dict[str, Buffer] = {}
        self._shown: dict[str, Presentation] = {}
        self._due: dict[str, None] = {}  # the one that was edited last comes last
        self._wake = asyncio.Event()
        self._told: set[str] = set()
        self._task: asyncio.Task[None] | None = None

    def start_checking(self) -> None:
        self._task = self._task or asyncio.create_task(self._check_for_ever())

    def changed(self, uri: str) -> None:
        named = to_fs_path(uri)
        if named is None and not uri.startswith("untitled:"):  # a view of something, such as an old revision
            return
        path = Path(named) if named and Path(named).name else None
        document = self.workspace.get_text_document(uri)
        self._buffers[uri] = Buffer(
            path, self._folder_of(path) if path else Path.cwd(), document.source, document.version
        )
        self._due.pop(uri, None)
        self._due[uri] = None
        self._wake.set()

    def closed(self, uri: str) -> None:
        for by_uri in (self._buffers, self._shown, self._due):
            by_uri.pop(uri, None)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        if not (shown := await self._current(params.text_document.uri)):
            return []
        only = params.context.only
        actions = list(shown.quick_fixes(params.range)) if not only or QUICK_FIX in only else []
        wants_all = any(f"{FIX_ALL}.".startswith(f"{kind}.") for kind in only) if only else bool(actions)
        if wants_all and shown.safe_fixes is None and any(finding.sure for finding in shown.checked.findings):
            shown.safe_fixes = await self._in_thread(lambda: self._checker.safe_fixes(shown.checked.buffer))
        if wants_all and shown.safe_fixes:
            actions.append(shown.fix_all(shown.safe_fixes))
        return actions

    async def allow(self, uri: str, entry: str) -> None:
        shown = await self._current(uri)
        if shown is None or shown.checked.buffer.path is None:
            raise TypomineError(f"{uri} is not an open file")
        add_entry(shown.checked.project, entry)
        await self._follow_disk()

    def tell(self, notice: str) -> None:
        self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, printable(f"typomine: {notice}")))

    def _folder_of(self, path: Path) -> Path:
        uris = [self.workspace.root_uri, *(folder.uri for folder in self.workspace.folders.values())]
        roots = (Path(root) for uri in uris if uri and (root := to_fs_path(uri)))
        return next(filter(path.is_relative_to, roots), path.parent)

    async def _check_for_ever(self) -> None:
        while True:
            await self._reporting_faults(self._check(self._due.popitem()[0]) if self._due else self._idle())

    async def _reporting_faults(self, step: Coroutine[None, None, object]) -> None:
        try:
            await step
        except Exception as error:  # one text must not end the checking of all
            self.report_server_error(error, PyglsError)

    async def _idle(self) -> None:
        self._wake.clear()
        try:
            await asyncio.wait_for(self._wake.wait(), POLL_SECONDS)
        except TimeoutError:
            await self._follow_disk()

    async def _follow_disk(self) -> None:
        if await self._in_thread(self._checker.refreshed):
            self._due = dict.fromkeys([*(uri for uri in self._buffers if uri not in self._due), *self._due])
            self._wake.set()

    async def _current(self, uri: str) -> Presentation | None:
        shown = self._shown.get(uri)
        return shown if shown and shown.checked.buffer is self._buffers.get(uri) else await self._check(uri)

    async def _check(self, uri: str) -> Presentation | None:
        """Check a buffer and publish the checked, unless the buffer has been edited or closed meanwhile."""
        if (buffer := self._buffers.get(uri)) is None:
            return None
        checked = await self._in_thread(lambda: self._checker.check(buffer))
        if buffer is not self._buffers.get(uri):
            return None
        for notice in dict.fromkeys(notice for notice in checked.notices if notice not in self._told):
            self.tell(notice)
        edits = self.client_capabilities.workspace and self.client_capabilities.workspace.workspace_edit
        shown = Presentation(uri, checked, self.workspace.position_codec, bool(edits and edits.document_changes))
        self._shown[uri] = shown
        self._told = {notice for each in self._shown.values() for notice in each.checked.notices}
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, shown.diagnostics, buffer.version))
        return shown

    async def _in_thread[Result](self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)


def create_server(checker: BufferChecker) -> TypoServer:
    server = TypoServer(checker)

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        server.start_checking()
        server.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        server.changed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        server.closed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=[QUICK_FIX, FIX_ALL]))
    async def code_action(params: types.CodeActionParams) -> list[types.CodeAction]:
        return await server.code_actions(params)

    @server.command(ALLOW)
    async def allow(uri: str, entry: str) -> None:
        try:
            await server.allow(uri, entry)
        except TypomineError as error:
            server.tell(str(error))

    return server
