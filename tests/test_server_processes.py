"""The server and its workers as processes: slow work, cancellation, and every way of ending. Nothing here is timed."""

import itertools
import os
import signal
import sys
import time
from pathlib import Path

import pytest

from editors.lsp_client import PATIENCE, Client, descendants, processor_ticks, status_fields
from slipcheck.lsp.questions import QUESTIONS_FOR_A_WORKER
from slipcheck.lsp.scheduler import CHARACTERS_IN_AN_EDIT, EDITS_FOR_A_WORKER

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="processes are watched through /proc")

SLIP = "\\[ (a+b)^2 = (a+b)(a+b) = a^2 + ab + b^2 \\]\n"
ENDLESS = "\\[ (x+1)^2 = (x+1)(x+1) = \\int_0^1 424242 \\, dt \\]\n"
# Loaded by each worker: while the gate file exists, a claim that holds the number above is one long call into C.
# The file may give the seconds after which that hits the time limit.
STALL = """
import os, signal, sys

def stalling(function):
    def stall(subject, *arguments, **keywords):
        text = repr(getattr(subject, "formula", subject))
        if "424242" in text and os.path.exists(gate := os.environ["STALL_GATE"]):
            open(f"{gate}.{os.getpid()}", "w").close()
            signal.setitimer(signal.ITIMER_PROF, float(open(gate).read() or 300))
            pow(3, 1 << 100_000_000, (1 << 9_000) - 1)
        return function(subject, *arguments, **keywords)
    return stall

if "slipcheck.engine.worker" in sys.orig_argv:
    from slipcheck.engine import fold
    from slipcheck.services.localization import jobs as localize_jobs

    fold.examine, localize_jobs.survey = stalling(fold.examine), stalling(localize_jobs.survey)
"""


@pytest.fixture
def editor(tmp_path):
    (hooks := tmp_path / ".hooks").mkdir()
    (hooks / "sitecustomize.py").write_text(STALL)
    (hooks / "gate").touch()
    search = os.pathsep.join(filter(None, (str(hooks), os.environ.get("PYTHONPATH"))))
    environment = {"PYTHONPATH": search, "STALL_GATE": str(hooks / "gate"), "TMPDIR": str(hooks)}
    with Client(tmp_path, environment={**environment, "SLIPCHECK_CACHE_DIR": str(tmp_path / ".cache")}) as client:
        yield client


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def stalled(editor):
    workers = [int(path.suffix[1:]) for path in (editor.folder / ".hooks").glob("gate.*")]
    return [worker for worker in workers if status_fields(worker)]


def test_cheap_verdicts_and_hovers_do_not_wait_for_a_costly_claim(editor):
    editor.open("a.tex", ENDLESS + SLIP)
    [worker] = eventually(lambda: stalled(editor))
    editor.wait(lambda: editor.diagnostics("a.tex"))
    assert "refuted" in editor.hover("a.tex", "ab + b^2")
    assert "still being checked" in editor.hover("a.tex", "(x+1)^2")
    editor.wait(lambda: any(params["value"]["kind"] == "begin" for params in editor.sent("$/progress")))
    assert status_fields(worker)


def test_work_on_deleted_text_is_stopped(editor):
    editor.open("a.tex", ENDLESS + SLIP)
    [worker] = eventually(lambda: stalled(editor))
    assert len(editor.check("a.tex", SLIP)) == 1
    eventually(lambda: not status_fields(worker))


def test_a_step_that_hit_the_time_limit_is_tried_again_only_when_it_changes(editor):
    (editor.folder / ".hooks" / "gate").write_text("0.01")

    def attempts_after(text):
        editor.check("a.tex", text)
        eventually(lambda: "hover again" not in editor.hover("a.tex", "ab + b^2"))
        assert any("limit" in hint["tooltip"] for hint in editor.hints("a.tex"))
        return len(list((editor.folder / ".hooks").glob("gate.*")))

    first = attempts_after(ENDLESS + SLIP)
    assert attempts_after("$z$\n\n" + ENDLESS + SLIP.replace("ab", "2ab")) == first
    assert editor.diagnostics("a.tex") == []
    editor.notify("textDocument/didSave", editor.document("a.tex"))
    assert attempts_after(ENDLESS + SLIP) == first
    assert attempts_after(ENDLESS.replace("dt", "ds") + SLIP) > first


def test_a_killed_worker_is_replaced(editor):
    assert editor.check("a.tex", SLIP)
    for worker in descendants(editor.process.pid):
        os.kill(worker, signal.SIGKILL)
    assert editor.check("a.tex", SLIP.replace("ab", "2ab")) == []
    assert [hint["label"] for hint in editor.hints("a.tex")] == ["✓", "✓"]


def test_workers_are_renewed_as_edits_pile_up(editor):
    editor.check("a.tex", "$1 + 1 = 2$")
    eventually(lambda: "hover again" not in editor.hover("a.tex", "= 2"))
    first, numbers = set(descendants(editor.process.pid)), itertools.count(2)

    def is_renewed():
        number = next(numbers)
        assert editor.check("a.tex", f"${number} + 1 = {number + 1}$") == []
        return not all(map(status_fields, first))

    eventually(is_renewed)
    assert next(numbers) > EDITS_FOR_A_WORKER and len(descendants(editor.process.pid)) == len(first)


def test_edits_in_a_long_formula_wear_a_worker_out_sooner(editor):
    editor.check("a.tex", "$1 + 1 = 2$")
    eventually(lambda: "hover again" not in editor.hover("a.tex", "= 2"))
    first, padding = set(descendants(editor.process.pid)), " " * 9 * CHARACTERS_IN_AN_EDIT
    for number in range(2, 2 + EDITS_FOR_A_WORKER // 10):
        editor.check("a.tex", f"${number} + 1 = {number + 1}{padding}$")
    eventually(lambda: set(descendants(editor.process.pid)) - first)


def test_the_worker_for_hovers_is_renewed_too(editor):
    for number in range(QUESTIONS_FOR_A_WORKER + 1):
        editor.check("a.tex", f"$(x + {number})^2 = (x + {number})(x + {number})$")
        eventually(lambda: "hover again" not in editor.hover("a.tex", "^2"))
        if number == 0:
            first = descendants(editor.process.pid)
    assert not all(map(status_fields, first)) and "Expanded" in editor.hover("a.tex", "^2")


def test_an_idle_server_uses_no_processor_time(editor):
    editor.check("a.tex", "Only $x$.")

    def is_still():
        family = [editor.process.pid, *descendants(editor.process.pid)]
        before = processor_ticks(family), switches(editor.process.pid)
        time.sleep(1.5)
        return before == (processor_ticks(family), switches(editor.process.pid))

    assert eventually(is_still)


def switches(process):
    """It grows whenever the event loop wakes, however briefly."""
    return [line for line in Path(f"/proc/{process}/status").read_text().splitlines() if "ctxt_switches" in line]


def polite_exit(editor):
    editor.request("shutdown", None)
    editor.notify("exit", None)


ENDINGS = {
    "shutdown": (polite_exit, 0),
    "exit alone": (lambda editor: editor.notify("exit", None), 1),
    "end of input": (lambda editor: editor.process.stdin.close(), 1),
    "terminated": (lambda editor: editor.process.terminate(), 128 + signal.SIGTERM),
    "killed": (lambda editor: editor.process.kill(), -signal.SIGKILL),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_busy_server_ends_and_leaves_no_process(editor, ending):
    editor.open("a.tex", ENDLESS)
    eventually(lambda: stalled(editor))
    workers, (end, status) = descendants(editor.process.pid), ENDINGS[ending]
    end(editor)
    assert editor.process.wait(PATIENCE) == status
    eventually(lambda: not any(map(status_fields, workers)))
    assert ending == "killed" or not list((editor.folder / ".hooks").glob("slipcheck-*"))


def search_token(editor):
    [token] = editor.wait(
        lambda: [own["token"] for own in editor.sent("$/progress") if own["value"].get("cancellable")]
    )
    return token


def cancel_progress(editor, request):
    editor.notify("window/workDoneProgress/cancel", {"token": search_token(editor)})


INTERRUPTIONS = {
    "request": lambda editor, request: editor.notify("$/cancelRequest", {"id": request}),
    "progress": cancel_progress,
    "edit": lambda editor, request: editor.change("a.tex", "\n" + SLIP),
}


@pytest.mark.parametrize("interruption", INTERRUPTIONS)
def test_an_interrupted_localization_stops_and_reports_nothing(editor, interruption):
    (gate := editor.folder / ".hooks" / "gate").unlink()
    # The hover's worker reads the first passage ahead of time, and must not be the one that stalls.
    editor.check("a.tex", SLIP + "\\section{Next}\n" + ENDLESS)
    gate.touch()
    request = editor.execute({"command": "slipcheck.localize", "arguments": [editor.uri("a.tex"), 3, 3]})
    [worker] = eventually(lambda: stalled(editor))
    INTERRUPTIONS[interruption](editor, request)
    assert editor.answer(request).get("result") is None
    eventually(lambda: not status_fields(worker))
    ending = {"token": search_token(editor), "value": {"kind": "end"}}
    editor.wait(lambda: ending in editor.sent("$/progress"))
    assert not [shown for shown in editor.sent("window/showMessage") if "quer" in shown["message"]]


@pytest.mark.parametrize(("command", "title"), [("review", "Reviewing the project"), ("report", "Making the report")])
def test_a_cancelled_review_or_report_stops_its_work_on_closed_files(editor, command, title):
    (editor.folder / "main.tex").write_text("\\documentclass{book}\n\\input{a}\n\\input{b}\n")
    (editor.folder / "b.tex").write_text("\\section{Next}\n" + ENDLESS)
    editor.check("a.tex", SLIP)
    arguments = [editor.uri("a.tex")] * (command == "report")
    request = editor.execute({"command": f"slipcheck.{command}", "arguments": arguments})
    [worker] = eventually(lambda: stalled(editor))
    [token] = editor.wait(
        lambda: [own["token"] for own in editor.sent("$/progress") if own["value"].get("title") == title]
    )
    assert editor.check("a.tex", SLIP.replace("ab", "2ab")) == []
    editor.notify("window/workDoneProgress/cancel", {"token": token})
    assert editor.answer(request)["result"] is None
    eventually(lambda: not status_fields(worker))
    assert not editor.sent("window/showMessage")
