"""Which passage is checked next, and by which worker. Everything here runs on the event loop, except `_check`."""

import asyncio
import re
import time
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from slipcheck.analysis import cache
from slipcheck.analysis.engine import check_task, unchecked
from slipcheck.analysis.project import Task
from slipcheck.analysis.workers import JobError, Worker, default_jobs, time_limit
from slipcheck.findings import Findings
from slipcheck.lsp.projects import Unit, bare

PREVIEW = "slipcheck.analysis.questions.preview:preview_passage"
COSTLY = re.compile(r"\\(?:[io]*int|sum|prod|lim)(?![a-zA-Z])|[∫∑∏]")
MOST_WORKERS = 2
# A worker that is killed forgets its judged steps, so a job that is no longer wanted may first run this long.
STALE_SECONDS = 1.5
# A worker remembers every version of every step that was typed, so it is replaced after this many edits.
EDITS_FOR_A_WORKER = 150


@dataclass(eq=False)
class Lane:
    worker: Worker = field(default_factory=Worker)
    unit: Unit | None = None
    started: float = 0.0
    reaper: asyncio.TimerHandle | None = None  # set once its job is stale
    edits: int = 0
    successor: "tuple[Worker, asyncio.Future[Findings]] | None" = None  # with the check that warms it up


class Scheduler:
    def __init__(self, threads: Executor, finished: Callable[[Unit], None]) -> None:
        self.lanes = [Lane() for _ in range(min(default_jobs(), MOST_WORKERS))]
        self.threads, self.finished = threads, finished
        self.waiting: list[Unit] = []  # nearest the last edit first
        self.folder: Path | None = None

    def want(self, units: list[Unit], folder: Path | None) -> None:
        """Replace the work to do. `folder` is the cache on disk, if these passages are worth keeping there."""
        self.waiting, self.folder = units, folder
        wanted = {unit.result for unit in units}
        for lane in self.lanes:
            if lane.unit and lane.unit.result not in wanted and lane.reaper is None:
                left = lane.started + STALE_SECONDS - time.monotonic()
                lane.reaper = asyncio.get_running_loop().call_later(max(left, 0), lane.worker.cancel)
        self._dispatch()

    def close(self) -> None:
        self.waiting = []
        for lane in self.lanes:
            for worker in (lane.worker, *(lane.successor or ())[:1]):
                worker.cancel()
                worker.stop()

    def _dispatch(self) -> None:
        self.waiting = [unit for unit in self.waiting if unit.result.stage != "final"]
        # Every passage gets its cheap verdicts before any gets its costly ones.
        for unit in sorted(self.waiting, key=lambda unit: unit.result.stage == "previewed"):
            if not unit.result.running and (lane := self._lane_for(unit)):
                self._start(lane, unit)

    def _lane_for(self, unit: Unit) -> Lane | None:
        if unit.result.lane is not None:
            own = self.lanes[unit.result.lane]
            # Waiting for the worker that is on an earlier version is quicker than judging every step afresh.
            if own.unit is None or own.reaper:
                return None if own.unit else own
        return next((lane for lane in self.lanes if lane.unit is None), None)

    def _start(self, lane: Lane, unit: Unit) -> None:
        self._renew(lane, unit.task)
        lane.unit, lane.started, lane.worker.cancelled = unit, time.monotonic(), False
        unit.result.running, unit.result.lane = True, self.lanes.index(lane)
        deferred = _costly_items(unit) if unit.result.stage == "waiting" else frozenset()
        job = asyncio.get_running_loop().run_in_executor(
            self.threads, _check, lane.worker, unit.task, deferred, self.folder
        )
        job.add_done_callback(partial(self._finish, lane, unit))

    def _renew(self, lane: Lane, task: Task) -> None:
        """The new worker first learns the passage being edited, so that the author notices nothing."""
        lane.edits += self.folder is None
        if lane.successor and lane.successor[1].done():
            lane.worker.stop()
            lane.worker, lane.successor, lane.edits = lane.successor[0], None, 0
        elif lane.successor is None and lane.edits >= EDITS_FOR_A_WORKER:
            worker, rehearsal = Worker(), replace(task, options=task.options._replace(allow_run=False))
            warming = asyncio.get_running_loop().run_in_executor(self.threads, check_task, worker, rehearsal)
            lane.successor = worker, warming

    def _finish(self, lane: Lane, unit: Unit, job: "asyncio.Future[tuple[Findings, str]]") -> None:
        if lane.reaper:
            lane.reaper.cancel()
        result = unit.result
        lane.unit, lane.reaper, result.running = None, None, False
        if not lane.worker.cancelled:
            (result.findings, result.stage), result.inherited = job.result(), False
            if result.findings.cacheable:
                result.settled = frozenset(
                    bare(item) for item in unit.task.placed.passage.items if _is_costly(item.text)
                )
            self.finished(unit)
        self._dispatch()


def _is_costly(text: str) -> bool:
    return bool(COSTLY.search(text))


def _costly_items(unit: Unit) -> frozenset[int]:
    return frozenset(
        index
        for index, item in enumerate(unit.task.placed.passage.items)
        if item.is_formula and _is_costly(item.text) and bare(item) not in unit.result.settled
    )


def _check(worker: Worker, task: Task, deferred: frozenset[int], folder: Path | None) -> tuple[Findings, str]:
    passage = task.placed.passage
    key = cache.address(passage, task.options) if folder else ""
    if folder and (stored := cache.load(folder, key)):
        return stored, "final"
    if deferred:
        try:
            return worker.run(PREVIEW, (passage, task.options, deferred), time_limit(False))[0], "previewed"
        except (JobError, OSError):
            return Findings(cacheable=False), "previewed"
    try:
        findings = check_task(worker, task)
    except OSError as error:
        return unchecked(task, error), "final"
    if folder and findings.cacheable:
        cache.store(folder, key, findings)
    return findings, "final"
