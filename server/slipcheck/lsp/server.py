"""The protocol's handlers. They are thin: nothing is evaluated, and nothing blocks, on the event loop."""

import asyncio
import gc
import logging
import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

from lsprotocol import types

from slipcheck.engine import cache
from slipcheck.lsp import actions, annotations, commands, hover, notes, review, symbols
from slipcheck.lsp.editor import Editor, file_at
from slipcheck.lsp.notebooks import Notebook
from slipcheck.lsp.positions import apply_changes
from slipcheck.lsp.preferences import read_preferences
from slipcheck.lsp.session import Buffer
from slipcheck.sources.source import Source

WATCHED = "**/{*.tex,*.ltx,*.sty,*.cls,*.def,*.csv,*baseline*.json,slipcheck.toml,myst.yml,_config.yml,_quarto.yml}"
# How long a request waits for verdicts that are on their way. A hover waits longer only once they are all in.
PATIENCE_SECONDS = 0.25
CLOSED_FORM_SECONDS = 2.0


def serve(requests: BinaryIO, replies: BinaryIO) -> NoReturn:
    # pygls logs a traceback for each bad message and a warning for each late cancellation, and editors show both.
    logging.getLogger("pygls").setLevel(logging.ERROR if os.environ.get("SLIPCHECK_DEBUG") else logging.CRITICAL)
    editor = Editor()
    editor.session.threads.submit(cache.prune, cache.default_folder())
    for method, (handler, options) in FEATURES.items():
        editor.feature(method, options)(handler)
    editor.command(annotations.LOCALIZE)(commands.localize)
    editor.command(actions.SERIES)(commands.expand_series)
    editor.command(actions.UPSTREAM)(commands.upstream)
    editor.command(review.REVIEW)(review.review)
    editor.command(actions.DISMISS)(review.dismiss)
    editor.command(review.REPORT)(review.report)

    # Otherwise the collector would walk the protocol's many classes again every few keystrokes.
    gc.freeze()
    # A plan is tens of thousands of tuples without cycles, which would set off a hundred collections an edit.
    gc.set_threshold(50_000, 5, 5)
    editor.start_io(requests, replies)
    exited(editor, None)


def exited(editor: Editor, params: object) -> NoReturn:
    _leave(editor, 0 if editor.protocol._shutdown else 1)


def _leave(editor: Editor, status: int) -> NoReturn:
    """An ordinary exit would wait for the threads that read requests and plan checks, which cannot be interrupted."""
    editor.stop_workers()
    os._exit(status)


def _leave_on_signals(editor: Editor) -> None:
    """A plain handler would not wake a loop that is just going to sleep. Windows ends a process without a signal."""
    with suppress(NotImplementedError):
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, _leave, editor, 128 + number)


def initialize(editor: Editor, params: types.InitializeParams) -> None:
    _leave_on_signals(editor)
    options = params.initialization_options if isinstance(params.initialization_options, dict) else {}
    # Only read here: later settings may come from a file in the project.
    editor.session.allow_run = options.get("allowRun") is True
    experimental = params.capabilities.experimental if isinstance(params.capabilities.experimental, dict) else {}
    editor.wants_status = experimental.get("slipcheckStatus") is True
    editor.hover_shows_diagnostics = experimental.get("slipcheckHoverShowsDiagnostics") is True
    # Neovim leaves a stray carriage return in its line, although the protocol counts it as a line ending.
    editor.breaks_at_returns = not (params.client_info and params.client_info.name == "Neovim")
    _configure(editor, options)
    folders_changed(editor, None)


def initialized(editor: Editor, params: types.InitializedParams) -> None:
    if editor.can("workspace.did_change_watched_files.dynamic_registration"):
        options = types.DidChangeWatchedFilesRegistrationOptions(
            watchers=[types.FileSystemWatcher(glob_pattern=WATCHED)]
        )
        watch = types.Registration(
            id="slipcheck-files", method=types.WORKSPACE_DID_CHANGE_WATCHED_FILES, register_options=options
        )
        editor.client_register_capability(types.RegistrationParams(registrations=[watch]))


def folders_changed(editor: Editor, params: object) -> None:
    uris = [*editor.workspace.folders] or [editor.workspace.root_uri]
    editor.session.folders = [path for uri in uris if uri and (path := file_at(uri))]
    editor.session.reload()


def settings_changed(editor: Editor, params: types.DidChangeConfigurationParams) -> None:
    if isinstance(params.settings, dict) and isinstance(own := params.settings.get("slipcheck"), dict):
        _configure(editor, own)
        editor.session.reload()


def _configure(editor: Editor, table: dict[str, Any]) -> None:
    editor.preferences, problems = read_preferences(table)
    for problem in problems:
        editor.warn(problem)


def opened(editor: Editor, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    _open(
        editor,
        editor.path_for(document.uri, document.language_id),
        Buffer(document.uri, document.text, document.version),
    )


def notebook_opened(editor: Editor, params: types.DidOpenNotebookDocumentParams) -> None:
    document = params.notebook_document
    notebook = editor.notebooks[document.uri] = Notebook(document.cells, params.cell_text_documents)
    _open(
        editor,
        editor.path_for(document.uri, "jupyter"),
        Buffer(document.uri, notebook.text, document.version, notebook.uris),
    )


def _open(editor: Editor, path: Path, buffer: Buffer) -> None:
    editor.paths |= dict.fromkeys((buffer.uri, *buffer.cells), path)
    editor.texts[buffer.uri] = Source(path, buffer.text)
    editor.session.open(path, buffer)


def changed(editor: Editor, params: types.DidChangeTextDocumentParams) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    if uri in editor.texts and params.content_changes:
        source = apply_changes(editor.texts[uri], params.content_changes, editor.encoding, editor.breaks_at_returns)
        _edit(editor, source, Buffer(uri, source.text, version))


def notebook_changed(editor: Editor, params: types.DidChangeNotebookDocumentParams) -> None:
    uri, version = params.notebook_document.uri, params.notebook_document.version
    if (notebook := editor.notebooks.get(uri)) and params.change.cells:
        before, cells = editor.texts[uri], notebook.uris
        notebook.change(params.change.cells, editor.encoding)
        # Typing or running code changes nothing that is checked.
        if (notebook.text, notebook.uris) != (before.text, cells):
            _drop_names(editor, cells)
            editor.paths |= dict.fromkeys(notebook.uris, before.path)
            _edit(editor, Source(before.path, notebook.text), Buffer(uri, notebook.text, version, notebook.uris))


def _edit(editor: Editor, source: Source, buffer: Buffer) -> None:
    commands.stop_localizing(editor, source.path)
    editor.notes = notes.after_edit(editor.notes, editor.texts[buffer.uri], source)
    editor.texts[buffer.uri] = source
    editor.session.edit(source.path, buffer, hold=editor.preferences.check_on == "save")


def saved(editor: Editor, params: object) -> None:
    editor.session.reload(forget=True)


def closed(editor: Editor, params: types.DidCloseTextDocumentParams) -> None:
    _close(editor, params.text_document.uri)


def notebook_closed(editor: Editor, params: types.DidCloseNotebookDocumentParams) -> None:
    if notebook := editor.notebooks.pop(params.notebook_document.uri, None):
        _drop_names(editor, notebook.uris)
        _close(editor, params.notebook_document.uri)


def _close(editor: Editor, uri: str) -> None:
    if source := editor.texts.pop(uri, None):
        _drop_names(editor, (uri,))
        _forget(editor, source.path)
        editor.session.close(source.path)


def _drop_names(editor: Editor, uris: tuple[str, ...]) -> None:
    for uri in uris:
        editor.paths.pop(uri, None)


def _forget(editor: Editor, path: Path) -> None:
    """The file may now have any text."""
    commands.stop_localizing(editor, path)
    editor.notes = notes.without_file(editor.notes, path)


def files_changed(editor: Editor, params: types.DidChangeWatchedFilesParams) -> None:
    events = {path: event.type for event in params.changes if (path := file_at(event.uri))}
    events = {path: kind for path, kind in events.items() if path not in editor.session.buffers}
    if any(
        kind != types.FileChangeType.Changed or path.suffix == ".csv" or editor.session.depends_on(path)
        for path, kind in events.items()
    ):
        for path in events:
            _forget(editor, path)
        editor.session.reload(forget=any(path.suffix == ".csv" for path in events))


async def hovered(editor: Editor, params: types.HoverParams) -> types.Hover | None:
    if (view := await editor.view(params.text_document.uri)) is None:
        return None
    project, page = view
    path, offset = page.source.path, page.offset(params.position)
    formula = project.formula_at(path, offset)
    spot = hover.spot_at(project.spots(path, offset, offset), offset)
    symbol, footnote = symbols.symbol_at(project, path, offset), ""
    sections: hover.Sections = ()
    if formula:
        unit, index, place = formula
        answer = editor.questions.describe(unit, index, offset - place.start, symbol.text if symbol else "")
        await asyncio.wait([answer], timeout=CLOSED_FORM_SECONDS if editor.session.is_settled else PATIENCE_SECONDS)
        sections = answer.result() if answer.done() else ()
        spot = spot or hover.spot_at(project.spots(path, offset, offset), offset)
        if spot is None and unit.result.stage != "final":
            footnote = "It is checked when you save." if editor.session.is_held else "It is still being checked."
        elif not answer.done():
            footnote = "Closed forms are still being worked out; hover again."
    above = editor.diagnostics_at(page.uri, params.position) if editor.hover_shows_diagnostics else []
    localized = notes.notes_on(editor.notes, path, page.source.position(offset)[0])
    scene = hover.Scene(project, page, editor.page, above)
    text = hover.hover_text(scene, spot, symbol, sections, localized, footnote)
    return types.Hover(contents=types.MarkupContent(kind=types.MarkupKind.Markdown, value=text)) if text else None


async def definition(editor: Editor, params: types.DefinitionParams) -> types.Location | None:
    if (view := await editor.view(params.text_document.uri)) is None:
        return None
    project, page = view
    symbol = symbols.symbol_at(project, page.source.path, page.offset(params.position))
    if symbol is None or symbol.origin is None:
        return None
    place, start, end, _ = symbol.origin
    return editor.page(project, place.source.path).location(place.start + start, place.start + end)


async def inlay_hints(editor: Editor, params: types.InlayHintParams) -> list[types.InlayHint]:
    if not editor.preferences.inlay_hints or not (
        view := await editor.view(params.text_document.uri, PATIENCE_SECONDS)
    ):
        return []
    project, page = view
    start, end = page.offset(params.range.start), page.offset(params.range.end)
    return list(annotations.inlay_hints(project.spots(page.source.path, start, end), page, start, end))


async def code_lenses(editor: Editor, params: types.CodeLensParams) -> list[types.CodeLens]:
    if not editor.preferences.code_lens or not (view := await editor.view(params.text_document.uri, PATIENCE_SECONDS)):
        return []
    project, page = view
    return list(annotations.code_lenses(project.spots(page.source.path), page))


async def code_actions(editor: Editor, params: types.CodeActionParams) -> list[types.CodeAction]:
    if (view := await editor.view(params.text_document.uri, PATIENCE_SECONDS)) is None:
        return []
    project, page = view
    start, end = sorted((page.offset(params.range.start), page.offset(params.range.end)))
    kinds = tuple(f"{getattr(kind, 'value', kind)}." for kind in params.context.only or ())
    return [
        action
        for action in actions.code_actions(project, page, editor.page, editor.notes, start, end)
        if not kinds or f"{getattr(action.kind, 'value', '')}.".startswith(kinds)
    ]


FEATURES: dict[str, tuple[Any, object]] = {
    types.INITIALIZE: (initialize, None),
    types.INITIALIZED: (initialized, None),
    types.EXIT: (exited, None),
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: (folders_changed, None),
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: (settings_changed, None),
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: (files_changed, None),
    types.TEXT_DOCUMENT_DID_OPEN: (opened, None),
    types.TEXT_DOCUMENT_DID_CHANGE: (changed, None),
    types.TEXT_DOCUMENT_DID_SAVE: (saved, None),
    types.TEXT_DOCUMENT_DID_CLOSE: (closed, None),
    types.NOTEBOOK_DOCUMENT_DID_OPEN: (notebook_opened, None),
    types.NOTEBOOK_DOCUMENT_DID_CHANGE: (notebook_changed, None),
    types.NOTEBOOK_DOCUMENT_DID_SAVE: (saved, None),
    types.NOTEBOOK_DOCUMENT_DID_CLOSE: (notebook_closed, None),
    types.TEXT_DOCUMENT_HOVER: (hovered, None),
    types.TEXT_DOCUMENT_DEFINITION: (definition, None),
    types.TEXT_DOCUMENT_INLAY_HINT: (inlay_hints, None),
    types.TEXT_DOCUMENT_CODE_LENS: (code_lenses, None),
    types.TEXT_DOCUMENT_CODE_ACTION: (code_actions, types.CodeActionOptions(code_action_kinds=actions.KINDS)),
}
