"""Which passage is checked next, and by which worker. Everything here runs on the event loop, except `_check`."""

import asyncio
import re
import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from slipcheck.engine import cache
from slipcheck.engine.plan import Task
from slipcheck.engine.run import unchecked
from slipcheck.engine.workers import JobError, Worker, default_jobs, time_limit
from slipcheck.findings import Findings, Span
from slipcheck.lsp.projects import Unit, bare
from slipcheck.sources.items import Item

CHECK_LIVE = "slipcheck.services.questions.live:check_live"
GLANCE = "slipcheck.services.questions.live:glance"
COSTLY = re.compile(r"\\(?:[io]*int|sum|prod|lim)(?![a-zA-Z])|[∫∑∏]")
MOST_WORKERS = 2
# A worker that is killed forgets its judged steps, so a job that is no longer wanted may first run this long.
STALE_SECONDS = 1.5
# A worker remembers every version of every step that was typed, so the workers are replaced after this many edits.
EDITS_FOR_A_WORKER = 150
# It remembers whole formulas, so an edit in a long one counts once more for each stretch of this length.
CHARACTERS_IN_AN_EDIT = 2000


class Checked(NamedTuple):
    findings: Findings
    stage: str
    stalled: bytes
    learnt: frozenset[Item] = frozenset()


@dataclass(eq=False)
class Lane:
    worker: Worker = field(default_factory=Worker)
    unit: Unit | None = None
    started: float = 0.0
    reaper: asyncio.TimerHandle | None = None  # set once its job is stale
    learnt: set[Item] = field(default_factory=set)  # the costly formulas that its worker has judged


class Scheduler:
    def __init__(self, threads: Executor, finished: Callable[[Unit], None]) -> None:
        self.lanes = [Lane() for _ in range(min(default_jobs(), MOST_WORKERS))]
        self.threads, self.finished = threads, finished
        self.waiting: list[Unit] = []  # nearest the last edit first
        self.folder: Path | None = None
        self.edits = 0
        self.successor: tuple[Worker, asyncio.Future[Checked]] | None = None  # with the check that warms it up

    def want(self, units: list[Unit], folder: Path | None) -> None:
        """Replace the work to do. `folder` is the cache on disk, if these passages are worth keeping there."""
        self.waiting, self.folder = units, folder
        self.edits += max((1 + unit.result.retyped // CHARACTERS_IN_AN_EDIT for unit in units), default=0)
        wanted = {unit.result for unit in units}
        for lane in self.lanes:
            if lane.unit and lane.unit.result not in wanted and lane.reaper is None:
                left = lane.started + STALE_SECONDS - time.monotonic()
                lane.reaper = asyncio.get_running_loop().call_later(max(left, 0), lane.worker.cancel)
        self._dispatch()

    def close(self) -> None:
        self.waiting = []
        for worker in (*(lane.worker for lane in self.lanes), *(self.successor or ())[:1]):
            worker.cancel()
            worker.stop()

    def _dispatch(self) -> None:
        self.waiting = [unit for unit in self.waiting if unit.result.stage != "final"]
        # Every passage gets its cheap verdicts before any gets its costly ones.
        for unit in sorted(self.waiting, key=lambda unit: unit.result.stage == "previewed"):
            if all(lane.unit for lane in self.lanes):
                break
            if not unit.result.running and (lane := self._lane_for(unit)):
                self._start(lane, unit)

    def _lane_for(self, unit: Unit) -> Lane | None:
        if unit.result.lane is not None:
            own = self.lanes[unit.result.lane]
            # Waiting for the worker that is on an earlier version is quicker than judging every step afresh.
            if own.unit is None or (own.reaper and not unit.result.edited):
                return None if own.unit else own
        return next((lane for lane in self.lanes if lane.unit is None), None)

    def _start(self, lane: Lane, unit: Unit) -> None:
        lane.unit, lane.started = unit, time.monotonic()
        self._renew(lane, unit)
        lane.worker.cancelled = False
        result, loop = unit.result, asyncio.get_running_loop()
        costly = _costly_items(unit.task) if result.stage == "waiting" else {}
        deferred = frozenset(index for index, item in costly.items() if item not in lane.learnt)
        focus, result.edited, result.running = result.edited, None, True
        if focus and focus.item not in costly:
            job = loop.run_in_executor(self.threads, _glance, lane.worker, unit, focus)
        else:
            result.lane = self.lanes.index(lane)
            job = loop.run_in_executor(
                self.threads, _check, lane.worker, unit.task, deferred, result.stalled, self.folder
            )
        job.add_done_callback(partial(self._finish, lane, unit))

    def _renew(self, lane: Lane, unit: Unit) -> None:
        """The new worker first learns the passage being edited, so that the author notices nothing."""
        if self.successor and self.successor[1].done():
            lane.worker.stop()
            lane.worker, lane.learnt = self.successor[0], set(self.successor[1].result().learnt)
            self.successor, self.edits = None, 0
        elif self.successor is None and self.edits >= EDITS_FOR_A_WORKER:
            # An idle worker goes first, to make room. It is started again when there is work for two.
            for idle in (other for other in self.lanes if other.unit is None):
                idle.worker.stop()
                idle.learnt.clear()
            worker, rehearsal = Worker(), unit.task._replace(options=unit.task.options._replace(allow_run=False))
            warming = asyncio.get_running_loop().run_in_executor(
                self.threads, _check, worker, rehearsal, frozenset[int](), unit.result.stalled, None
            )
            self.successor = worker, warming

    def _finish(self, lane: Lane, unit: Unit, job: "asyncio.Future[Checked]") -> None:
        if lane.reaper:
            lane.reaper.cancel()
        result = unit.result
        lane.unit, lane.reaper, result.running = None, None, False
        if lane.worker.cancelled:
            lane.learnt.clear()
        else:
            findings, result.stage, result.stalled, learnt = job.result()
            result.inherited = result.stage == "waiting"
            result.keep(findings)
            lane.learnt |= learnt
            self.finished(unit)
        self._dispatch()


def _costly_items(task: Task) -> dict[int, Item]:
    items = enumerate(task.placed.passage.items)
    return {index: bare(item) for index, item in items if item.is_formula and COSTLY.search(item.text)}


def _glance(worker: Worker, unit: Unit, focus: Span) -> Checked:
    """The edited claim goes first. Its slip is shown beside the inherited ones until the full check is done."""
    (placed, options, _, _), result = unit
    claims = result.findings.claims
    with suppress(JobError, OSError):
        found, _ = worker.run(GLANCE, (placed.passage, options, focus, result.stalled), time_limit(False))
        claims += found.claims
    return Checked(Findings(claims), "waiting", result.stalled)


def _check(worker: Worker, task: Task, deferred: frozenset[int], stalled: bytes, folder: Path | None) -> Checked:
    passage, options = task.placed.passage, task.options
    key = cache.address(passage, options) if folder else ""
    if folder and (stored := cache.load(folder, key)):
        return Checked(stored, "final", stalled)
    try:
        (findings, stalled), complete = worker.run(CHECK_LIVE, (passage, options, deferred, stalled), time_limit(False))
    except (JobError, OSError) as error:
        failed = Findings(cacheable=False) if deferred else unchecked(task, error)
        return Checked(failed, "previewed" if deferred else "final", stalled)
    if deferred:
        return Checked(findings, "previewed", stalled)
    findings = findings._replace(cacheable=findings.cacheable and complete)
    if folder and findings.cacheable:
        cache.store(folder, key, findings)
    return Checked(findings, "final", stalled, frozenset(_costly_items(task).values()))
