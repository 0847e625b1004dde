"""The commands that look at more than the open files: the review, its dismissals, and the report."""

import asyncio
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from slipcheck.engine.workers import JobError, Worker
from slipcheck.lsp.actions import dismissal, repair
from slipcheck.lsp.editor import QUIET_SECONDS, Editor
from slipcheck.lsp.positions import Page
from slipcheck.lsp.projects import Project, folder_of, progress_of
from slipcheck.report import baseline
from slipcheck.report.wording import count, one_line, shorten
from slipcheck.results import Claim, Problem, Verdict

REVIEW, REPORT = "slipcheck.review", "slipcheck.report"
RENDER = "slipcheck.lsp.report_job:render_document"
# The job only waits for workers, which have limits of their own.
REPORT_SECONDS = 600
KINDS = ("finding", "suspect", "problem")


async def review(editor: Editor) -> dict[str, Any] | None:
    """The findings, the suspects and the problems of the workspace. Null if it was cancelled."""
    editor.stop_if_cancelled()
    async with editor.reviewing:
        projects = await editor.session.review()
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(QUIET_SECONDS):
                    await _settled(projects)
            if not all(project.is_settled for project in projects) and not await _wait_with_progress(editor, projects):
                return None
        finally:
            if not all(project.is_settled for project in projects):
                editor.session.stop_reviewing()
    return _listing(editor, projects)


async def _settled(projects: list[Project], report: Callable[[str], None] | None = None) -> None:
    for project in projects:
        while not project.is_settled:
            if report:
                report(progress_of(projects))
            project.changed.clear()
            await project.changed.wait()


async def _wait_with_progress(editor: Editor, projects: list[Project]) -> bool:
    cancelled = asyncio.Event()
    async with editor.working("Reviewing the project", cancelled.set) as report:
        waits = [asyncio.create_task(own) for own in (_settled(projects, report), cancelled.wait())]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
    return all(project.is_settled for project in projects)


def _listing(editor: Editor, projects: list[Project]) -> dict[str, Any]:
    # A file that two folders hold is listed once.
    files = {file.path: (project, file) for project in reversed(projects) for file in project.doubts.files}
    entries, counts, listed = list[dict[str, Any]](), Counter[Verdict](), 0
    for path, (project, file) in sorted(files.items()):
        counts += project.count_verdicts(path)
        listed += sum(claim.baselined for claim in file.claims)
        shown: list[Claim | Problem] = [*file.problems, *(claim for claim in file.claims if not claim.baselined)]
        if shown:
            page = _page(editor, project, path)
            entries += [_entry(editor, project, page, own) for own in shown]
    entries.sort(key=lambda entry: (KINDS.index(entry["kind"]), -(entry.get("confidence") or 0)))
    kinds = Counter(entry["kind"] for entry in entries)
    found = ", ".join(count(kinds[kind], kind) for kind in KINDS if kinds[kind] or kind != "problem")
    rest = f"{counts[Verdict.VERIFIED]} verified and {counts[Verdict.INCONCLUSIVE]} inconclusive"
    summary = f"{found}; {rest} in {count(len(files), 'file')}" + f"; {listed} in the baseline" * bool(listed)
    return {"summary": summary, "entries": entries}


def _page(editor: Editor, project: Project, path: Path) -> Page:
    """An editor that has cells is told of those, also for a notebook that is not open."""
    page = editor.page(project, path)
    is_in_cells = page.source.cell(0) is not None and editor.can("notebook_document")
    return replace(page, cells=(page.uri,) * len(page.source.cell_ends)) if is_in_cells else page


def _entry(editor: Editor, project: Project, page: Page, found: Claim | Problem) -> dict[str, Any]:
    at = page.source.offset(found.line, found.column)
    start, end = (at, at) if isinstance(found, Problem) else page.offsets(found.range)
    entry: dict[str, Any] = {"uri": page.uri, "range": page.between(start, end), "message": found.message}
    entry |= {"cell": page.cell_at(start) + 1} if page.cells else {}
    if isinstance(found, Problem):
        return {"kind": "problem", **entry, "reasons": []}
    entry |= {"rule": found.rule, "confidence": found.confidence, "formula": shorten(found.typed.replace("&", ""))}
    if found.fix:
        title, edit = repair(page, found.fix)
        entry["fix"] = {"title": title, "edit": edit}
    if command := dismissal(page, found):
        entry["dismiss"] = command
    reasons = [*(_evidence(editor, project, found, page)), *found.notes, *found.reasons]
    return {"kind": "suspect" if found.is_suspect else "finding", **entry, "reasons": reasons}


def _evidence(editor: Editor, project: Project, claim: Claim, page: Page) -> list[str]:
    lines = []
    for other in claim.related:
        own = page if other.path == page.source.path else _page(editor, project, other.path)
        start, end = own.offsets(other.range)
        place = own.line_name(start) + f" of {other.path.name}" * (own is not page)
        # A label that quotes its own mathematics needs only its place.
        is_quoted = own is page and "`" not in other.message and project.plan.sources.get(other.path)
        lines.append(f"{f'`{shorten(own.source.text[start:end])}`' if is_quoted else place}: {one_line(other.message)}")
    return lines


async def dismiss(editor: Editor, uri: str, line: int, column: int) -> bool:
    """Record that the finding or suspect with its sign there, as the JSON report counts, is not a slip."""
    path = editor.path_for(uri, "latex")
    live = await editor.session.planned(path)
    for project in [*filter(None, [live]), *editor.session.reviewed]:
        claims = (own for file in project.doubts.files if file.path == path for own in file.claims if not own.baselined)
        claim = next((own for own in claims if (own.line, own.column) == (line, column)), None)
        if claim and (volume := project.volume_of(path)):
            file = baseline.baseline_of(volume, folder_of(path, editor.session.folders))
            try:
                baseline.dismiss(file, path, claim)
            except baseline.BaselineError as error:
                editor.warn(str(error))
                return False
            editor.session.reload()
            editor.tell(f"recorded in {file.name}; delete its line there to take that back")
            return True
        if project is live and live.is_settled:
            break
    editor.warn("that finding is no longer there")
    return False


async def report(editor: Editor, uri: str) -> str | None:
    """The HTML report of the document that holds an open file, with all unsaved changes. Null if it did not finish."""
    editor.stop_if_cancelled()
    if (view := await editor.view(uri)) is None:
        editor.warn("this file is not being checked")
        return None
    session, path = editor.session, view[1].source.path
    texts = {own: buffer.text for own, buffer in session.buffers.items()}
    arguments = (path, texts, folder_of(path, session.folders), view[0].baseline, session.allow_run)
    if editor.reporting:
        editor.reporting.cancel()
    editor.reporting = worker = Worker()

    def render() -> str:
        try:
            return str(worker.run(RENDER, arguments, REPORT_SECONDS)[0])
        finally:
            worker.stop()

    try:
        async with editor.working("Making the report", worker.cancel):
            return await asyncio.get_running_loop().run_in_executor(session.threads, render)
    except JobError as error:
        if not worker.cancelled:
            editor.warn(f"the report could not be made: {error}")
        return None
    finally:
        worker.cancel()
