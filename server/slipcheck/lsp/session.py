"""The editor's buffers, and the loop that keeps their plans and results up to date. It knows no protocol."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from slipcheck.engine import cache
from slipcheck.lsp.projects import Project, Unit, attach_results, edit_project, plan_everything, plan_projects
from slipcheck.lsp.scheduler import Scheduler
from slipcheck.settings import FILE_NAME
from slipcheck.sources.source import difference

THREADS = 8


@dataclass(frozen=True)
class Buffer:
    uri: str
    text: str
    version: int
    cells: tuple[str, ...] = ()  # the URIs of a notebook's, if the editor shows those


class Session:
    def __init__(self, updated: Callable[[], None], failed: Callable[[str], None]) -> None:
        self.updated, self.failed = updated, failed
        self.buffers: dict[Path, Buffer] = {}
        self.folders: list[Path] = []
        self.allow_run = False
        self.projects: list[Project] = []
        self.reviewed: list[Project] = []  # the whole workspace, as it was at the last review
        self.threads = ThreadPoolExecutor(THREADS)
        self.scheduler = Scheduler(self.threads, self._finished)
        self.is_held = False  # there are edits, and checks wait for a save
        self.is_typing = False
        self._dirty: set[Path] = set()
        self._is_reloading = False
        self._focus = (Path(), 0)
        self._planner: asyncio.Task[None] | None = None

    @property
    def is_current(self) -> bool:
        """The plans are those of the buffers as they are now."""
        return not self._dirty and self._planner is None

    @property
    def is_settled(self) -> bool:
        return all(project.is_settled for project in self.projects)

    def depends_on(self, path: Path) -> bool:
        # Settings that exclude every open file are read by no plan, and yet decide what is checked.
        return path.name == FILE_NAME or any(
            path in own.sources or path in own.stamps or path in own.plan.read for own in self.projects
        )

    def open(self, path: Path, buffer: Buffer) -> None:
        self.buffers[path], self._focus = buffer, (path, 0)
        self.reload()

    def edit(self, path: Path, buffer: Buffer, hold: bool) -> None:
        # A file that is open under two names has no buffer once one of them is closed.
        self._focus = (path, difference(self.buffers.get(path, buffer).text, buffer.text).start)
        self.buffers[path], self.is_held, self.is_typing = buffer, hold, True
        self._dirty.add(path)
        # No debounce: the edits that come while a plan or a check is under way are joined anyway.
        if not hold:
            self._start_planner()

    def close(self, path: Path) -> None:
        if self.buffers.pop(path, None):
            self._dirty.add(path)
            self.reload()

    def reload(self, *, forget: bool = False) -> None:
        """Read every file again. `forget` also drops what rests on data files or programs."""
        if forget:
            for project in (*self.projects, *self.reviewed):
                for _, result in project.units:
                    if result.stage == "final" and not result.findings.cacheable:
                        result.stage = "previewed"
        self.is_held = self.is_typing = False
        self._dirty.update(self.buffers)
        self._is_reloading = True
        self._start_planner()

    def project_of(self, path: Path) -> Project | None:
        return next((project for project in self.projects if project.plan.sources.get(path)), None)

    async def planned(self, path: Path) -> Project | None:
        """The project of a file as it is now, although its passages may still be waiting."""
        while not self.is_current:
            self._start_planner()
            assert self._planner
            await asyncio.shield(self._planner)
        return self.project_of(path)

    async def checked(self, path: Path, seconds: float) -> Project | None:
        """The same, after waiting a little for its results."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while (project := await self.planned(path)) and not project.is_settled and not self.is_held:
                    project.changed.clear()
                    await project.changed.wait()
        return await self.planned(path)

    async def review(self) -> list[Project]:
        """Plan the whole workspace, and have it checked after the open files. Edits don't plan it again."""
        texts = {path: buffer.text for path, buffer in self.buffers.items()}
        fresh = await asyncio.get_running_loop().run_in_executor(
            self.threads, plan_everything, texts, self.folders, self.allow_run
        )
        attach_results(fresh, [*self.reviewed, *self.projects])
        self.reviewed = fresh
        if not all(project.is_settled for project in fresh):
            self._schedule(cache.default_folder())
        return fresh

    def stop_reviewing(self) -> None:
        self.reviewed = []
        self._schedule(None)

    def _start_planner(self) -> None:
        if self._planner is None and self._dirty:
            self._planner = asyncio.create_task(self._replan())

    async def _replan(self) -> None:
        try:
            while self._dirty:
                dirty, self._dirty = self._dirty, set()
                stale = [project for project in self.projects if not dirty.isdisjoint(project.sources)]
                is_reloading, self._is_reloading = self._is_reloading, False
                edited = None if is_reloading else self._edited(stale, dirty)
                self._replace(stale, edited or await self._planned_afresh(stale))
        finally:
            self._planner = None
        self.updated()

    def _edited(self, stale: list[Project], dirty: set[Path]) -> list[Project] | None:
        fresh = []
        for project in stale:
            for path in dirty & project.sources.keys():
                if path not in self.buffers or not (edited := edit_project(project, path, self.buffers[path].text)):
                    return None
                project = edited
            fresh.append(project)
        return fresh

    async def _planned_afresh(self, stale: list[Project]) -> list[Project]:
        groups = [tuple(path for path in project.members if path in self.buffers) for project in stale]
        groups += [(path,) for path in self.buffers if not any(path in project.members for project in self.projects)]
        texts = {path: buffer.text for path, buffer in self.buffers.items()}
        try:
            return await asyncio.get_running_loop().run_in_executor(
                self.threads, plan_projects, groups, texts, self.folders, self.allow_run
            )
        except Exception as error:
            # Old verdicts must not be shown for text that could not be read.
            self.failed(f"the open files could not be read: {error!r}")
            return []

    def _replace(self, stale: list[Project], fresh: list[Project]) -> None:
        attach_results(fresh, stale)
        self.projects = fresh + [project for project in self.projects if project not in stale]
        for project in stale:
            project.changed.set()
        self._schedule(None if self.is_typing else cache.default_folder())

    def _schedule(self, folder: Path | None) -> None:
        near = sorted(_waiting([] if self.is_held else self.projects), key=lambda unit: unit.distance(*self._focus))
        self.scheduler.want([*near, *_waiting(self.reviewed)], folder)

    def _finished(self, unit: Unit) -> None:
        for project in (*self.projects, *self.reviewed):
            project.changed.set()
        if not self.reviewed or any(own.result is unit.result for project in self.projects for own in project.units):
            self.updated()


def _waiting(projects: list[Project]) -> list[Unit]:
    return [unit for project in projects for unit in project.units if unit.result.stage != "final"]
