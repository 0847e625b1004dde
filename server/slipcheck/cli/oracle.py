"""`slipcheck oracle`."""

import argparse
import sys
from pathlib import Path

from slipcheck.cli.arguments import read_place
from slipcheck.cli.main import UsageError
from slipcheck.engine.plan import Task, plan_check
from slipcheck.engine.workers import JobError, Pool
from slipcheck.report.wording import printable
from slipcheck.sources.project import Files

BLIND_PROBLEM = "slipcheck.services.questions.blind:blind_problem"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("place", metavar="FILE:LINE", help="the line of an `expect matches`, or of its formula")


def run(options: argparse.Namespace) -> int:
    path, line, _ = read_place(options.place, several=False)
    plan = plan_check([path], Files({}, Path.cwd().resolve()))
    reason = ""
    with Pool(1) as pool:
        for task in plan.tasks:
            if items := _items_on(task, path.resolve(), line):
                try:
                    request, reason = pool.run(BLIND_PROBLEM, task.placed.passage, task.options, items)
                except JobError as error:
                    request, reason = "", str(error)
                if request:
                    _warn_of_settings(task)
                    sys.stdout.write(request)
                    return 0
    reason = reason or plan.why_unchecked(path.resolve()) or "no `expect matches` is on this line or speaks of it"
    raise UsageError(f"{path}:{line}: {reason}")


def _items_on(task: Task, path: Path, line: int) -> list[int]:
    return [
        index
        for index, place in task.placed.own_places()
        if place.source.path == path
        if place.source.position(place.start)[0] <= line <= place.source.position(place.start + len(place.item.text))[0]
    ]


def _warn_of_settings(task: Task) -> None:
    """A bad setting may have cost the problem its conventions."""
    for line, message in task.settings.problems:
        print(printable(f"slipcheck: {task.settings.path}:{line}: {message}"), file=sys.stderr)
