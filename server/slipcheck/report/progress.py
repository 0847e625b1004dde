"""A progress bar on a terminal. A quick run never shows it, and it leaves nothing behind."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from slipcheck.report.colour import is_terminal

QUIET_SECONDS = 0.3
REDRAW_SECONDS = 0.05
BAR = 30


@contextmanager
def progress_bar(stream: TextIO) -> Iterator[Callable[[int, int], None] | None]:
    """Gives a function to call with the work done and the total, or None if `stream` is no terminal."""
    if not is_terminal(stream):
        yield None
        return
    due, drawn = time.monotonic() + QUIET_SECONDS, ""

    def draw(done: int, total: int) -> None:
        nonlocal due, drawn
        if time.monotonic() < due:
            return
        bar = ("=" * (BAR * done // total)).ljust(BAR)
        drawn = f"checking [{bar}] {done}/{total} passages"[: shutil.get_terminal_size().columns - 1]
        due = time.monotonic() + REDRAW_SECONDS
        print(f"\r{drawn}", end="", file=stream, flush=True)

    try:
        yield draw
    finally:
        if drawn:
            print(f"\r{' ' * len(drawn)}\r", end="", file=stream, flush=True)
