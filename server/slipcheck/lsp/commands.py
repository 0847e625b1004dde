"""The commands behind the code actions. A result is dropped if the text changed while it was being worked out."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types

from slipcheck.engine.workers import JobError, Worker
from slipcheck.lsp.editor import Editor, Localizing
from slipcheck.lsp.notebooks import in_cells
from slipcheck.lsp.notes import notes_of
from slipcheck.services.localization.localize import localize as localize_steps
from slipcheck.services.localization.result import Entry, Localization, LocalizeError, localization_data
from slipcheck.services.localization.upstream import localize_upstream

LINES_NAMED = 8
Search = Callable[..., Localization]
SIDE_START = re.compile(r"(?:[=&$]|\\[\[(\\]|\\approx|\\begin\{[^{}]*\}|\\label\{[^{}]*\})\s*\Z")
SIDE_END = re.compile(r"[\s.,;]*(?:[=&$]|\\[\])\\]|\\(?:end|label|tag|nonumber|approx)\b|\Z)")


async def localize(editor: Editor, uri: str, first: int, last: int) -> dict[str, Any] | None:
    """Lines count from 1. Gives the data of `localize --format json`, or null if the search did not finish."""
    return await _localize(editor, localize_steps, uri, first, last)


async def upstream(editor: Editor, uri: str, first: int, last: int) -> dict[str, Any] | None:
    """The same for `localize --upstream`."""
    return await _localize(editor, localize_upstream, uri, first, last)


async def _localize(editor: Editor, method: Search, uri: str, first: int, last: int) -> dict[str, Any] | None:
    editor.stop_if_cancelled()
    if (view := await editor.view(uri)) is None:
        editor.warn("this file is not being checked")
        return None
    project, page = view
    if editor.localizing:
        editor.localizing.worker.cancel()
    editor.localizing = running = Localizing(Worker(), project)
    try:
        result = await _search(editor, method, running, page.source.path, page.file_line(first), page.file_line(last))
    except (LocalizeError, JobError) as error:
        if not running.worker.cancelled:
            editor.warn(
                in_cells(str(error), page) if isinstance(error, LocalizeError) else f"the search was stopped: {error}"
            )
        return None
    finally:
        is_wanted = not running.worker.cancelled
        # Cancelling the request does not stop the thread that serves it; ending its worker does.
        running.worker.cancel()
        editor.localizing = None if editor.localizing is running else editor.localizing
    if not is_wanted:
        return None
    editor.notes = notes_of(result)
    editor.publish()
    groups = {"faulty": result.faulty, "suspected": result.suspected, "undecided": result.undecided}
    named = (f"{name}: {_lines(own, result.path)}" for name, own in groups.items() if own)
    editor.tell(in_cells("; ".join((result.summary, *named)), page))
    return localization_data(result)


def _lines(entries: tuple[Entry, ...], path: Path) -> str:
    lines = dict.fromkeys(f"line {own.line}" + f" of {own.path.name}" * (own.path != path) for own in entries)
    return ", ".join(list(lines)[:LINES_NAMED]) + " and more" * (len(lines) > LINES_NAMED)


async def _search(
    editor: Editor, method: Search, running: Localizing, path: Path, first: int, last: int
) -> Localization:
    loop, plan, worker = asyncio.get_running_loop(), running.project.plan, running.worker
    allow_run = editor.session.allow_run
    verifier = editor.preferences.verifier if allow_run else None
    async with editor.working("Localizing", worker.cancel) as report:

        def advance(queries: int) -> None:
            loop.call_soon_threadsafe(report, f"query {queries}")

        def search() -> Localization:
            try:
                return method(
                    plan, worker, path, first, last, verifier=verifier or None, allow_run=allow_run, progress=advance
                )
            finally:
                worker.stop()

        return await loop.run_in_executor(editor.session.threads, search)


def stop_localizing(editor: Editor, changed: Path) -> None:
    if (running := editor.localizing) and changed in running.project.sources and not running.worker.cancelled:
        running.worker.cancel()
        editor.tell("the search was stopped because the text changed")


async def expand_series(editor: Editor, uri: str, selection: types.Range) -> str | None:
    editor.stop_if_cancelled()
    if (view := await editor.view(uri)) is None:
        return None
    project, page = view
    path, text = page.source.path, page.source.text
    buffer, start, end = editor.session.buffers[path], page.offset(selection.start), page.offset(selection.end)
    start, end = end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip())
    series = ""
    if formula := project.formula_at(path, start):
        unit, index, place = formula
        try:
            async with editor.working("Expanding as a series"):
                series = await editor.questions.series(unit, index, start - place.start, end - place.start)
        except JobError as error:
            editor.warn(f"no series was found: {error}")
            return None
    if editor.session.buffers.get(path) is not buffer:
        return None
    if not series:
        editor.tell("no series about zero was found for the selection")
        return None
    # A whole side gains a step. Part of a side is replaced, since a new `=` would change what the line says.
    is_side = SIDE_START.search(text, max(start - 200, 0), start) and SIDE_END.match(text, end)
    edit = page.edit(end, end, f" = {series}") if is_side else page.edit(start, end, rf"\left({series}\right)")
    await editor.workspace_apply_edit_async(
        types.ApplyWorkspaceEditParams(edit=types.WorkspaceEdit(changes={uri: [edit]}), label="Expand as a series")
    )
    return series
