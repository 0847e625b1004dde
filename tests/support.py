"""What the tests share. `check` runs in this process, which is many times quicker than starting a worker."""

import re
import subprocess
import sys
from pathlib import Path

from slipcheck.engine.passage import check_passage
from slipcheck.engine.plan import plan_check
from slipcheck.engine.run import build_report
from slipcheck.sources.project import Files

REPOSITORY = Path(__file__).parents[1]
NOWHERE = Path("/slipcheck-tests")
CASE_FILES = sorted(Path(__file__).with_name("cases").glob("*.tex"))
# These find slips in definitions and laws, which no repair verifies.
FORM_RULES = {
    "changed-restatement",
    "escaped-variable",
    "stray-index",
    "stray-variable",
    "broken-pattern",
    "vanishing-part",
}
MARKER = re.compile(r"\s*%=> *(\w+)(?: *\(known (gap|false alarm|false pass)\))?\s*$")


def cases_in(path):
    blocks = (block.split("\n") for block in path.read_text("utf-8").split("%%% ")[1:])
    return [(name.strip(), lines) for name, *lines in blocks]


def unmarked(lines):
    return "\n".join(MARKER.sub("", line) for line in lines)


def check_files(paths, buffers=None, judge=check_passage, **options):
    plan = plan_check([Path(path) for path in paths], Files(buffers or {}), **options)
    return build_report(plan, [(task, judge(task.placed.passage, task.options)) for task in plan.tasks])


def check(text, name="case.tex", **options):
    """The report for one file."""
    return check_files([NOWHERE / name], {NOWHERE / name: text}, **options).files[0]


def verdicts(text, name="case.tex"):
    return [claim.verdict for claim in check(text, name).claims]


def run_command(*arguments, cwd=None, **options):
    command = [sys.executable, "-P", "-m", "slipcheck", *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=300, check=False, **options)


def apply_directive(text, claim):
    """On a line of its own, above the formula of the claim."""
    plan = plan_check([NOWHERE / "case.tex"], Files({NOWHERE / "case.tex": text}))
    places = (place for task in plan.tasks for _, place in task.placed.own_places())
    starts = (place.source.position(place.start) for place in places)
    line = max(start for start in starts if start <= (claim.line, claim.column))[0]
    lines = text.split("\n")
    return "\n".join([*lines[: line - 1], f"% slipcheck: {claim.directive}", *lines[line - 1 :]])


def apply_fix(text, fix):
    lines = text.splitlines(keepends=True)
    start, end = (sum(map(len, lines[: at.line - 1])) + at.column - 1 for at in (fix.range.start, fix.range.end))
    return text[:start] + fix.text + text[end:]
