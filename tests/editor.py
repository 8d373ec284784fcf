"""A small editor on pygls' client, which talks to a real `outlayer server` process."""

import asyncio
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

from lsprotocol import types
from pygls.lsp.client import LanguageClient


def uri(path):
    return path if ":" in str(path) else Path(path).absolute().as_uri()


class Editor(LanguageClient):
    patience = 20  # seconds

    def __init__(self):
        super().__init__("editor", "1")
        self.texts, self.versions, self.published, self.history = {}, {}, {}, []
        self.messages, self.registered = [], []
        self._news = asyncio.Event()
        self.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self._receive(params))
        self.feature(types.WINDOW_SHOW_MESSAGE)(lambda params: self.messages.append(params.message) or self._news.set())
        self.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: self.registered.extend(params.registrations))

    async def server_exit(self, server):
        self.exit_code = server.returncode

    def _receive(self, params):
        self.published[params.uri] = params
        self.history.append(params)
        self._news.set()

    async def until(self, condition):
        async with asyncio.timeout(self.patience):
            while not condition():
                self._news.clear()
                await self._news.wait()

    async def shows(self, path, *rules):
        """Wait until these are the file's rules, at its latest version. Returns its diagnostics."""

        def is_so():
            last = self.published.get(uri(path))
            is_current = last and last.version == self.versions.get(uri(path))
            return is_current and [diagnostic.code for diagnostic in last.diagnostics] == list(rules)

        await self.until(is_so)
        return self.published[uri(path)].diagnostics

    def has_findings(self, path):
        return uri(path) in self.published and bool(self.published[uri(path)].diagnostics)

    def item(self, path, text, language="python"):
        self.texts[uri(path)], self.versions[uri(path)] = text, 1
        return types.TextDocumentItem(uri(path), language, 1, text)

    def open(self, path, text=None, language="python"):
        text = Path(path).read_bytes().decode() if text is None else text
        self.text_document_did_open(types.DidOpenTextDocumentParams(self.item(path, text, language)))

    def replacing(self, path, old, new):
        """The new version, and the change from the old, which is counted in UTF-16."""
        text = self.texts[uri(path)]
        start = text.index(old)
        self.texts[uri(path)] = text.replace(old, new, 1)
        self.versions[uri(path)] += 1
        ends = [text[:offset].split("\n") for offset in (start, start + len(old))]
        span = types.Range(*(types.Position(len(end) - 1, len(end[-1].encode("utf-16-le")) // 2) for end in ends))
        document = types.VersionedTextDocumentIdentifier(self.versions[uri(path)], uri(path))
        return document, [types.TextDocumentContentChangePartial(span, new)]

    def replace(self, path, old, new):
        self.text_document_did_change(types.DidChangeTextDocumentParams(*self.replacing(path, old, new)))

    def close(self, path):
        del self.texts[uri(path)], self.versions[uri(path)]
        self.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri(path))))

    def changed_on_disk(self, path):
        event = types.FileEvent(uri(path), types.FileChangeType.Changed)
        self.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    async def actions(self, path, diagnostic, only=None):
        context = types.CodeActionContext([diagnostic], only)
        params = types.CodeActionParams(types.TextDocumentIdentifier(uri(path)), diagnostic.range, context)
        return await self.text_document_code_action_async(params)

    def after(self, action, path):
        """The file's text with the action's edits."""
        text = self.texts[uri(path)] if uri(path) in self.texts else Path(path).read_bytes().decode()
        for edit in reversed(action.edit.changes[uri(path)]):
            text = text[: offset(text, edit.range.start)] + edit.new_text + text[offset(text, edit.range.end) :]
        return text


def offset(text, position):
    start = [0, *(end.end() for end in re.finditer("\n", text))][position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def underlined(text, span):
    return text[offset(text, span.start) : offset(text, span.end)]


@asynccontextmanager
async def editing(*folders):
    editor = Editor()
    await editor.start_io(sys.executable, "-m", "outlayer", "server", cwd=Path.cwd().anchor)
    watching = types.DidChangeWatchedFilesClientCapabilities(dynamic_registration=True)
    capabilities = types.ClientCapabilities(types.WorkspaceClientCapabilities(did_change_watched_files=watching))
    roots = [types.WorkspaceFolder(uri(folder), str(folder)) for folder in folders]
    await editor.initialize_async(types.InitializeParams(capabilities, workspace_folders=roots))
    editor.initialized(types.InitializedParams())
    try:
        yield editor
    finally:
        await editor.shutdown_async(None)
        editor.exit(None)
        await editor.stop()
