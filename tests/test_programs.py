import os
import socket
import sys
import time
from pathlib import Path

import pytest

from slipcheck.programs import ProgramError, can_cut_network, run_program
from slipcheck.settings import Program


@pytest.fixture
def python(tmp_path):
    return lambda code, *arguments, **own: Program(
        "own", str(tmp_path), (sys.executable, "-c", code, *arguments), **own
    )


def test_input_and_arguments_arrive_untouched(python):
    program = python("import sys; print(input(), sys.argv[1], end='')", "$HOME; *")
    assert run_program(program, b"hello") == b"hello $HOME; *"


def test_only_the_named_key_is_passed_on(python, monkeypatch):
    monkeypatch.setenv("FIRST_KEY", "1")
    monkeypatch.setenv("SECOND_KEY", "2")
    program = python("import os; print(*(name for name in os.environ if '_KEY' in name))", key_variable="SECOND_KEY")
    assert run_program(program, b"").split() == [b"SECOND_KEY"]


@pytest.mark.parametrize(
    ("code", "seconds", "cause"),
    [
        ("import time; time.sleep(60)", 0.3, "longer than the limit of 0.3 s"),
        ("print('x' * 9_000_000)", 0, "more than the limit of 8 MB"),
        ("raise SystemExit('no such model')", 0, "status 1: no such model"),
    ],
)
def test_failures_name_their_cause(python, code, seconds, cause):
    with pytest.raises(ProgramError, match=cause):
        run_program(python(code, timeout=seconds), b"")


def test_a_missing_program(tmp_path):
    with pytest.raises(ProgramError, match="was not found"):
        run_program(Program("own", str(tmp_path), ("./absent",)), b"")


def test_cancelling(python):
    with pytest.raises(ProgramError, match="cancelled"):
        run_program(python("import time; time.sleep(60)"), b"", cancelled=lambda: True)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_memory_is_limited(python):
    with pytest.raises(ProgramError, match="Cannot allocate memory"):
        run_program(python("import mmap; mmap.mmap(-1, 5 * 10**9, mmap.MAP_PRIVATE)"), b"")


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_a_child_does_not_outlive_the_program(python):
    child = int(run_program(python("import subprocess; print(subprocess.Popen(['sleep', '60']).pid)"), b""))

    def is_running():
        try:
            return Path(f"/proc/{child}/stat").read_text().split()[2] != "Z"
        except OSError:
            return False

    deadline = time.monotonic() + 30
    while is_running() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_running()


@pytest.mark.skipif(os.name != "posix" or not can_cut_network(), reason="this system cannot cut the network")
def test_the_network_is_cut_unless_it_is_wanted(python):
    with socket.create_server(("127.0.0.1", 0)) as server:
        program = python(f"import socket; print(socket.socket().connect_ex({server.getsockname()}) == 0)")
        assert run_program(program, b"") == b"False\n"
        assert run_program(program, b"", network=True) == b"True\n"
