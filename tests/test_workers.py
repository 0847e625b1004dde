"""Workers can be killed and the cache can be broken, and no verdict changes."""

import os
from pathlib import Path

import pytest

from slipcheck.engine import worker
from slipcheck.engine.examine import examine_alone
from slipcheck.engine.plan import plan_check
from slipcheck.engine.run import run_plan
from slipcheck.engine.workers import JobError, Pool, Worker
from slipcheck.sources.project import Files
from support import NOWHERE, check

JOBS = """
import os, signal
def steps(faulty, guard):
    done = []
    for key in "abc":
        with guard(key) as refusal:
            if key == "b" and not refusal:
                eval(faulty)
            done.append(refusal or key)
    return done
def faulty_review(passage, options, guard):
    from slipcheck.engine import passage as job
    job.PASSAGE_CHECKS["restatements"] = lambda account: 1 / 0
    return job.check_passage(passage, options, guard)
def interrupted_once(mark, guard):
    if not os.path.exists(mark):
        open(mark, "w").close()
        os.kill(os.getpid(), signal.SIGIO)
    return "done"
def process(guard):
    return os.getpid()
"""
TEXT = "Let $u = 2x$. \\[ u^2 = 4x^2 = 2 \\cdot 3x^2 \\]\n\\section{Two}\n$1 + 1 = 2$"


@pytest.fixture
def jobs(tmp_path, monkeypatch):
    (tmp_path / "jobs.py").write_text(JOBS)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")])))


@pytest.mark.parametrize(
    ("faulty", "cause"),
    [
        ("9 ** 9 ** 9 ** 9", "limit"),
        ("os.abort()", "limit"),
        ("bytearray(10**11)", "memory"),
        ("os._exit(1)", "a worker failed"),
        ("1 / 0", "internal error"),
    ],
)
def test_a_fault_costs_only_its_own_step(jobs, faulty, cause):
    worker = Worker()
    try:
        (first, second, third), complete = worker.run("jobs:steps", (faulty,), 0.5)
    finally:
        worker.stop()
    assert (first, third, complete) == ("a", "c", False)
    assert cause in second


def test_a_fault_in_a_check_of_a_whole_passage_is_reported_and_costs_no_other(jobs):
    path, worker = NOWHERE / "a.tex", Worker()
    [task] = plan_check([path], Files({path: "$1 + 1 = 2$"})).tasks
    try:
        findings, complete = worker.run("jobs:faulty_review", (task.placed.passage, task.options), 8)
    finally:
        worker.stop()
    assert ([own.outcomes[0].verdict for own in findings.claims], complete) == (["verified"], False)
    assert ["restatements" in own.text and "internal error" in own.text for own in findings.problems] == [True]


def test_without_a_processor_timer_the_time_limit_still_costs_only_one_step(jobs, tmp_path, monkeypatch):
    """As on Windows."""
    (tmp_path / "sitecustomize.py").write_text("import signal\ndel signal.setitimer")
    monkeypatch.delattr("signal.setitimer")
    worker = Worker()
    try:
        (first, second, third), _ = worker.run("jobs:steps", ("9 ** 9 ** 9 ** 9",), 0.5)
    finally:
        worker.stop()
    assert (first, third) == ("a", "c") and "limit" in second


def test_a_killed_worker_is_replaced(jobs):
    with Pool(1) as pool:
        first = pool.run("jobs:process")
        pool.workers[0].process.kill()
        assert pool.run("jobs:process") != first
    with pytest.raises(JobError):
        pool.run("jobs:process")


def test_a_late_signal_for_the_job_itself_costs_nothing(jobs, tmp_path):
    with Pool(1) as pool:
        assert pool.run("jobs:interrupted_once", str(tmp_path / "mark")) == "done"


def report(cache, text=TEXT):
    path, done = Path("/slipcheck-tests/a.tex"), []
    return run_plan(plan_check([path], Files({path: text})), 1, cache, lambda count, total: done.append(total)), len(
        done
    )


def test_the_cache_changes_no_verdict(tmp_path):
    fresh, _ = report(None)
    assert report(tmp_path) == (fresh, 2)
    assert report(tmp_path) == (fresh, 0)
    assert report(tmp_path, TEXT.replace("1 + 1", "3 - 1"))[1] == 1
    for entry in tmp_path.iterdir():
        entry.write_bytes(entry.read_bytes().replace(b"refuted", b"verified")[:-1])
    assert report(tmp_path) == (fresh, 2)


def test_a_cache_that_cannot_be_written_changes_no_verdict(tmp_path):
    (tmp_path / "file").write_text("")
    assert report(tmp_path / "file" / "cache")[0] == report(None)[0]


def test_an_edit_rechecks_only_the_claims_that_it_reaches():
    text = "Let $u = 7x$. Then \\[ u^2 = 49x^2 \\] and \\[ (p+q)^2 = p^2 + 2pq + q^2 \\]"
    check(text)
    before = examine_alone.cache_info().misses
    check(text.replace("7x", "8x"))
    assert examine_alone.cache_info().misses - before == 2


def test_a_worker_that_has_grown_large_empties_its_caches():
    check(r"\[ (x+1)^2 = x^2+2x+1 \]")
    allowed = worker.shed_memory(None, 100_000)
    assert worker.shed_memory(allowed, 0) == allowed and examine_alone.cache_info().currsize
    assert worker.shed_memory(0, 0) is None and not examine_alone.cache_info().currsize
