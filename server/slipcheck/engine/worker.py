"""A worker process: it runs one job at a time, and dies rather than hang.

Jobs and answers are pickled over the standard streams. Before each piece of guarded work the worker writes its key
to a file that the parent reads only if the worker dies, so that the job can be run again without that piece.
"""

import faulthandler
import gc
import importlib
import os
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO

from slipcheck import limits

KEY_BYTES = 64
UNGUARDED_FACTOR = 8


def main() -> None:
    jobs, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_RDWR)
    os.dup2(silence, 0)
    os.dup2(silence, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setrecursionlimit(3000)
    # Trees hold no cycles, so frequent collections would only walk the caches again and again.
    gc.set_threshold(100_000, 50, 100)
    _limit_memory()
    if sys.argv[2]:
        importlib.import_module(sys.argv[2])
    with Path(sys.argv[1]).open("r+b", buffering=0) as progress, suppress(EOFError, BrokenPipeError):
        allowed = None
        while True:
            job = pickle.load(jobs)
            with _dying_with_parent(jobs):
                answer = _run(progress, *job)
            pickle.dump(answer, answers)
            answers.flush()
            allowed = shed_memory(allowed, int(sys.argv[3]))
    with suppress(OSError):
        Path(sys.argv[1]).unlink()


@contextmanager
def _dying_with_parent(jobs: IO[bytes]) -> Iterator[None]:
    """While a job runs, only the end of input can arrive. Linux then sends SIGIO, which is fatal even inside C."""
    if sys.platform != "linux":
        yield
        return
    import fcntl

    fcntl.fcntl(jobs, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(jobs, fcntl.F_SETFL, os.O_ASYNC)
    yield
    fcntl.fcntl(jobs, fcntl.F_SETFL, 0)


def _run(
    progress: IO[bytes], name: str, arguments: tuple[object, ...], seconds: float, stopped: dict[str, str]
) -> object:
    module, _, function = name.partition(":")
    job = getattr(importlib.import_module(module), function)
    _announce(progress, "", seconds * UNGUARDED_FACTOR)
    try:
        return True, job(*arguments, guard=partial(_guard, progress, seconds, stopped, []))
    except Exception as error:
        if os.environ.get("SLIPCHECK_DEBUG"):
            import traceback

            traceback.print_exc()
        cause = (
            "it needs more memory than the limit"
            if isinstance(error, MemoryError)
            else f"internal error: {error!r:.120}"
        )
        return False, cause
    finally:
        _set_timer(0)


@contextmanager
def _guard(progress: IO[bytes], seconds: float, stopped: dict[str, str], outer: list[str], key: str) -> Iterator[str]:
    """Guards nest, and a fault costs the innermost."""
    _announce(progress, key, seconds)
    outer.append(key)
    yield stopped.get(key, "")
    del outer[outer.index(key) :]
    _announce(progress, outer[-1] if outer else "", seconds * UNGUARDED_FACTOR)


def shed_memory(allowed: int | None, spare: int) -> int | None:
    """Empty the caches if the process has outgrown the blocks that it is allowed, and say what it is allowed next.

    The first job after that sets the allowance, so that a passage which is being edited is remembered however large.
    """
    if allowed is None:
        return sys.getallocatedblocks() + spare
    if sys.getallocatedblocks() <= allowed:
        return allowed
    for module in [module for name, module in sys.modules.items() if name.startswith("slipcheck.")]:
        for member in vars(module).values():
            if hasattr(member, "cache_info") and member.cache_info().maxsize:
                member.cache_clear()
    gc.collect()
    # What is left is mostly modules, which later collections need not walk again.
    gc.freeze()
    return None


def _announce(progress: IO[bytes], key: str, seconds: float) -> None:
    progress.seek(0)
    progress.write(key.encode().ljust(KEY_BYTES))
    _set_timer(seconds)


def _set_timer(seconds: float) -> None:
    """Either timer ends the process even inside a long call into C. Processor time does not depend on the load."""
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)
    elif seconds:
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _limit_memory() -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        # The soft limit only, so that a program that we are asked to run can be given its own.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.WORKER_BYTES, resource.getrlimit(resource.RLIMIT_DATA)[1]))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    main()
