"""Answers the requests of the Language Server Protocol."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from threading import Event
from typing import Any, NamedTuple

from lsprotocol import types as lsp
from pygls import uris
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from gatewright import __version__
from gatewright.editor.open_documents import OpenDocuments
from gatewright.editor.positions import EditorText
from gatewright.editor.targets import Target, cited_at, referred_to
from gatewright.editor.words import Word, word_at, words_for
from gatewright.errors import GatewrightError
from gatewright.report.finding import Finding
from gatewright.text.source import Source


class _Protocol(LanguageServerProtocol):
    """Leaves changes to `did_change`. pygls would apply them by Python's lines, and alter their ranges on the way."""

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> Iterator[Any]:
        yield self.fm.features[lsp.TEXT_DOCUMENT_DID_CHANGE], (params,), None


class _Open(NamedTuple):
    uri: str
    version: int
    text: EditorText


server = LanguageServer("gatewright", __version__, protocol_cls=_Protocol)
_documents = OpenDocuments()
_open: dict[str, _Open] = {}
_was_shut_down = Event()

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
# A finding has only a start, so underline the word there without a closing colon, or else one character.
_UNDERLINED = re.compile(r"[^\s,)\]`]*[^\s,:)\]`]|.?")
# A KeyError means that the document is not open.
_UNANSWERABLE = (GatewrightError, KeyError)


class _Cursor(NamedTuple):
    """The word under the cursor, and the words that could stand in its place."""

    source: Source
    start: int
    typed: str
    candidates: list[Word]

    @property
    def end(self) -> int:
        return self.start + len(self.typed)


def serve() -> int:
    """Answer the editor until it leaves. The exit status is the protocol's: 0 only after a shutdown."""
    # pygls closes the stream that it is given, and the program still needs its own.
    with suppress(BrokenPipeError), open(os.dup(sys.stdout.fileno()), "wb") as output:
        server.start_io(stdout=output)
    return 0 if _was_shut_down.is_set() else 1


@server.feature(lsp.SHUTDOWN)
def shutdown(_: None) -> None:
    _was_shut_down.set()


@server.feature(lsp.INITIALIZED)
def watch_files(_: lsp.InitializedParams) -> None:
    workspace = server.client_capabilities.workspace
    if not workspace or not workspace.did_change_watched_files:
        return
    if workspace.did_change_watched_files.dynamic_registration:
        watcher = lsp.FileSystemWatcher("**/*.{md,json,yaml,toml}")
        options = lsp.DidChangeWatchedFilesRegistrationOptions([watcher])
        registration = lsp.Registration("files", lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(lsp.RegistrationParams([registration]))


@server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
def did_open(params: lsp.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    _update(_Open(document.uri, document.version, EditorText(document.text, server.workspace.position_codec)))


@server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
def did_change(params: lsp.DidChangeTextDocumentParams) -> None:
    document = _open.get(_path(params.text_document.uri))
    if not document:
        return
    text = document.text
    for change in params.content_changes:
        text = text.changed(change)
    _update(_Open(document.uri, params.text_document.version, text))


@server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
def did_save(_: lsp.DidSaveTextDocumentParams) -> None:
    _documents.reread()
    _publish_diagnostics()


@server.feature(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def did_change_watched_files(_: lsp.DidChangeWatchedFilesParams) -> None:
    _documents.reread()
    _publish_diagnostics()


@server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
def did_close(params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    path = _path(uri)
    _open.pop(path, None)
    _documents.close(path)
    server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
    _publish_diagnostics()


@server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix]))
def code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri = params.text_document.uri
    actions = []
    with suppress(*_UNANSWERABLE):
        source = _documents.source(_path(uri))
        for finding in _documents.findings(source.path):
            if not finding.edits:
                continue
            line = _diagnostic(source, finding).range.start.line
            if params.range.start.line <= line <= params.range.end.line:
                actions.append(_quick_fix(uri, source, finding))
    return actions


@server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=["/", '"', "`"]))
def completions(params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
    cursor = _cursor(params.text_document.uri, params.position)
    if not cursor:
        return []
    return [_completion(cursor, word) for word in cursor.candidates]


@server.feature(lsp.TEXT_DOCUMENT_HOVER)
def hover(params: lsp.HoverParams) -> lsp.Hover | None:
    cursor = _cursor(params.text_document.uri, params.position)
    if not cursor:
        return None
    for word in cursor.candidates:
        if word.text == cursor.typed:
            # A description is the pack's own text, so it is not rendered as Markdown.
            contents = lsp.MarkupContent(lsp.MarkupKind.PlainText, word.meaning)
            return lsp.Hover(contents, _range(cursor.source, cursor.start, cursor.end))
    return None


@server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
    try:
        source = _documents.source(_path(params.text_document.uri))
        target = _target(source, _offset(source, params.position))
    except _UNANSWERABLE:
        return None
    if not target:
        return None
    return lsp.Location(uris.from_fs_path(target.path) or "", _start_of_line(target))


def _path(uri: str) -> str:
    """The path of a `file:` URI, or "" for any other."""
    if not uri.startswith("file:"):
        return ""
    return uris.to_fs_path(uri) or ""


def _update(document: _Open) -> None:
    path = _path(document.uri)
    if path:
        _open[path] = document
        _documents.edit(path, document.text.text)
        _publish_diagnostics(first=path)


def _publish_diagnostics(first: str = "") -> None:
    """Publish for every open document, since an edit to one can break or mend a reference in another."""
    for path in sorted(_open, key=lambda path: path != first):
        uri, version, _ = _open[path]
        diagnostics = _diagnostics(path)
        server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, version))


def _diagnostics(path: str) -> list[lsp.Diagnostic]:
    source = _documents.source(path)
    try:
        return [_diagnostic(source, finding) for finding in _documents.findings(path)]
    except GatewrightError as error:
        return [lsp.Diagnostic(_range(source, 0, 0), str(error), _SEVERITIES["error"], source="gatewright")]


def _diagnostic(source: Source, finding: Finding) -> lsp.Diagnostic:
    start = source.offset(finding.line, finding.column)
    word = _UNDERLINED.match(source.text, start)
    end = word.end() if word else start
    return lsp.Diagnostic(
        range=_range(source, start, end),
        message=f"{finding.message} {finding.help}",
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="gatewright",
    )


def _quick_fix(uri: str, source: Source, finding: Finding) -> lsp.CodeAction:
    edits = [lsp.TextEdit(_range(source, edit.start, edit.end), edit.text) for edit in finding.edits]
    return lsp.CodeAction(
        title=re.sub(r"Did you mean (.*)\?", r"Write \1.", finding.help),
        kind=lsp.CodeActionKind.QuickFix,
        diagnostics=[_diagnostic(source, finding)],
        is_preferred=True,
        edit=lsp.WorkspaceEdit({uri: edits}),
    )


def _cursor(uri: str, position: lsp.Position) -> _Cursor | None:
    with suppress(*_UNANSWERABLE):
        source = _documents.source(_path(uri))
        start, typed = word_at(source, _offset(source, position))
        unit = _documents.unit(source.path)
        if unit:
            return _Cursor(source, start, typed, words_for(unit, source, start))
    return None


def _completion(cursor: _Cursor, word: Word) -> lsp.CompletionItem:
    text = word.text
    kind = lsp.CompletionItemKind.Value
    if word.is_key:
        kind = lsp.CompletionItemKind.Property
        if not cursor.source.text.startswith(":", cursor.end):
            text += ": "
    edit = lsp.TextEdit(_range(cursor.source, cursor.start, cursor.end), text)
    return lsp.CompletionItem(word.text, kind=kind, documentation=word.meaning, text_edit=edit)


def _target(source: Source, offset: int) -> Target | None:
    unit = _documents.unit(source.path)
    if unit:
        return referred_to(unit, source, offset)
    document = _documents.document(source.path)
    if document:
        return cited_at(document, offset)
    return None


def _range(source: Source, start: int, end: int) -> lsp.Range:
    return _open[source.path].text.range(start, end)


def _offset(source: Source, position: lsp.Position) -> int:
    return _open[source.path].text.offset(position)


def _start_of_line(target: Target) -> lsp.Range:
    try:
        source = _documents.linter.workspace.files.read(target.path)
    except GatewrightError:
        source = Source(target.path, b"")
    offset = source.offset(target.line)
    return EditorText(source.text, server.workspace.position_codec).range(offset, offset)
