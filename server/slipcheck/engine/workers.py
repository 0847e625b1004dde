"""A pool of killable worker processes. Nothing in a document is evaluated anywhere else."""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from slipcheck import limits

MOST_RESTARTS, MOST_JOBS = 12, 256
# How far a worker's caches may grow, in blocks of Python's allocator, of which 10,000 take about 1 MB.
# An editor keeps three workers all day. Those of a pool end with their command, and are quicker with more room.
SPARE_BLOCKS, SPARE_BLOCKS_IN_POOL = 200_000, 1_500_000
# One thread each, and the same hash seed, so that workers are small and verdicts are the same on every run.
WORKER_ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class JobError(Exception):
    """A job gave no answer. The message names the cause."""


class Worker:
    """One process, started when first needed and replaced whenever it dies."""

    def __init__(self, spare: int = SPARE_BLOCKS) -> None:
        self.spare = spare
        self.process: subprocess.Popen[bytes] | None = None
        self.progress: Path | None = None
        self.cancelled = False

    def start(self, preload: str = "") -> subprocess.Popen[bytes]:
        if self.process is None or self.process.poll() is not None:
            self.stop()
            handle, name = tempfile.mkstemp(prefix="slipcheck-")
            os.close(handle)
            self.progress = Path(name)
            # -P keeps a `random.py` in the user's folder from being imported.
            command = [sys.executable, "-P", "-m", "slipcheck.engine.worker", name, preload, str(self.spare)]
            errors = None if os.environ.get("SLIPCHECK_DEBUG") else subprocess.DEVNULL
            environment = {**os.environ, **WORKER_ENVIRONMENT}
            self.process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment
            )
        return self.process

    def run(self, name: str, arguments: tuple[object, ...], seconds: float) -> tuple[Any, bool]:
        """The job's answer, and whether all of its work was done."""
        stopped: dict[str, str] = {}
        for attempt in range(MOST_RESTARTS):
            process = self.start()
            assert process.stdin and process.stdout and self.progress
            try:
                pickle.dump((name, arguments, seconds, stopped), process.stdin)
                process.stdin.flush()
                succeeded, answer = pickle.load(process.stdout)
            except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                succeeded, answer = False, f"it needs more than the limit of {seconds:g} s or of memory"
                status = process.wait()
                # Without interval timers, the time limit also ends a worker with status 1.
                if status == 1 and hasattr(signal, "setitimer"):
                    answer = "a worker failed; set SLIPCHECK_DEBUG=1 to see why"
                # The SIGIO for a job's own arrival can come late, and is then taken for the end of input.
                is_race = sys.platform == "linux" and status == -signal.SIGIO
                # A worker that was killed from outside is simply replaced.
                if not self.cancelled and (is_race or (status in (-9, -15) and attempt == 0)):
                    continue
            if succeeded:
                return answer, not stopped
            key = self._last_key()
            if self.cancelled or not key or key in stopped:
                break
            stopped[key] = answer
        raise JobError("cancelled" if self.cancelled else answer)

    def _last_key(self) -> str:
        with suppress(OSError):
            return self.progress.read_bytes().decode().strip() if self.progress else ""
        return ""

    def cancel(self) -> None:
        """From any thread: end the job that is running."""
        self.cancelled = True
        if process := self.process:
            process.kill()

    def stop(self) -> None:
        process, progress, self.process, self.progress = self.process, self.progress, None, None
        if process:
            process.kill()
            with suppress(OSError), process:
                pass
        if progress:
            with suppress(OSError):
                progress.unlink()


HEAD_START: list[Worker] = []


def give_head_start(module: str) -> None:
    """Let the first worker of the next pool import a job's module while this process reads the document."""
    HEAD_START.append(worker := Worker(SPARE_BLOCKS_IN_POOL))
    atexit.register(worker.stop)
    worker.start(module)


class Pool:
    """Jobs are named `module:function`, so that the calling process need not import any mathematics.

    A job takes its arguments and a keyword `guard`. `run` blocks, and may be called from several threads.
    """

    def __init__(self, size: int | None = None) -> None:
        count = min(size or default_jobs(), MOST_JOBS)
        self.workers = [HEAD_START.pop() if HEAD_START else Worker(SPARE_BLOCKS_IN_POOL) for _ in range(count)]
        self.idle = list(reversed(self.workers))
        self.changed = threading.Condition()
        self.closed = False

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @contextmanager
    def borrow(self) -> Iterator[Worker]:
        """The worker used last comes first, because it remembers the claims that it judged."""
        with self.changed:
            self.changed.wait_for(lambda: self.idle or self.closed)
            if self.closed:
                raise JobError("cancelled")
            worker = self.idle.pop()
            worker.cancelled = False
        try:
            yield worker
        finally:
            with self.changed:
                if self.closed:
                    worker.stop()
                self.idle.append(worker)
                self.changed.notify()

    def run(self, name: str, *arguments: object, deep: bool = False) -> Any:
        with self.borrow() as worker:
            return worker.run(name, arguments, time_limit(deep))[0]

    def close(self) -> None:
        with self.changed:
            self.closed = True
            for worker in self.workers:
                worker.cancel()
            for worker in self.idle:
                worker.stop()
            self.changed.notify_all()


def time_limit(deep: bool) -> float:
    return limits.CLAIM_SECONDS * (limits.DEEP_FACTOR if deep else 1)


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, 8)
