"""The connection to one editor: its settings, its names for files, and what it was last told."""

import asyncio
import itertools
import json
import re
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcParseError
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from slipcheck.engine.workers import Worker
from slipcheck.lsp.diagnostics import project_diagnostics
from slipcheck.lsp.notebooks import SYNC, Notebook
from slipcheck.lsp.notes import Note
from slipcheck.lsp.positions import Page
from slipcheck.lsp.preferences import Preferences
from slipcheck.lsp.projects import UNSAVED, Project, progress_of
from slipcheck.lsp.protocol import Protocol
from slipcheck.lsp.questions import Questions
from slipcheck.lsp.session import Session
from slipcheck.results import Verdict
from slipcheck.sources.formats import FORMATS, LATEX, format_of
from slipcheck.sources.paths import true_path
from slipcheck.sources.reading import UnreadableFileError, read_text
from slipcheck.sources.source import Source
from slipcheck.version import __version__

STATUS = "slipcheck/status"
# Results that come within this time of each other are sent together, and a shorter check shows no progress.
GATHER_SECONDS = 0.25
QUIET_SECONDS = 1.0
# Other names that editors give the languages of `FORMATS`.
LANGUAGES = {"quarto": "markdown", "rmd": "markdown", "rst": "restructuredtext", "rnoweb": "rsweave"}


class Localizing(NamedTuple):
    worker: Worker
    project: Project


class Editor(LanguageServer):
    def __init__(self) -> None:
        super().__init__("slipcheck", __version__, protocol_cls=Protocol, notebook_document_sync=SYNC)
        self.session = Session(self.updated, self.warn)
        self.questions = Questions(self.session.threads)
        self.preferences = Preferences()
        self.paths: dict[str, Path] = {}  # of the open files, by their URI and those of their cells
        self.texts: dict[str, Source] = {}  # the editor's copy of each, with the lines that it counts
        self.notebooks: dict[str, Notebook] = {}
        self.breaks_at_returns = True  # whether a carriage return on its own ends one of those
        self.localizing: Localizing | None = None
        self.notes: list[Note] = []  # of the last localization
        self.reporting: Worker | None = None
        self.reviewing = asyncio.Lock()
        self.wants_status = False
        self.hover_shows_diagnostics = False
        self._published: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._reporter: asyncio.Task[None] | None = None
        self._tokens = itertools.count(1)

    def can(self, capability: str) -> bool:
        with suppress(AttributeError):
            return bool(attrgetter(capability)(self.client_capabilities))
        return False

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError):
            cast(Protocol, self.protocol).refuse(None, JsonRpcParseError(f"the message is not JSON: {error}"))
        else:
            super().report_server_error(error, source)

    def warn(self, message: str) -> None:
        self.tell(message, types.MessageType.Warning)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        # VS Code makes links of `[text](target)` in a message, and messages quote the document.
        self.window_show_message(
            types.ShowMessageParams(type=kind, message=f"slipcheck: {message}".replace("](", "] ("))
        )

    def stop_if_cancelled(self) -> None:
        """Call first in a command. pygls answers a cancelled command, but lets its coroutine run on."""
        task, number = asyncio.current_task(), self.protocol.msg_id
        assert task and number is not None
        request = self.protocol._request_futures.get(number)
        if request is None:
            raise asyncio.CancelledError
        request.add_done_callback(lambda _: task.cancel())

    def path_for(self, uri: str, language: str) -> Path:
        """A buffer that is no file gets a name that no file has. The suffix says which language the editor sees."""
        seen = FORMATS.get(LANGUAGES.get(language, language), LATEX)
        path = file_at(uri) or true_path(UNSAVED) / re.sub(r"\W", "-", uri)[-100:] / "text.tex"
        return path if seen in (LATEX, format_of(path)) else Path(f"{path}{seen.suffixes[0]}")

    @property
    def encoding(self) -> str:
        return types.PositionEncodingKind(self.workspace.position_encoding or "utf-16").value

    def page(self, project: Project, path: Path) -> Page:
        buffer, volume = self.session.buffers.get(path), project.volume_of(path)
        source = volume.document.sources[path] if volume else project.sources.get(path) or _read_quietly(path)
        if buffer is None:
            return Page(path.as_uri(), source, self.encoding)
        # A review may still hold a notebook as it was before a cell was added.
        cells = buffer.cells if len(buffer.cells) == len(source.cell_ends) else ()
        return Page(buffer.uri, source, self.encoding, buffer.text.startswith("\ufeff"), cells)

    async def view(self, uri: str, seconds: float = 0) -> tuple[Project, Page] | None:
        """An open file or cell as it is now, after waiting up to `seconds` for its verdicts."""
        path = self.paths.get(uri)
        project = path and await self.session.checked(path, seconds)
        if not project or not path:
            return None
        page = self.page(project, path)
        return project, replace(page, uri=uri) if uri in page.cells else page

    def updated(self) -> None:
        """Final results go out at once. Partial ones wait a moment for the rest."""
        if not self.session.is_current or self.session.is_held:
            return
        if self.session.is_settled:
            self.publish()
            self.questions.warm_up(self.session.projects)
            return
        self._timer = self._timer or asyncio.get_running_loop().call_later(GATHER_SECONDS, self.publish)
        self.publish_diagnostics(only_new=True)
        if self._reporter is None or self._reporter.done():
            self._reporter = asyncio.create_task(self._report_progress())

    def publish(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = None
        if not self.session.is_current or self.session.is_held:
            return
        self.publish_diagnostics()
        if self.wants_status:
            for path, buffer in self.session.buffers.items():
                self.protocol.notify(STATUS, {"uri": buffer.uri, **self._status(path)})
        self.refresh()

    def refresh(self) -> None:
        if self.can("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)
        if self.can("workspace.code_lens.refresh_support"):
            self.workspace_code_lens_refresh(None)

    def publish_diagnostics(self, *, only_new: bool = False) -> None:
        """Each list replaces the last, so a file that is no longer checked gets an empty one."""
        if not self.session.is_current:
            return
        buffers, lists = self.session.buffers, dict[str, tuple[list[types.Diagnostic], bool]]()
        for project in reversed(self.session.projects):
            for path, shown in project_diagnostics(project, self.notes, self.page, self.preferences):
                own = (buffers[path].uri, *buffers[path].cells) if path in buffers else (path.as_uri(),)
                lists |= {uri: ([found for at, found in shown if at == uri], project.is_settled) for uri in own}
        versions = {buffer.uri: buffer.version for buffer in buffers.values() if not buffer.cells}
        lists = {uri: ([], True) for uri in versions} | lists
        # An editor may spell a file's URI otherwise than we did before it was open, so the old list must go first.
        for uri in self._published.keys() - lists.keys():
            self._send(uri, None, [])
            del self._published[uri]
        for uri, (found, is_final) in lists.items():
            last_version, last = self._published.get(uri, (None, []))
            is_news = len(found) > len(last) if only_new and not is_final else found != last
            if is_news or (is_final and versions.get(uri) != last_version):
                self._send(uri, versions.get(uri), found)

    def diagnostics_at(self, uri: str, position: types.Position) -> list[types.Diagnostic]:
        _, found = self._published.get(uri, (None, []))
        return [own for own in found if own.range.start <= position <= own.range.end]

    def _send(self, uri: str, version: int | None, found: list[types.Diagnostic]) -> None:
        self._published[uri] = (version, found)
        self.text_document_publish_diagnostics(
            types.PublishDiagnosticsParams(uri=uri, version=version, diagnostics=found)
        )

    def _status(self, path: Path) -> dict[str, object]:
        project = self.session.project_of(path)
        counts = project.count_verdicts(path) if project else Counter()
        faults = {own.claim.line for own in self.notes if own.path == path and own.claim.verdict == Verdict.REFUTED}
        if project and faults:
            flagged = {spot.line for spot in project.spots(path) if spot.verdict == Verdict.REFUTED or spot.baselined}
            counts[Verdict.REFUTED] += len(faults - flagged)
            counts[Verdict.INCONCLUSIVE] = max(counts[Verdict.INCONCLUSIVE] - len(faults - flagged), 0)
        return {
            "version": self.session.buffers[path].version,
            "checking": bool(project and not project.is_settled),
            **{verdict.value: counts[verdict] for verdict in Verdict},
        }

    async def _report_progress(self) -> None:
        await asyncio.sleep(QUIET_SECONDS)
        if self.session.is_settled or self.session.is_held:
            return
        async with self.working("Checking equations") as report:
            while not self.session.is_settled and not self.session.is_held:
                report(progress_of(self.session.projects))
                await asyncio.sleep(GATHER_SECONDS)

    @asynccontextmanager
    async def working(
        self, title: str, cancel: Callable[[], None] | None = None
    ) -> AsyncIterator[Callable[[str], None]]:
        """Shows progress, if the editor can. Yields a function that reports a message."""
        bar, token = self.work_done_progress, f"slipcheck-{next(self._tokens)}"
        if self.can("window.work_done_progress"):
            with suppress(JsonRpcException):
                await bar.create_async(token)
        if token not in bar.tokens:
            yield lambda message: None
            return

        def report(message: str) -> None:
            if token in bar.tokens:
                bar.report(token, types.WorkDoneProgressReport(message=message))

        bar.begin(token, types.WorkDoneProgressBegin(title=title, cancellable=cancel is not None))
        bar.tokens[token].add_done_callback(lambda _: cancel and cancel())
        try:
            yield report
        finally:
            bar.end(token, types.WorkDoneProgressEnd())

    def stop_workers(self) -> None:
        self.session.scheduler.close()
        for worker in (self.questions.worker, self.reporting, self.localizing and self.localizing.worker):
            if worker:
                worker.cancel()
                worker.stop()


def _read_quietly(path: Path) -> Source:
    try:
        return Source(path, read_text(path))
    except UnreadableFileError:
        return Source(path, "")


def file_at(uri: str) -> Path | None:
    """None for another scheme, and for a name that no file can have, such as one with a NUL."""
    with suppress(ValueError):
        if uri.startswith("file:") and (name := to_fs_path(uri)) and "\0" not in name:
            return true_path(name)
    return None
