"""The worker job behind an editor's report. It starts workers of its own, which end with it if it is cancelled."""

from pathlib import Path

from slipcheck.document.account import Guard
from slipcheck.engine import cache
from slipcheck.engine.plan import plan_check
from slipcheck.engine.run import run_plan
from slipcheck.report.baseline import Baseline, apply_baseline
from slipcheck.report.html_report import render_html
from slipcheck.services.questions.documents import roots_of
from slipcheck.sources.project import Files

# The server has checked most passages already, and a worker for each core would double its memory.
JOBS = 1


def render_document(
    path: Path, buffers: dict[Path, str], folder: Path | None, baseline: Baseline, allow_run: bool, guard: Guard
) -> str:
    """The page for the whole document that holds a file."""
    files = Files(buffers, folder)
    plan = plan_check([*roots_of([path], files), path], files, allow_run=allow_run)
    return render_html(apply_baseline(run_plan(plan, JOBS, cache.default_folder()), baseline), plan, JOBS)
