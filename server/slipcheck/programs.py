"""Running a program that the settings name: no shell, a bare environment, and limits on time, memory and output.

This contains accidents, not malice: the program can still read and write the user's files.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

from slipcheck.settings import Program

DEFAULT_SECONDS = 30.0
MEMORY_BYTES = 4_000_000_000
OUTPUT_BYTES = 8_000_000
POLL_SECONDS = 0.02
KEPT_VARIABLES = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "TMP", "SYSTEMROOT", "PATHEXT", "USERPROFILE")
# Under pipx or uv, no name on the PATH leads to the Python that has our NumPy, SciPy, mpmath and SymPy.
OWN_PYTHON = "{python}"
LAUNCHER = (sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher.py")))


class ProgramError(Exception):
    """A program gave no answer. The message names the program and the cause."""


def run_program(
    program: Program, request: bytes, *, network: bool = False, cancelled: Callable[[], bool] = lambda: False
) -> bytes:
    """What the program prints, given `request` as its input. `can_cut_network` says if `network=False` is enforced."""
    seconds = program.timeout or DEFAULT_SECONDS
    command = [find_executable(program), *program.command[1:]]
    if os.name == "posix":
        mode = "offline" if not network and can_cut_network() else "online"
        command = [*LAUNCHER, mode, str(MEMORY_BYTES), *command]
    environment = {name: os.environ[name] for name in (*KEPT_VARIABLES, program.key_variable) if name in os.environ}
    # Files rather than pipes: nothing blocks if the program never reads, or leaves a child holding its output.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        given.write(request)
        given.seek(0)
        try:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=output,
                stderr=errors,
                cwd=program.folder,
                env=environment,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise ProgramError(f"`{program.name}` could not be started: {error}") from None
        try:
            failure = _wait(process, seconds, (output, errors), cancelled)
        finally:
            _kill_group(process)
        if failure or process.returncode:
            raise ProgramError(f"`{program.name}` {failure or _describe_exit(process.returncode, errors)}")
        output.seek(0)
        return output.read(OUTPUT_BYTES)


@cache
def can_cut_network() -> bool:
    """Whether this system lets us start a program without a network. Linux does, if it allows user namespaces."""
    if not sys.platform.startswith("linux"):
        return False
    try:
        probe = [*LAUNCHER, "offline", str(MEMORY_BYTES)]
        return subprocess.run(probe, capture_output=True, timeout=DEFAULT_SECONDS, check=False).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


def find_executable(program: Program) -> str:
    """A name is looked up on the PATH, and a path is relative to the settings file. Raises ProgramError."""
    name = program.command[0] if program.command else ""
    if name == OWN_PYTHON:
        return sys.executable
    is_path = "/" in name or os.sep in name
    with suppress(ValueError):
        if found := shutil.which(str(Path(program.folder, name)) if is_path else name):
            return str(Path(found).absolute())
    raise ProgramError(f"`{program.name}` could not be started: `{name}` was not found, or is not executable")


def _wait(
    process: subprocess.Popen[bytes], seconds: float, outputs: tuple[IO[bytes], ...], cancelled: Callable[[], bool]
) -> str:
    """Why the program must be stopped, or nothing if it ended by itself."""
    deadline = time.monotonic() + seconds
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL_SECONDS)
        if any(os.fstat(file.fileno()).st_size > OUTPUT_BYTES for file in outputs):
            return f"printed more than the limit of {OUTPUT_BYTES // 10**6} MB"
        if process.returncode is not None:
            return ""
        if cancelled():
            return "was cancelled"
        if time.monotonic() > deadline:
            return f"took longer than the limit of {seconds:g} s"


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _describe_exit(status: int, errors: IO[bytes]) -> str:
    errors.seek(max(errors.seek(0, os.SEEK_END) - 2000, 0))
    lines = errors.read().decode("utf-8", "replace").strip().splitlines()
    last = "".join(filter(str.isprintable, lines[-1]))[:200] if lines else ""
    ending = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
    return f"{ending}: {last}" if last else ending
