"""A script that limits its own process and then becomes a program: `launcher.py online|offline BYTES [COMMAND ...]`.

It runs apart from the package, because code between fork and exec is not safe in a process with threads.
"""

import ctypes
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

NEW_USER_NAMESPACE, NEW_NETWORK_NAMESPACE = 0x10000000, 0x40000000
SET_PARENT_DEATH_SIGNAL = 1
FILE_BYTES = 1_000_000_000


def main(mode: str, memory: str, *command: str) -> None:
    if mode == "offline":
        _leave_network()
    if sys.platform.startswith("linux"):
        # The caller may itself be killed, and then nothing else would stop the program.
        ctypes.CDLL(None).prctl(SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
    sizes = {resource.RLIMIT_DATA: int(memory), resource.RLIMIT_FSIZE: FILE_BYTES, resource.RLIMIT_CORE: 0}
    for limit, size in sizes.items():
        # A lower limit that is already in force stays.
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (size, size))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    if command:
        os.execv(command[0], command)


def _leave_network() -> None:
    user, group = os.getuid(), os.getgid()
    if ctypes.CDLL(None, use_errno=True).unshare(NEW_USER_NAMESPACE | NEW_NETWORK_NAMESPACE):
        raise OSError(ctypes.get_errno(), "cannot leave the network")
    for name, text in (("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1")):
        with suppress(OSError):
            Path("/proc/self", name).write_text(text)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(error.strerror)
