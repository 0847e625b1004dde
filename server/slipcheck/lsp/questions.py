"""A worker of its own for hovers and series, so that they never queue behind a check."""

import asyncio
import threading
from concurrent.futures import Executor
from contextlib import suppress
from typing import Any

from slipcheck.engine.plan import Task
from slipcheck.engine.workers import JobError, Worker
from slipcheck.lsp.hover import Sections
from slipcheck.lsp.projects import Project, Unit

DESCRIBE = "slipcheck.services.questions.describe:describe_at"
DIMENSION = "slipcheck.services.questions.symbol_dimension:describe_symbol"
KIND = "slipcheck.services.questions.describe:kind_of"
SERIES = "slipcheck.services.questions.describe:series_of"
SECONDS = 4
REMEMBERED = 32
# Like a checking worker, it remembers every step that it has seen.
QUESTIONS_FOR_A_WORKER = 40


class Questions:
    def __init__(self, threads: Executor) -> None:
        self.threads, self.worker, self.lock = threads, Worker(), threading.Lock()
        self.answers: dict[object, asyncio.Future[Sections]] = {}
        self.turn = asyncio.Lock()
        self.latest: object = None
        self.asked = 0

    def describe(self, unit: Unit, item: int, offset: int, symbol: str = "") -> "asyncio.Future[Sections]":
        """What there is to say about a place in a formula. The work goes on after a hover has stopped waiting."""
        self.latest = key = (unit.result, item, offset)
        if key not in self.answers:
            self.answers = dict(list(self.answers.items())[-REMEMBERED:])
            self.answers[key] = asyncio.create_task(self._describe(key, unit, item, offset, symbol))
        return self.answers[key]

    def warm_up(self, projects: list[Project]) -> None:
        """Load the computer algebra once the first checks are done, so that the first hover need not wait for it.

        A worn worker is replaced here, after an edit, when the author is not hovering.
        """
        if self.asked >= QUESTIONS_FOR_A_WORKER and not self.turn.locked() and not self.lock.locked():
            self.worker.stop()
            self.answers, self.latest, self.asked = {}, None, 0
        claims = (
            (unit, claim) for project in projects for unit in project.units for claim in unit.result.findings.claims
        )
        if self.latest is None and (found := next(claims, None)):
            self.describe(found[0], found[1].item, found[1].sign)

    async def series(self, unit: Unit, item: int, start: int, end: int) -> str:
        async with self.turn:
            return str(await self._ask(SERIES, unit.task, item, start, end, unit.result.stalled))

    async def _describe(self, key: object, unit: Unit, item: int, offset: int, symbol: str) -> Sections:
        async with self.turn:
            # The pointer has moved on while an earlier question was being answered.
            if key != self.latest:
                self.answers.pop(key, None)
                return ()
            self.asked += 1
            sections: Sections = ()
            with suppress(JobError):
                if symbol and (kind := await self._ask(KIND, unit.task, item, offset, symbol, unit.result.stalled)):
                    sections += (("Kind", kind),)
            with suppress(JobError):
                if dimension := await self._ask(DIMENSION, unit.task, item, offset):
                    sections += (("Dimension", dimension),)
            with suppress(JobError):
                sections += tuple(await self._ask(DESCRIBE, unit.task, item, offset, unit.result.stalled))
            return sections

    async def _ask(self, job: str, task: Task, *arguments: int | bytes | str) -> Any:
        # Hovering runs no outside program.
        context = (task.placed.passage, task.options._replace(allow_run=False))
        return await asyncio.get_running_loop().run_in_executor(self.threads, self._run, job, (*context, *arguments))

    def _run(self, job: str, arguments: tuple[object, ...]) -> Any:
        # A request that was cancelled gives up its turn before its job has ended.
        with self.lock:
            return self.worker.run(job, arguments, SECONDS)[0]
