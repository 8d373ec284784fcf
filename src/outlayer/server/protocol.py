"""The conversation with the editor. The checks run in a thread of their own, so that it never waits for them."""

import asyncio
import os
import sys
from collections.abc import Callable, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import unquote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import TextDocument

from outlayer import __version__
from outlayer.errors import OutlayerError
from outlayer.linting.run import Run
from outlayer.readers.files import reading
from outlayer.records import display_path
from outlayer.server import actions
from outlayer.server.diagnostics import Shown, by_uri, explanation
from outlayer.server.documents import open_documents
from outlayer.server.places import Places, split_lines
from outlayer.server.session import Session
from outlayer.workspace.memo import Interrupted

_WATCHED = [
    types.FileSystemWatcher("**/*.{py,pyw,ipynb,yaml,yml,json,toml,conf,cfg,keras,h5,hdf5}"),
    types.FileSystemWatcher("**/.gitignore"),
    types.FileSystemWatcher("**", types.WatchKind.Delete),  # a deleted folder is reported without its files
]
_EDITS = (types.TEXT_DOCUMENT_DID_CHANGE, types.NOTEBOOK_DOCUMENT_DID_CHANGE)
# Not every editor watches files, so these are also when the disk is looked at again.
_OTHER_CHANGES = (
    *(types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_SAVE, types.TEXT_DOCUMENT_DID_CLOSE),
    *(types.NOTEBOOK_DOCUMENT_DID_OPEN, types.NOTEBOOK_DOCUMENT_DID_SAVE, types.NOTEBOOK_DOCUMENT_DID_CLOSE),
    *(types.WORKSPACE_DID_CHANGE_WATCHED_FILES, types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS),
)


class Server(LanguageServer):
    def __init__(self) -> None:
        notebooks = types.NotebookDocumentSyncOptions([types.NotebookDocumentFilterWithNotebook("*")], save=True)
        super().__init__("outlayer", __version__, notebook_document_sync=notebooks)
        self.was_shut_down = False
        self._session = Session(lambda: self._is_changed)
        self._thread = ThreadPoolExecutor(1)
        self._task: asyncio.Task[None] | None = None
        self._is_changed = self._look_at_disk = False
        self._is_current = asyncio.Event()  # whether what is shown follows the last edit
        self._shown: dict[str, list[Shown]] = {}
        self._sent: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._error = ""

    def enter_project(self) -> None:
        """Imports and settings are then found as `outlayer lint` finds them there."""
        with suppress(OSError, IndexError):
            os.chdir(self._folders()[0])

    async def start(self) -> None:
        self.changed(look_at_disk=True)
        workspace = self.client_capabilities.workspace
        if workspace and workspace.did_change_watched_files and workspace.did_change_watched_files.dynamic_registration:
            options = types.DidChangeWatchedFilesRegistrationOptions(_WATCHED)
            registration = types.Registration("outlayer-files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
            await self.client_register_capability_async(types.RegistrationParams([registration]))

    def changed(self, *, look_at_disk: bool) -> None:
        self._is_changed = True
        self._look_at_disk |= look_at_disk
        self._is_current.clear()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._keep_up())

    async def hover(self, params: types.HoverParams) -> types.Hover | None:
        await self._is_current.wait()
        run, position = self._session.run, params.position
        ends = self._ends_in(params.text_document.uri)
        rules = {end.finding.rule for end in ends if end.diagnostic.range.start <= position <= end.diagnostic.range.end}
        if not (run and rules):
            return None
        text = "\n\n".join(explanation(rule, run.report.checks[rule]) for rule in sorted(rules))
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text))

    async def code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        await self._is_current.wait()
        ends = self._ends_in(params.text_document.uri)
        return await self._in_thread(lambda: self._actions(params, ends)) if ends else []

    def _actions(self, params: types.CodeActionParams, ends: list[Shown]) -> list[types.CodeAction]:
        if (run := self._session.run) is None:
            return []
        kinds, first, last = (
            params.context.only or [types.CodeActionKind.QuickFix],
            params.range.start,
            params.range.end,
        )
        found: list[types.CodeAction] = []
        if types.CodeActionKind.QuickFix in kinds:
            for end in ends:
                if end.diagnostic.range.start.line <= last.line and first.line <= end.diagnostic.range.end.line:
                    found += actions.quick_fixes(end, run, self._places())
        if any(f"{actions.FIX_ALL}.".startswith(kind + ".") for kind in kinds):
            found += actions.fix_all([end.finding for end in ends], run, self._places())
        return found

    async def _keep_up(self) -> None:
        while self._is_changed:
            look_at_disk, self._is_changed, self._look_at_disk = self._look_at_disk, False, False
            try:
                await self._check(look_at_disk)
                self._error = ""
            except Exception as error:
                self._complain(error)
        self._is_current.set()

    async def _check(self, look_at_disk: bool) -> None:
        """Until it is done, or another change comes."""
        roots = list(map(display_path, self._folders()))
        steps = self._session.check(open_documents(self.workspace), roots, look_at_disk)
        try:
            while True:
                if (shown := await self._in_thread(lambda: self._step(steps))) is not None:
                    self._publish(shown)
                if self._is_changed or self._session.is_complete:
                    return
                if shown is not None:
                    self._is_current.set()
        finally:
            self._thread.submit(steps.close)

    def _step(self, steps: Generator[Run | None]) -> dict[str, list[Shown]] | None:
        try:
            run = next(steps)
        except Interrupted:
            return None
        return by_uri(run.report.findings, self._places()) if run else None

    def _publish(self, shown: dict[str, list[Shown]]) -> None:
        """Send what has changed. An edited text is always answered."""
        self._shown = shown
        versions = {text.uri: text.version for texts in self._session.documents.values() for text in texts.values()}
        # A file that has just been opened is not called clean until all the code that uses it has been checked.
        for uri in sorted({*shown, *self._sent, *(versions if self._session.is_complete else ())}):
            state = versions.get(uri), [end.diagnostic for end in shown.get(uri, ())]
            if state != self._sent.get(uri):
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, state[1], state[0]))
            self._sent[uri] = state
            if uri not in versions and uri not in shown:
                del self._sent[uri]

    def _complain(self, error: Exception) -> None:
        """Once, and not at each key that is pressed."""
        is_users = isinstance(error, OutlayerError | OSError)
        message = str(error) if is_users else f"it failed ({type(error).__name__}: {error}). Please report this."
        if message != self._error:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, f"outlayer: {message}"))
        self._error = message

    def _ends_in(self, uri: str) -> list[Shown]:
        return [end for shown, ends in self._shown.items() if unquote(shown) == unquote(uri) for end in ends]

    def _places(self) -> Places:
        return Places(self._session.documents, self._session.workspace, self.workspace.position_codec)

    def _folders(self) -> list[str]:
        uris = [folder.uri for folder in self.workspace.folders.values()] or [self.workspace.root_uri or ""]
        return [path for uri in uris if uri.startswith("file:") and (path := to_fs_path(uri))]

    async def _in_thread[T](self, work: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)


def serve() -> int:
    """Talk on standard input and output until the editor ends it. Returns the exit code that the protocol asks for."""
    # pygls would also split lines at a form feed, and so put every later edit in the wrong place.
    TextDocument.lines = property(lambda document: split_lines(document.source))  # type: ignore[assignment,method-assign]
    server = Server()
    kinds = types.CodeActionOptions([types.CodeActionKind.QuickFix, actions.FIX_ALL])

    @server.feature(types.INITIALIZED)
    async def start(_: types.InitializedParams) -> None:
        await server.start()

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)
    async def code_actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        return await server.code_actions(params)

    @server.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        return await server.hover(params)

    server.feature(types.INITIALIZE)(lambda _: server.enter_project())
    server.feature(types.SHUTDOWN)(lambda _: setattr(server, "was_shut_down", True))
    for method in _EDITS:
        server.feature(method)(lambda _: server.changed(look_at_disk=False))
    for method in _OTHER_CHANGES:
        server.feature(method)(lambda _: server.changed(look_at_disk=True))
    with reading(), open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes what it is given
        server.start_io(stdout=output)
    return 0 if server.was_shut_down else 1
