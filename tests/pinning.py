"""The files in `snapshots/`, which pin what is said of every claim in the marked cases."""

import os
from pathlib import Path

from slipcheck.report.json_report import report_data
from slipcheck.results import Report
from support import cases_in

UPDATING = bool(os.environ.get("SLIPCHECK_UPDATE_SNAPSHOTS"))


def describe(file):
    """The lines for one checked file, made from its JSON report."""
    [data] = report_data(Report((file,)))["files"]
    said = [*map(describe_claim, data["claims"]), *(own["message"] for own in data["problems"])]
    return [line for own in said for line in own.split("\n")]


def describe_claim(claim):
    checks = (f"{own['name']} {own['verdict']}" for own in claim["checks"] if own["name"] != "value")
    fix = claim.get("fix") and f"fix `{claim['fix']['text']}`"
    verdict = " ".join(filter(None, (claim["verdict"], claim.get("rule"), claim.get("method"))))
    return " | ".join(filter(None, (f"{claim['line']}:{claim['column']} {verdict}", claim["message"], fix, *checks)))


def snapshot_of(cases):
    return Path(__file__).with_name("snapshots") / f"{cases.stem}.txt"


def pinned(cases):
    """The lines of each case in a file of cases, by its name."""
    snapshot = snapshot_of(cases)
    return {name: lines[:-1] for name, lines in cases_in(snapshot)} if snapshot.exists() else {}


def update(cases, fresh):
    """Replace the lines of some cases, and drop those of cases that are gone."""
    import fcntl

    # The cases of one file run in several processes. A lock on that file makes them take turns.
    with cases.open("rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        known = pinned(cases) | fresh
        lines = [line for name, _ in cases_in(cases) if name in known for line in (f"%%% {name}", *known[name])]
        snapshot_of(cases).write_text("".join(line + "\n" for line in lines), "utf-8")
